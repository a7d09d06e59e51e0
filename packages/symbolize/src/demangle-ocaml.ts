/** A compilation unit starts with a capital, which tells `camlList__map_271` from the runtime's `caml_alloc`. */
const OCAML_SYMBOL = /^caml[A-Z][\w$.]*$/;
const UNIT_SYMBOL_SUFFIX = /(?:__|[.$])(?:entry|code_begin|code_end)$/;
const STAMP = /_\d+(?:_code)?$/;

/** `Stdlib.List.map` for ocamlopt's `camlStdlib__List__map_271`; undefined for any other kind of symbol. */
export function demangleOcaml(symbol: string): string | undefined {
  if (!OCAML_SYMBOL.test(symbol) || !(STAMP.test(symbol) || UNIT_SYMBOL_SUFFIX.test(symbol))) return undefined;
  const path = symbol.slice("caml".length);
  if (!/__|[.$]/.test(path)) return undefined;
  // Only the stamp tells anonymous functions apart.
  const name = /(?:__|[.$])fun_\d+$/.test(path) ? path : path.replace(STAMP, "");
  return name.replace(/__|\$([\da-f]{2})/g, (_, code?: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : ".",
  );
}
