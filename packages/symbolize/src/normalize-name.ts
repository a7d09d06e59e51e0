const LITERAL_SUFFIXES: Record<string, string> = {
  "unsigned int": "u",
  long: "l",
  "unsigned long": "ul",
  "long long": "ll",
  "unsigned long long": "ull",
};
const CAST_LITERAL = /\((unsigned int|(?:unsigned )?long(?: long)?)\)(-?\d+)/g;
const STREAM_CONSTRUCTOR = /(?<=^std::(?:i|o|io)stream::~?)(?:i|o|io)stream\b/;
/** What is left of an empty parameter pack: `f(int, &&)`, `tuple<int, >`. */
const EMPTY_PACK = /, (?: const)?&{0,2}(?=[,)>])|(?<=\()(?: const)?&{1,2}(?=\)(?! ?[([]))|(?<=[\w)]<), /g;
/** `Outer const&::Inner` for `Outer::Inner const&`. */
const EARLY_DECLARATOR = /(?<!operator[&*]?|[&*])((?: const)?[&*]{1,4})((?:::(?:\w+|\{unnamed type#\d+\}))+)(?=[,)>])/g;

/** Fixes the demangler's errors in C++ names, so that they read as `perf` and `c++filt` write them. */
export function normalizeName(name: string): string {
  return name
    .replace(CAST_LITERAL, (_, type: string, digits: string) => digits + LITERAL_SUFFIXES[type])
    .replace(STREAM_CONSTRUCTOR, "basic_$&")
    .replace(EMPTY_PACK, "")
    .replace(EARLY_DECLARATOR, "$2$1");
}

/** The tag of libstdc++'s newer strings, and those that hold libc++'s version. */
const ABI_TAGS = /B5cxx11|B(?:6v\d{5}|7v\d{6}|8[a-z]{2}\d{6}|9[a-z]{3}\d{6})/g;
const STRING_TAG = "B5cxx11";
const MAX_TAGGED_NAME_LENGTH = 200;

/** The demangler miscounts the parts of a name after an ABI tag, and then shows the wrong types. */
export function stripAbiTags(mangled: string): string {
  return mangled.replace(ABI_TAGS, "");
}

/** Puts `[abi:cxx11]` back after the identifier that had it. libc++ tags nearly every function, which tells nothing. */
export function restoreAbiTag(name: string, mangled: string): string {
  const end = mangled.indexOf(STRING_TAG);
  for (let length = Math.min(end, MAX_TAGGED_NAME_LENGTH); length > 0; length--) {
    if (!mangled.endsWith(String(length), end - length)) continue;
    const identifier = mangled.slice(end - length, end);
    const tagged = /^\w+$/.test(identifier) && new RegExp(`\\b${identifier}(?=[(<]|$)`).exec(name);
    if (tagged) return `${name.slice(0, tagged.index + length)}[abi:cxx11]${name.slice(tagged.index + length)}`;
  }
  return name;
}
