type Column = Uint8Array | Int32Array | Uint32Array | Float64Array;

/** For a large column that is read before it is written. Fresh memory would take a page fault for each of the two. */
export function zeros<T extends Column>(Type: new (length: number) => T, length: number): T {
  return new Type(length).fill(0) as T;
}

/** Returns `column` if it has capacity for `length` values, or else a longer copy. */
export function withRoom<T extends Column>(column: T, length: number): T {
  if (length <= column.length) return column;
  const longer = new (column.constructor as new (length: number) => T)(Math.max(length, column.length * 2));
  longer.set(column);
  return longer;
}

/** The index of the last of the first `length` ascending values that is at most `value`, or -1. */
export function lastAtOrBelow(ascending: ArrayLike<number>, value: number, length = ascending.length): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ascending[middle]! <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The indices from 0 to `length`, ordered by their keys. Equal keys keep their order. */
export function orderBy(keys: ArrayLike<number>, length = keys.length): Int32Array {
  const order = new Int32Array(length);
  for (let index = 0; index < length; index++) order[index] = index;
  return order.sort((a, b) => keys[a]! - keys[b]! || a - b);
}

/** `orderBy` for keys from 0 to below `keyCount`, in linear time. `starts` has each key's first index in `order`. */
export function countingSort(keys: Int32Array, keyCount: number): { order: Int32Array; starts: Int32Array } {
  const starts = new Int32Array(keyCount + 1);
  for (let index = 0; index < keys.length; index++) starts[keys[index]!]!++;
  for (let key = 0; key < keyCount; key++) starts[key + 1]! += starts[key]!;
  // Each group is filled from its end, which leaves `starts` at its start.
  const order = new Int32Array(keys.length);
  for (let index = keys.length - 1; index >= 0; index--) order[--starts[keys[index]!]!] = index;
  return { order, starts };
}

/** For each key from 0 to below `keyCount`, the ascending indices that have it. */
export function indicesByKey(keys: Int32Array, keyCount: number): (key: number) => Int32Array {
  const { order, starts } = countingSort(keys, keyCount);
  return (key) => order.subarray(starts[key], starts[key + 1]);
}
