import type { Profile } from "@perfloom/records";
import { getFunctionSubject } from "../sums/groups.ts";
import type { Subject } from "../sums/types.ts";
import { alignPositions } from "./align-positions.ts";
import { findAsymmetricBinaries, GENERATED, getComparableNames, IMPORTED } from "./asymmetric-binaries.ts";

/** `rebuilt` is any other code that is not proven to be the same on both sides. */
export type CodeOrigin = "kernel" | "generated" | "sameBuild" | "rebuilt";

/** The functions of old and new profiles under common keys. A key may stand for functions of one side only. */
export interface Pairing {
  readonly subjects: Subject[];
  readonly origins: CodeOrigin[];
  /** For each profile, the key of each of its functions. */
  readonly keys: Map<Profile, Int32Array>;
}

interface Candidate {
  /** 0 for old, 1 for new. */
  readonly side: number;
  readonly profile: Profile;
  readonly row: number;
  readonly name: string;
  /** The name without the parts that an unrelated edit changes. */
  readonly stem: string;
  /** Tells apart the functions of one file that have the same stem. */
  readonly position: readonly number[];
  readonly binary: string;
  /** The source file's base name, and the shortest suffix of its path that no other file of its run has. */
  readonly file: string;
  readonly fileSuffix: string;
  readonly isKernel: boolean;
  readonly buildId: string | undefined;
}

/** Offsets mean nothing in another build, so a binary's unnamed code is compared as a whole. */
export const UNNAMED = "(unnamed code)";

/** `(anonymous a.js:3:7)` and `render (a.js:3:7)`. */
const ANONYMOUS_POSITION = /^(\(anonymous) .*:\d+(\))(?: #\d+)?$/;
const NAMED_POSITION = / \([^()]*:\d+\)(?: #\d+)?$/;
/** The ordinals that compilers give to closures and local symbols. */
const ORDINAL = / #\d+$|(?<=#|\$_|\$|\.func)\d+|\.\d+$/g;
/** Addresses, thread ids and hashes. */
const VOLATILE_ID = /:\d+|[./]?0x[0-9a-f]+| \(tid \d+\)|(?<=\[)[0-9a-f]{8,16}(?=\])/g;

/** Removes versions, hashes and process ids from a file's name. */
const stripVersion = (binary: string) => binary.replace(/[-.]?[0-9a-f]*\d[0-9a-f]*/g, "");

/** Match keys, strictest first. Each is tried on the functions that are still unpaired. */
const MATCH_KEYS: ((candidate: Candidate) => string)[] = [
  ({ stem, binary, fileSuffix }) => `${stem}\0${binary}\0${fileSuffix}`,
  ({ stem, binary, file }) => `${stem}\0${binary}\0${file}`,
  ({ stem, binary, file }) => `${stem}\0${stripVersion(binary)}\0${file}`,
  ({ stem, binary }) => `${stem}\0${binary}`,
  ({ stem, file }) => `${stem}\0${file}`,
  ({ stem }) => stem,
  ({ stem, file }) => `${stem.replace(VOLATILE_ID, "")}\0${file}`,
];

/**
 * The first profile of a side holds all that its others do. `getSampleCounts` gives, for each function of a profile,
 * the samples that have it on their stack, at a run length that is common to all profiles.
 */
export function pairFunctions(
  sides: readonly (readonly Profile[])[],
  getSampleCounts: (profile: Profile) => Float64Array,
): Pairing {
  const pairing: Pairing = {
    subjects: [],
    origins: [],
    keys: new Map(sides.flat().map((profile) => [profile, new Int32Array(profile.functions.length)])),
  };
  const addKey = (group: Candidate[]) => {
    for (const { profile, row } of group) pairing.keys.get(profile)![row] = pairing.subjects.length;
    pairing.subjects.push(createSubject(group));
    pairing.origins.push(getOrigin(group));
  };

  const sampleCounts: Float64Array[] = [];
  const getSampleCount = ({ side, profile, row }: Candidate) => {
    if (profile !== sides[side]![0]) return 0;
    sampleCounts[side] ??= getSampleCounts(profile);
    return sampleCounts[side][row]!;
  };
  const asymmetric = findAsymmetricBinaries(sides.map(([merged]) => merged!));
  const suffixLengths = getSuffixLengths(sides.flatMap((side) => (side.length > 1 ? side.slice(1) : side)));
  let unpaired = sides.flatMap((profiles, side) =>
    profiles.flatMap((profile) => createCandidates(profile, side, asymmetric, suffixLengths)),
  );
  const pairGroups = (groups: Candidate[][]) => {
    unpaired = groups.flatMap((group) => {
      if (!hasBothSides(group)) return group;
      splitByPosition(group, getSampleCount).forEach(addKey);
      return [];
    });
  };
  for (const getKey of MATCH_KEYS) pairGroups(groupBy(unpaired, (each) => `${each.isKernel} ${getKey(each)}`));
  // An imported profile does not tell which of its functions are the kernel's.
  if (unpaired.some(({ binary }) => binary === IMPORTED)) pairGroups(groupBy(unpaired, ({ stem }) => stem));
  groupBy(unpaired, (each) => `${each.isKernel} ${MATCH_KEYS[0]!(each)}\0${each.position}`).forEach(addKey);
  return pairing;
}

/** Splits the functions that have one match key into those that are the same function. */
function splitByPosition(group: Candidate[], getSampleCount: (candidate: Candidate) => number): Candidate[][] {
  if (group.every(({ position }) => position.length === 0)) return [group];
  const functions = groupBy(group, ({ side, position }) => `${side} ${position}`).map((candidates) => ({
    ...candidates[0]!,
    candidates,
    sampleCount: candidates.reduce((sum, candidate) => sum + getSampleCount(candidate), 0),
  }));
  const pairs = alignPositions(
    functions.filter(({ side }) => side === 0),
    functions.filter(({ side }) => side === 1),
  );
  const aligned = new Set(pairs.flat());
  const rest = functions.filter((each) => !aligned.has(each)).map(({ candidates }) => candidates);
  // What is left on both sides may have moved, so it shares one key: a coarser row is better than a false change.
  const restGroups = hasBothSides(rest.flat()) ? [rest.flat()] : rest;
  return [...pairs.map(([old, now]) => [...old.candidates, ...now.candidates]), ...restGroups];
}

/** For each base name that several files of one run have, the number of path components that tells them apart. */
function getSuffixLengths(runs: readonly Profile[]): Map<string, number> {
  const lengths = new Map<string, number>();
  for (const { files } of runs) {
    for (const [name, paths] of Map.groupBy(new Set(files), (path) => getPathSuffix(path, 1))) {
      let length = lengths.get(name) ?? 1;
      while (new Set(paths.map((path) => getPathSuffix(path, length))).size < paths.length) length++;
      lengths.set(name, length);
    }
  }
  return lengths;
}

function getPathSuffix(path: string, componentCount: number): string {
  return path.split("/").slice(-componentCount).join("/");
}

function createCandidates(profile: Profile, side: number, asymmetric: Set<string>, suffixLengths: Map<string, number>) {
  const { functions, binaries, files } = profile;
  const binaryNames = getComparableNames(profile);
  const fileNames = files.map((path) => getPathSuffix(path, 1));
  const fileSuffixes = files.map((path, row) => getPathSuffix(path, suffixLengths.get(fileNames[row]!) ?? 1));
  return functions.name.map((name, row): Candidate => {
    const { kind, buildId } = binaries[functions.binary[row]!]!;
    const binary = binaryNames[functions.binary[row]!]!;
    const linkageName = functions.linkageName[row]!;
    const isKernel = kind === "kernel" || kind === "module" || kind === "ksymbol";
    const common = { side, profile, row, isKernel, buildId, binary };
    if ((linkageName === "" || asymmetric.has(binary)) && kind !== "marker") {
      return { ...common, name: UNNAMED, stem: UNNAMED, position: [], file: "", fileSuffix: "" };
    }
    const file = functions.file[row]!;
    return {
      ...common,
      name,
      stem: getStem(name),
      position: getPosition(name, linkageName),
      file: fileNames[file] ?? "",
      fileSuffix: fileSuffixes[file] ?? "",
    };
  });
}

function getStem(name: string): string {
  return name.replace(ANONYMOUS_POSITION, "$1$2").replace(NAMED_POSITION, "").replace(ORDINAL, "");
}

/** V8's linkage name always ends in the line and column; the displayed name has them only where it needs them. */
function getPosition(name: string, linkageName: string): number[] {
  const source = /:(\d+):(\d+)$/.exec(linkageName) ?? /:(\d+)(?::(\d+))?\)(?: #\d+)?$/.exec(name);
  const ordinals = (name.match(ORDINAL) ?? []).map((text) => Number(text.replace(/\D/g, "")));
  return source ? [Number(source[1]), Number(source[2] ?? 0), ...ordinals] : ordinals;
}

function getOrigin(group: Candidate[]): CodeOrigin {
  if (group.some(({ isKernel }) => isKernel)) return "kernel";
  if (group.some(({ binary }) => binary === GENERATED)) return "generated";
  const { buildId } = group[0]!;
  return buildId && hasBothSides(group) && group.every((other) => other.buildId === buildId) ? "sameBuild" : "rebuilt";
}

/** Uses the new side's name and location, if it has the function. */
function createSubject(group: Candidate[]): Subject {
  const latest = group.findLast(({ side }) => side === 1) ?? group[0]!;
  const subject = getFunctionSubject(latest.profile, latest.row);
  if (latest.name === UNNAMED) {
    // Binaries whose names only one side has share a row.
    const candidates = group.filter(({ profile }) => profile === latest.profile);
    const binaries = new Set(candidates.map(({ profile, row }) => getFunctionSubject(profile, row).binary));
    return { name: UNNAMED, binary: [...binaries].sort().join(", ") };
  }
  const hasOneName = group.every(({ profile, name }) => profile !== latest.profile || name === latest.name);
  return hasOneName ? subject : { ...subject, name: latest.stem.replace(VOLATILE_ID, ""), line: undefined };
}

function hasBothSides(group: readonly Candidate[]): boolean {
  return group.some(({ side }) => side !== group[0]!.side);
}

function groupBy(candidates: Candidate[], getKey: (candidate: Candidate) => string): Candidate[][] {
  return [...Map.groupBy(candidates, getKey).values()];
}
