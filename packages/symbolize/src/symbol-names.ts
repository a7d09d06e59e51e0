/** What gcc, LLVM and BOLT append to the pieces and specialized copies that they make of a function. */
const PIECE_SUFFIXES =
  /(?:\.(?:isra|part|constprop|lto_priv|llvm|specialized|__part)\.\d+|\.(?:cold|localalias)(?:\.\d+)?|\.(?:argprom|argelim))+$/;
/** LLVM numbers the local symbols that clash when it joins modules. In a plain name, that may be the name itself. */
const CLASH_NUMBER = /(?<!\.\w+)\.\d+$/;
/** The prefix of the hidden aliases through which glibc calls itself. */
const GLIBC_INTERNAL = "__GI_";
/** Longer names are kept as they are. */
export const MAX_NAME_LENGTH = 2 ** 16;
const MAX_SUFFIX_LENGTH = 256;

/** Whether it starts like a C++ or Rust symbol. */
export function isMangled(name: string): boolean {
  return /^_(?:Z[A-Za-z\d]|R[NCMXYI])/.test(name);
}

/** Whether functions in different source files can have this symbol: it is C's, or has internal linkage in C++. */
export function mayBeStatic(name: string): boolean {
  return !isMangled(name) || /^_Z(?:N\w*?)?L\d|_GLOBAL__N/.test(name);
}

/** The symbol of the function that a symbol names a piece, copy or hidden alias of. */
export function getBaseFunctionName(symbol: string): string {
  const name = symbol.startsWith(GLIBC_INTERNAL) ? symbol.slice(GLIBC_INTERNAL.length) : symbol;
  if (!name.includes(".")) return name || symbol;
  const split = Math.max(name.length - MAX_SUFFIX_LENGTH, 1);
  const tail = name.slice(split).replace(PIECE_SUFFIXES, "");
  return name.slice(0, split) + (isMangled(name) ? tail.replace(CLASH_NUMBER, "") : tail);
}

/**
 * Removes the digit that tells the variants of a C++ constructor or destructor apart, and perhaps others.
 * The deleting destructor, `D0`, is no variant: it calls one, and then frees the object.
 */
export function stripVariant(mangled: string): string {
  return mangled.replace(/(CI?|D)[1-5]/g, "$1");
}

/** Stubs have no source, and finding that out from DWARF can take a pass over all the units. */
export function isStub(symbol: { readonly name: string } | undefined): boolean {
  return symbol?.name.endsWith("@plt") === true;
}
