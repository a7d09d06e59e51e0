import type { Binaries } from "@perfloom/binaries";
import { assignRuntimes, qualifyNamesakes } from "@perfloom/profile";
import { type Binary, type BinaryKind, type BinaryProblem, IMAGE_KINDS, NONE, type Profile } from "@perfloom/records";
import { insertSkippedGoCallers } from "./go-callers.ts";
import { type BinaryLocations, groupUnsymbolizedLocations } from "./locations.ts";
import { nativeResolver, prefetchNative } from "./native.ts";
import type { Resolution, Resolver } from "./resolver.ts";
import { FrameRows } from "./rows.ts";
import { SymbolizeWorkers } from "./workers/symbolize-workers.ts";

export interface SymbolizeOptions {
  readonly binaries: Binaries;
  /** How many worker threads to use, or those that have prefetched. By default, as many as repay their start. */
  readonly workers?: number | SymbolizeWorkers | undefined;
  /** Called after each binary, with counts of locations. */
  readonly onProgress?: (done: number, total: number) => void;
}

/** While one binary is resolved, the next ones are read and inflated. Each of them takes memory. */
const MAX_CONCURRENT_BINARIES = 4;

const jitResolver: Resolver = async (...request) => (await import("./jit/index.ts")).jitResolver(...request);

const nameByPath: Resolver = async ({ path }, offsets) => {
  const frame = path ? { function: { name: path, linkageName: path } } : undefined;
  return { frames: Array.from(offsets, () => frame), problems: [] };
};

const leaveUnnamed: Resolver = async () => ({ frames: [], problems: [] });

const RESOLVERS: Record<BinaryKind, Resolver> = {
  elf: nativeResolver,
  vdso: nativeResolver,
  kernel: nativeResolver,
  module: nativeResolver,
  jitdump: jitResolver,
  anonymous: jitResolver,
  ksymbol: nameByPath,
  marker: nameByPath,
  unknown: leaveUnnamed,
};

/**
 * Gives every location of a profile its function, source line and inline frames. Code that cannot
 * be named becomes `binary+0xoffset`, and `diagnostics.binaries` has the cause. A location that
 * already has a frame keeps it, and its binary is not looked up.
 */
export async function symbolize(addresses: Profile, options: SymbolizeOptions): Promise<Profile> {
  if (!addresses.locations.frame.includes(NONE)) return addresses;
  const { binaries, onProgress } = options;
  const workers = options.workers instanceof SymbolizeWorkers ? options.workers : new SymbolizeWorkers(options.workers);
  using _ownWorkers = workers === options.workers ? undefined : workers;
  const hasBranches = addresses.branches.length + addresses.ranges.length > 0;
  const profile = hasBranches ? await (await import("./branches.ts")).addBranchDetail(addresses, binaries) : addresses;
  const symbolized = await resolveLocations(profile, { binaries, onProgress }, workers);
  const isNew = (location: number) => profile.locations.frame[location] === NONE;
  const completed = await insertSkippedGoCallers(symbolized, binaries, isNew);
  const resolved = completed === symbolized ? completed : await resolveLocations(completed, { binaries });
  return assignRuntimes(qualifyNamesakes(resolved));
}

async function resolveLocations(
  profile: Profile,
  { binaries, onProgress }: SymbolizeOptions,
  workers?: SymbolizeWorkers,
): Promise<Profile> {
  const { locations, diagnostics } = profile;
  const rows = new FrameRows(profile.binaries);
  const existingFrames = rows.addExisting(profile);
  const frame = locations.frame.map((row) => (row === NONE ? NONE : existingFrames[row]!));
  const address = locations.address.slice();
  const nativeSymbol = locations.nativeSymbol.slice();
  const problems = [...diagnostics.binaries];
  let done = frame.reduce((count, row) => count + Number(row !== NONE), 0);

  for await (const [group, resolution] of resolveInOrder(profile, binaries, workers)) {
    const frames = rows.add(group.binary, group.offsets, resolution.frames);
    const symbols = rows.addNativeSymbols(group.binary, resolution.nativeSymbols ?? []);
    group.rows.forEach((row, index) => {
      const offsetIndex = group.offsetIndices[index]!;
      frame[row] = frames[offsetIndex]!;
      nativeSymbol[row] = symbols[offsetIndex] ?? NONE;
      address[row] = (resolution.addresses ?? group.offsets)[offsetIndex]!;
    });
    for (const { problem, detail, sourceFile } of resolution.problems) {
      problems.push({ binary: group.binary, code: problem, detail, ...(sourceFile !== undefined && { sourceFile }) });
    }
    done += group.rows.length;
    onProgress?.(done, locations.length);
  }

  return {
    ...profile,
    ...rows.finish(),
    locations: { ...locations, frame, address, nativeSymbol },
    diagnostics: { ...diagnostics, binaries: removeDuplicateProblems(problems) },
  };
}

/** Starts loading what `symbolize` will need for a binary, so that this overlaps with other work. It never fails. */
export function prefetch(binaries: Binaries, binary: Binary): void {
  // `symbolize` asks again, and meets any failure then.
  if (IMAGE_KINDS.has(binary.kind)) prefetchNative(binaries, binary).catch(() => {});
}

/** In the order of the binaries, so that the rows do not depend on which file loads first. */
async function* resolveInOrder(
  profile: Profile,
  binaries: Binaries,
  workers?: SymbolizeWorkers,
): AsyncGenerator<[BinaryLocations, Resolution]> {
  const started: [BinaryLocations, Promise<Resolution>][] = [];
  const finishOldest = async (): Promise<[BinaryLocations, Resolution]> => {
    const [group, resolution] = started.shift()!;
    return [group, await resolution];
  };
  for (const group of groupUnsymbolizedLocations(profile)) {
    const binary = profile.binaries[group.binary]!;
    const resolution = RESOLVERS[binary.kind](binary, group.offsets, binaries, workers);
    // A failure is thrown when its turn comes, and must not count as unhandled until then.
    resolution.catch(() => {});
    if (started.push([group, resolution]) === MAX_CONCURRENT_BINARIES) yield finishOldest();
  }
  while (started.length > 0) yield finishOldest();
}

function removeDuplicateProblems(problems: readonly BinaryProblem[]): BinaryProblem[] {
  const groups = Map.groupBy(problems, ({ binary, code, detail, sourceFile }) =>
    JSON.stringify([binary, code, detail, sourceFile]),
  );
  return Array.from(groups.values(), ([first]) => first!);
}
