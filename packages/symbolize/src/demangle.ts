import type { Demangler } from "./demangler.ts";
import { outlineSymbol } from "./itanium-outline.ts";
import { normalizeName, restoreAbiTag, stripAbiTags } from "./normalize-name.ts";
import { isMangled, MAX_NAME_LENGTH } from "./symbol-names.ts";

/** `@plt`, a symbol's version, and the number that clang can add to make a static function's name unique. */
const DECORATION = /@|\.__uniq\./;
const D_OR_OCAML_PREFIX = /^(?:_D(?:\d|main)|caml[A-Z])/;
const MAX_RETRIED_LENGTH = 4096;
const MAX_RETRIES = 64;

/** Turns a C++, Rust, D, OCaml or Java symbol into the name that people know. Anything else comes back as it is. */
export async function demangle(name: string): Promise<string> {
  return (await demangleAll([name]))[0]!;
}

/** As `demangle`, and several times faster for many names. */
export async function demangleAll(names: readonly string[]): Promise<string[]> {
  const { demangleJava } = await import("@perfloom/java-demangle");
  return (await demangleNative(names)).map((name) => demangleJava(name));
}

/** Demangles those of the names that are C++, Rust, D or OCaml symbols. Each demangler is loaded only if needed. */
export async function demangleNative(names: readonly string[]): Promise<readonly string[]> {
  const results = await demangleCppAndRust(names);
  if (!names.some((name) => D_OR_OCAML_PREFIX.test(name))) return results;
  const [{ demangleD }, { demangleOcaml }] = await Promise.all([
    import("./demangle-d.ts"),
    import("./demangle-ocaml.ts"),
  ]);
  return results.map((name) => {
    if (!D_OR_OCAML_PREFIX.test(name) || name.length > MAX_NAME_LENGTH) return name;
    const symbol = name.split("@", 1)[0]!;
    return (demangleD(symbol) || demangleOcaml(symbol) || symbol) + name.slice(symbol.length);
  });
}

async function demangleCppAndRust(names: readonly string[]): Promise<readonly string[]> {
  const mangled = [...new Set(names.filter((name) => isMangled(name) && name.length <= MAX_NAME_LENGTH))];
  if (mangled.length === 0) return names;
  const { mapWithDemangler } = await import("./demangler.ts");
  const results = mapWithDemangler(mangled, demangleSymbol);
  const readable = new Map(mangled.map((name, index) => [name, results[index]]));
  return names.map((name) => readable.get(name) || name);
}

function demangleSymbol(symbol: string, demangler: Demangler): string | undefined {
  const mangled = symbol.split(DECORATION, 1)[0]!;
  const name = mangled.startsWith("_Z") ? demangleItanium(mangled, demangler) : demangler(mangled);
  return name && symbol.includes("@") ? name + symbol.slice(symbol.indexOf("@")) : name;
}

/** For C++, and for Rust's legacy symbols, which look the same. */
function demangleItanium(mangled: string, demangler: Demangler): string | undefined {
  const untagged = stripAbiTags(mangled);
  const name =
    demangler(untagged) ?? demangleWithoutSignature(untagged, demangler) ?? demangleOutline(untagged, demangler);
  return name && restoreAbiTag(normalizeName(name), mangled);
}

/**
 * The demangler rejects some of gcc's expressions in the signatures of templates. The name before
 * the signature is still good, and is the shortest beginning that it accepts.
 */
function demangleWithoutSignature(mangled: string, demangler: Demangler): string | undefined {
  if (mangled.length > MAX_RETRIED_LENGTH) return undefined;
  for (const { index } of [...mangled.matchAll(/E(?!E)/g)].slice(0, MAX_RETRIES)) {
    const head = demangler(mangled.slice(0, index + 1));
    if (head) return />(?: const)?$/.test(head) ? head.replace(/( const)?$/, "(...)$1") : undefined;
  }
  return undefined;
}

/** Keeps the leading template arguments, which are usually those of a class, if the demangler accepts them. */
function demangleOutline(mangled: string, demangler: Demangler): string | undefined {
  for (const keptCount of [1, 0]) {
    const outline = outlineSymbol(mangled, keptCount);
    const name = outline && demangler(outline);
    if (name) return name;
  }
  return undefined;
}
