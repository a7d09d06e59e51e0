import { indicesByKey, lastAtOrBelow } from "@perfloom/bytes";
import { type LocationTable, NONE, type Profile } from "@perfloom/records";

/** The unsymbolized locations of one binary. */
export interface BinaryLocations {
  readonly binary: number;
  /** Distinct and ascending. */
  readonly offsets: Float64Array;
  /** Rows of the location table, and for each its index in `offsets`. */
  readonly rows: Int32Array;
  readonly offsetIndices: Int32Array;
}

/** Groups the locations that have no frame, in the order of the binaries. */
export function* groupUnsymbolizedLocations({ locations, binaries }: Profile): Generator<BinaryLocations> {
  const getRows = indicesByKey(locations.binary, binaries.length);
  for (const binary of binaries.keys()) {
    const group = createGroup(binary, getRows(binary), locations);
    if (group) yield group;
  }
}

/** Plain loops, as the callback methods of typed arrays take several times as long. It overwrites `binaryRows`. */
function createGroup(binary: number, binaryRows: Int32Array, locations: LocationTable): BinaryLocations | undefined {
  const rowOffsets = new Float64Array(binaryRows.length);
  let count = 0;
  for (let index = 0; index < binaryRows.length; index++) {
    const row = binaryRows[index]!;
    if (locations.frame[row] !== NONE) continue;
    rowOffsets[count] = locations.offset[row]!;
    binaryRows[count++] = row;
  }
  if (count === 0) return undefined;
  const offsets = removeDuplicates(rowOffsets.slice(0, count).sort());
  const offsetIndices = new Int32Array(count);
  for (let index = 0; index < count; index++) offsetIndices[index] = lastAtOrBelow(offsets, rowOffsets[index]!);
  return { binary, offsets, rows: binaryRows.subarray(0, count), offsetIndices };
}

/** Works in place. */
function removeDuplicates(ascending: Float64Array): Float64Array {
  let count = 1;
  for (let index = 1; index < ascending.length; index++) {
    if (ascending[index] !== ascending[count - 1]) ascending[count++] = ascending[index]!;
  }
  return ascending.subarray(0, count);
}
