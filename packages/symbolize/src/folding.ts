import { type Alias, Binding, type FunctionSymbol } from "@perfloom/elf";
import { getBaseFunctionName, isMangled, stripVariant } from "./symbol-names.ts";
import type { DebugQueries } from "./workers/worker-results.ts";

/** Once the list of folded names is this long, the rest are only counted. */
const MAX_LIST_LENGTH = 1000;
/** The names that C libraries give their internal aliases. */
const RESERVED_NAME = /^(?:__|_IO_)/;
const INTERNAL_PREFIX = /^(?:__(?:libc_)?|_IO_(?:new_)?)/;
const RUST_HASH = /17h[\da-f]{16}E$/;

/**
 * The symbols of the distinct functions that identical code folding gave the code of `symbol`, sorted.
 * Undefined if it has one function, whose other symbols are aliases. `debugInfo` is given if it describes the code.
 */
export function findFoldedFunctions(symbol: FunctionSymbol, debugInfo: DebugQueries | undefined): string[] | undefined {
  const functions = new Map<string, string>();
  for (const alias of symbol.aliases ?? []) {
    if (!isOwnFunction(alias, symbol, debugInfo)) continue;
    const name = getBaseFunctionName(alias.name);
    functions.getOrInsert(isMangled(name) ? stripVariant(name).replace(RUST_HASH, "") : name, name);
  }
  const isInternalAlias = (name: string) =>
    RESERVED_NAME.test(name) && functions.has(name.replace(INTERNAL_PREFIX, ""));
  const names = [...functions.values()].filter((name) => !isInternalAlias(name));
  return names.length > 1 ? names.sort() : undefined;
}

/** The calls of `definesFunction` that `findFoldedFunctions` makes for `symbol`. */
export function listDefinitionQueries({ address, aliases = [] }: FunctionSymbol): [address: number, name: string][] {
  const plainAliases = aliases.filter(({ name, secondary }) => !secondary && !isMangled(name));
  return plainAliases.map(({ name }) => [address, getBaseFunctionName(name)]);
}

/** Whether the source defines a function for this symbol. Where DWARF cannot tell, the conventions of aliases decide. */
function isOwnFunction({ name, binding, secondary }: Alias, symbol: FunctionSymbol, debugInfo?: DebugQueries): boolean {
  if (secondary) return false;
  if (isMangled(name) || debugInfo?.definesFunction(symbol.address, getBaseFunctionName(name))) return true;
  if (binding === Binding.Weak) return false;
  // A linker folds across units, and lld drops the addresses of what it folds, so the definition can be in any unit.
  if (debugInfo) return symbol.hasFoldingLinker === true;
  // gcc's -fipa-icf turns only local functions into aliases.
  return !RESERVED_NAME.test(name) && (symbol.hasFoldingLinker || binding === Binding.Local || name === symbol.name);
}

/** One name for folded functions, as in `encrypt | format | +12 more`. */
export function joinFoldedNames(names: readonly string[], separator: string): string {
  const distinct = [...new Set(names)];
  let count = 0;
  for (let length = 0; count < distinct.length && length < MAX_LIST_LENGTH; count++) length += distinct[count]!.length;
  const rest = count < distinct.length ? [`+${distinct.length - count} more`] : [];
  return [...distinct.slice(0, count), ...rest].join(separator);
}
