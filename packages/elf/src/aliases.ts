import { Binding } from "./symbol-table.ts";

/** One of the names that an address has. */
export interface Alias {
  readonly name: string;
  /** See `Binding`. */
  readonly binding: number;
  /** A label, an ifunc or an outdated version: a name to use only if there is no other. */
  readonly secondary: boolean;
}

/** Linker scripts mark where groups of functions begin and end, at the address of some function. */
const BOUNDARY = /^_*[se]?text$|_text_(?:start|end|begin)$|^__(?:start|stop)_/;
/** The underscores of a mangled name or a vdso entry point do not mean that it is internal. */
const INTERNAL_PREFIX = /^(?!_Z|_R|__vdso_)_*/;

/**
 * The name that people expect: `free` rather than `__libc_free` or `cfree`, and `puts`,
 * although it is weak, rather than `_IO_puts`. Earlier aliases win ties.
 */
export function selectBestAlias(aliases: readonly Alias[]): Alias | undefined {
  if (aliases.length < 2) return aliases[0];
  const ranked = aliases.map((alias) => ({ alias, penalties: getPenalties(alias) }));
  return ranked.reduce((best, next) => (isLess(next.penalties, best.penalties) ? next : best)).alias;
}

/** What speaks against a name, the weightiest first. */
function getPenalties({ name, binding, secondary }: Alias): number[] {
  return [
    Number(BOUNDARY.test(name)),
    Number(secondary),
    INTERNAL_PREFIX.exec(name)?.[0].length ?? 0,
    Number(binding === Binding.Local),
    Number(binding === Binding.Weak),
    name.length,
  ];
}

function isLess(a: number[], b: number[]): boolean {
  const first = a.findIndex((value, index) => value !== b[index]);
  return first >= 0 && a[first]! < b[first]!;
}
