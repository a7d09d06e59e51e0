import { PerfloomError, TripleIndex } from "@perfloom/bytes";
import { NONE, type Profile } from "@perfloom/records";
import { isGenerated } from "./binary-name.ts";
import { numbered } from "./symbol-tables.ts";

/**
 * Every location spelled out as its functions, outermost first. A row of these columns is a
 * *site*: one function at one location. The sites of location `l` are `first[l]` up to `first[l + 1]`.
 */
export interface InlineChains {
  readonly first: Int32Array;
  readonly location: Int32Array;
  readonly frame: Int32Array;
  /** As `shownFunctions` has it. */
  readonly function: Int32Array;
}

const MAX_SITE_COUNT = 2 ** 27;

/** Whether every location has its names. A profile with no locations has. */
export function isSymbolized({ locations }: Profile): boolean {
  return !locations.frame.includes(NONE);
}

export function requireNames(profile: Profile): void {
  if (isSymbolized(profile)) return;
  throw new PerfloomError("not-symbolized", "the profile has addresses but no names; pass it through symbolize first");
}

export function inlineChains(profile: Profile): InlineChains {
  const { locations, frames } = profile;
  requireNames(profile);
  const depth = new Int32Array(frames.length);
  for (let frame = 0; frame < frames.length; frame++) {
    const caller = frames.inlinedAt[frame]!;
    depth[frame] = caller === NONE ? 1 : depth[caller]! + 1;
  }
  const first = new Int32Array(locations.length + 1);
  for (let row = 0; row < locations.length; row++) {
    first[row + 1] = first[row]! + depth[locations.frame[row]!]!;
    if (first[row + 1]! > MAX_SITE_COUNT) {
      throw new PerfloomError(
        "too-large",
        `the profile's locations have more than ${MAX_SITE_COUNT} inline frames in all`,
      );
    }
  }

  const shown = shownFunctions(profile);
  const column = () => new Int32Array(first[locations.length]!);
  const chains = { first, location: column(), frame: column(), function: column() };
  for (let row = 0; row < locations.length; row++) {
    let site = first[row + 1]!;
    for (let frame = locations.frame[row]!; frame !== NONE; frame = frames.inlinedAt[frame]!) {
      site--;
      chains.location[site] = row;
      chains.frame[site] = frame;
      chains.function[site] = shown[frames.function[frame]!]!;
    }
  }
  return chains;
}

/**
 * For each function, the one that stands for all that a reader cannot tell from it: the same name and file, in a
 * binary at the same path. Instances of a Rust generic, or one function in two builds, are shown as one.
 * So is a function that several processes compiled just in time, each into a dump of its own.
 * An imported function of no known binary is shown as the only other function that has its name, and its file if it has one.
 */
export function shownFunctions({ functions, binaries }: Profile): Int32Array {
  const texts = new Map<string, number>();
  const paths = binaries.map((binary) => (isGenerated(binary) ? NONE : numbered(texts, binary.path)));
  const keys = new TripleIndex();
  const firstWithKey: number[] = [];
  const shown = functions.binary.map((binary, row) => {
    const key = keys.intern(paths[binary]!, functions.file[row]!, numbered(texts, functions.name[row]!));
    firstWithKey[key] ??= row;
    return firstWithKey[key];
  });

  const isImported = (row: number) =>
    binaries[functions.binary[row]!]!.kind === "unknown" && functions.linkageName[row];
  if (!firstWithKey.some(isImported)) return shown;
  const candidates = Map.groupBy(
    firstWithKey.filter((row) => !isImported(row)),
    (row) => functions.name[row],
  );
  return shown.map((row) => {
    if (!isImported(row)) return row;
    const file = functions.file[row]!;
    const matches = candidates
      .get(functions.name[row])
      ?.filter((other) => file === NONE || file === functions.file[other]);
    return matches?.length === 1 ? matches[0]! : row;
  });
}
