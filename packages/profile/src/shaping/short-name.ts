// Demangled names have no grammar that their printers agree on, so this scans for the few things
// that matter at the top level, and gives the name back whole as soon as it meets anything else.

const OPERATOR = String.raw`\boperator\s*(?:\(\)|\[\]|<=>|->\*?|<<=?(?![\w:])|>>=?|\+\+|--|&&|\|\||[-+*/%^&|~!=<>]=?|,|""\s*\w+|(?<= )(?:new|delete|co_await)\b(?: ?\[\])?)`;
const SYMBOLIC_OPERATOR = new RegExp(`(${OPERATOR})(?: (?=<))?`, "y");
const CONVERSION = /\boperator /y;
const KEPT = /\(anonymous namespace\)|::|[\w$~*&'#\u0080-\uffff]+|@[\w@.]+$/y;
const LEFT_OUT = / \(\.[\w.]+\)$| ?\[(?:abi:|clone )[^\]]*\]|::h[0-9a-f]{16}$|\[[0-9a-f]{8,16}\]|decltype ?(?=\()/y;
const QUALIFIERS = /(?: ?(?:const\b|volatile\b|restrict\b|noexcept\b|&))*/y;
const THUNK = /^(?:(?:non-virtual|virtual|covariant return) thunk to |(?:TLS \w+ function|transaction clone) for )/;
const BRACKET = new RegExp(`${OPERATOR}|->|[()[\\]{}<>]`, "g");
/** Deeper than any `<<A as B>::C as D>::f` that a person could read. */
const MAX_NESTING = 16;

/**
 * A C++ or Rust name without its return type, template arguments and parameters:
 * `std::vector::push_back`, `<alloc::vec::Vec as Drop>::drop`. Other names stay as they are.
 */
export function shortName(name: string): string {
  if (!/[(<[]|::h/.test(name)) return name;
  const thunk = THUNK.exec(name)?.[0] ?? "";
  const short = shorten(name.slice(thunk.length), 0);
  return short ? thunk + short : name;
}

/** A Java method's name without its parameters. `name` is unchanged unless `linkageName` is a JVM signature. */
export function shortenJavaName(name: string, linkageName: string): string {
  return /^L[^;[]+;[^(]*\(/.test(linkageName) ? name.replace(/\([^()]*\)$/, "") : name;
}

function shorten(name: string, nesting: number): string | undefined {
  if (nesting > MAX_NESTING) return undefined;
  let short = "";
  let at = 0;
  /** Words before a space are a return type only if parameters follow. */
  let needsParameters = false;
  let inConversion = false;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const match = pattern.exec(name);
    if (match) at = pattern.lastIndex;
    return match;
  };

  while (at < name.length) {
    if (take(LEFT_OUT)) continue;
    const kept = take(SYMBOLIC_OPERATOR)?.[1] ?? take(CONVERSION)?.[0] ?? take(KEPT)?.[0];
    if (kept) {
      inConversion ||= kept === "operator ";
      short += kept;
    } else if (name[at] === " ") {
      short = inConversion ? `${short} ` : "";
      needsParameters = true;
      at++;
    } else {
      const opener = name[at]!;
      const end = "(<{".includes(opener) ? groupEnd(name, at) : undefined;
      if (end === undefined) return undefined;
      const inside = name.slice(at + 1, end - 1);
      at = end;
      if (opener === "{") {
        short += `{${inside.replace(/^lambda[(<].*\)/s, "lambda")}}`;
      } else if (opener === "<") {
        short = withAngles(short, inside, nesting);
      } else if (short === "" && /^[*&]/.test(inside)) {
        // It returns a pointer to a function or array, and so stands inside its own return type.
        return shorten(inside.replace(/^[*&]+/, ""), nesting + 1);
      } else if (short !== "") {
        needsParameters = inConversion = false;
        take(QUALIFIERS);
      } else if (!name.includes("decltype")) {
        return undefined;
      }
    }
  }
  return needsParameters ? undefined : short;
}

/** Angle brackets hold arguments, which go, or stand for a part of the path, which stays. */
function withAngles(before: string, inside: string, nesting: number): string {
  const startsPart = before === "" || before.endsWith("::");
  if (startsPart && inside.startsWith("lambda(")) return `${before}<lambda>`;
  if (startsPart && /^(?:impl|unnamed) /.test(inside)) return `${before}<${withoutArguments(inside)}>`;
  if (before !== "") return before.replace(/::$/, "");

  const split = topLevelAs(inside);
  const typeText = inside.slice(0, split);
  const type = shorten(typeText, nesting + 1) ?? withoutArguments(typeText);
  if (split === undefined) return /^\w+::[\w:]+$/.test(type) ? type : `<${type}>`;
  const trait = withoutArguments(inside.slice(split + " as ".length)).replace(/^(?:\w+::)+/, "");
  return `<${type} as ${trait}>`;
}

/** Where ` as ` stands in a Rust `Type as Trait`, outside the type's own brackets. */
function topLevelAs(text: string): number | undefined {
  for (let at = 0; at < text.length; at = text[at] === "<" ? (groupEnd(text, at) ?? text.length) : at + 1) {
    if (text.startsWith(" as ", at)) return at;
  }
  return undefined;
}

/** A Rust type of any shape, less the arguments that follow a name. */
function withoutArguments(type: string): string {
  let short = "";
  for (let at = 0; at < type.length;) {
    if (type[at] === "<" && /\w/.test(type[at - 1] ?? "")) at = groupEnd(type, at) ?? type.length;
    else short += type[at++];
  }
  return short;
}

/** Just past the bracket that closes the one at `start`. Inside other brackets, `<` and `>` may be comparisons. */
function groupEnd(text: string, start: number): number | undefined {
  let angles = 0;
  let others = 0;
  BRACKET.lastIndex = start;
  for (let token = BRACKET.exec(text)?.[0]; token; token = BRACKET.exec(text)?.[0]) {
    if (token.length > 1) continue;
    if ("([{".includes(token)) others++;
    else if (")]}".includes(token)) others--;
    else if (others === 0) angles += token === "<" ? 1 : -1;
    if (others === 0 && angles === 0) return BRACKET.lastIndex;
  }
  return undefined;
}
