import { NONE, type Profile, type TableName } from "@perfloom/records";
import { ProfileAccumulator, type RowMaps, type RowSelection } from "./accumulator.ts";
import { countRows, getColumn, listColumns, pick, TABLE_NAMES } from "./declaration.ts";

const COMPACTED_LISTS = ["threads", "binaries", "files"] as const;

/**
 * Drops the rows that no sample, branch or range leads to, joins rows that have become equal, and renumbers every
 * table. A transform changes the columns that it is about, and leaves the rest to this.
 * `keptSamples` has a 1 for each row of `samples` to keep; the default is all.
 */
export function compactProfile(profile: Profile, keptSamples?: Uint8Array): Profile {
  const isUsed = markUsedRows(profile, keptSamples);
  const selection: RowSelection = {};
  for (const name of TABLE_NAMES) selection[name] = listMarkedRows(isUsed(name));

  const listRows: RowMaps = { events: profile.events.map((_, row) => row) };
  const [threads, binaries, files] = COMPACTED_LISTS.map((name) => {
    const kept = listMarkedRows(isUsed(name));
    const rowMap = new Int32Array(profile[name].length).fill(NONE);
    for (const [newRow, row] of kept.entries()) rowMap[row] = newRow;
    listRows[name] = rowMap;
    return pick(profile[name] as readonly string[], kept);
  });

  const accumulator = new ProfileAccumulator();
  accumulator.add(profile, listRows, selection);
  const problems = profile.diagnostics.binaries.map((problem) => ({
    ...problem,
    binary: listRows.binaries![problem.binary]!,
  }));
  return {
    ...profile,
    ...({ threads, binaries, files } as unknown as Pick<Profile, (typeof COMPACTED_LISTS)[number]>),
    ...accumulator.finish(),
    diagnostics: { ...profile.diagnostics, binaries: problems },
  };
}

/** Returns a function that gives the marks of a table or list. */
function markUsedRows(profile: Profile, keptSamples: Uint8Array | undefined): (name: string) => Uint8Array {
  const marks = new Map<string, Uint8Array>(keptSamples ? [["samples", keptSamples]] : []);
  const isUsed = (name: string) => marks.getOrInsertComputed(name, () => new Uint8Array(countRows(profile, name)));
  if (!keptSamples) isUsed("samples").fill(1);
  isUsed("branches").fill(1);
  isUsed("ranges").fill(1);
  // A range also covers the locations between its ends.
  if (profile.ranges.length > 0) isUsed("locations").fill(1);
  for (const { binary } of profile.diagnostics.binaries) isUsed("binaries")[binary] = 1;

  const present = TABLE_NAMES.filter((name) => profile[name]);
  const [owned, independent] = [present.filter(hasOwner), present.filter((name) => !hasOwner(name))];
  for (const name of independent.toReversed()) {
    const references = listColumns(name).filter(([, { target }]) => target);
    // A row's ancestors are marked first, as their references count too.
    references.sort(([, a], [, b]) => Number(b.target === name) - Number(a.target === name));
    for (const [column, { target }] of references) {
      markTargets(getColumn(profile[name]!, column), isUsed(name), isUsed(target!));
    }
  }
  for (const name of owned) {
    const kept = isUsed(name).fill(1);
    for (const [column, { target, isOwner }] of listColumns(name)) {
      if (!isOwner) continue;
      const [owners, isOwnerUsed] = [getColumn<Int32Array>(profile[name]!, column), isUsed(target!)];
      for (let row = 0; row < kept.length; row++) kept[row]! &= isOwnerUsed[owners[row]!]!;
    }
  }
  return isUsed;
}

function hasOwner(name: TableName): boolean {
  return listColumns(name).some(([, { isOwner }]) => isOwner);
}

/** Backwards, so that one pass follows a table's references to its own earlier rows. */
function markTargets(references: Int32Array, isRowUsed: Uint8Array, isTargetUsed: Uint8Array): void {
  for (let row = references.length - 1; row >= 0; row--) {
    if (isRowUsed[row] && references[row] !== NONE) isTargetUsed[references[row]!] = 1;
  }
}

export function listMarkedRows(marks: Uint8Array): Int32Array {
  const rows = new Int32Array(marks.length);
  let count = 0;
  for (let row = 0; row < marks.length; row++) if (marks[row]) rows[count++] = row;
  return rows.subarray(0, count);
}
