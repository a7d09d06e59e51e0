import type { Address } from "@perfloom/bytes";
import type { JitHeader, JitInlining } from "@perfloom/records";

/** A load of a dump, or an entry of a perf map. */
export interface NamedCode {
  readonly name: string;
  readonly address: Address;
  readonly size: number;
}

/** The rows of a debug record. V8 writes a column as the discriminator. */
export interface LineEntries {
  readonly length: number;
  line(row: number): number;
  discriminator(row: number): number;
  file(row: number): string;
}

/** Those rows that lie in the code, by ascending offset from its start. */
export interface CodeLines extends LineEntries {
  /** The row that covers `offset`, or -1 before the first. */
  rowAt(offset: number): number;
  offset(row: number): number;
  inlining(): JitInlining | undefined;
}

/** All the code in a dump or perf map, in file order. A perf map has none of the optional members. */
export interface CodeList {
  readonly length: number;
  getName(index: number): string;
  getCode(index: number): NamedCode;
  readonly header?: JitHeader;
  /** In nanoseconds after the first load. */
  getLoadTime?(index: number): number;
  /** As written, which is cheaper than `getLines`. The result is valid until the next call. */
  getLineEntries?(index: number): LineEntries | undefined;
  /** The result is valid until the next call. */
  getLines?(index: number): CodeLines | undefined;
}

export function filterCode(list: CodeList, isSelected: (name: string) => boolean): NamedCode[] {
  const selected = [];
  for (let index = 0; index < list.length; index++)
    if (isSelected(list.getName(index))) selected.push(list.getCode(index));
  return selected;
}

/** Returns a function that calls `create` once for each list. */
export function memoizeByList<T>(create: (list: CodeList) => T): (list: CodeList) => T {
  const results = new WeakMap<CodeList, T>();
  return (list) => results.getOrInsertComputed(list, create);
}
