import { NONE, type Profile, type StackEnd, TRUNCATION_LABELS } from "@perfloom/records";
import { getAdvice, type Runtime } from "@perfloom/runtimes";
import { binaryName, isGenerated } from "../binary-name.ts";
import { type FindingContext, MIN_NOTABLE_FRACTION } from "./context.ts";
import { findBrokenChains } from "./frame-pointers.ts";
import { adviseBufferSize } from "./perf-options.ts";
import type { Finding, FindingCode } from "./types.ts";
import { LocationKind } from "./user-code.ts";

/** A record holds at most 64 KiB, and the size must be a multiple of 8. */
const MAX_STACK_DUMP_SIZE = 65528;
/** As many frames as fit in a record. */
const MAX_CALLCHAIN_DEPTH = 8000;
/** Nearly every program spends some time in a system library that has no frame pointers. */
const MIN_BROKEN_CHAIN_FRACTION = 0.1;

/** The outermost user code of a truncated stack. */
interface TruncationSite {
  readonly runtime: Runtime;
  readonly isGenerated: boolean;
}

interface Explanation {
  readonly code: FindingCode;
  readonly minFraction?: number;
  /** `codeName` is where most of the stacks end. */
  summarize(codeName: string): string;
  advise(site: TruncationSite): string;
}

/** A finding for each cause of truncated stacks and each advice that the code at their ends needs. */
export function checkTruncatedStacks(context: FindingContext): Finding[] {
  const { stackEnds, chainedSamples } = context.profile.diagnostics;
  const ends = (["stack-copy-short", "other-stack", "depth-limit", "no-rules"] as const).filter(
    (end) => stackEnds[end],
  );
  if (ends.length === 0 && chainedSamples === 0) return [];
  const { binaries } = context.profile;
  const markers = findTruncationMarkers(context);
  const found = ends.flatMap((end) => {
    const marksEnd = binaries.map(({ path }) => path === TRUNCATION_LABELS[end]);
    const isAffected = (stack: number) => markers[stack] !== NONE && marksEnd[markers[stack]!]!;
    return createFindings(context, explainStackEnd(context, end, isAffected), isAffected);
  });
  if (chainedSamples === 0 || context.profile.frames.length === 0) return found;
  const isBroken = findBrokenChains(context);
  return [...found, ...createFindings(context, BROKEN_CHAIN, (stack) => markers[stack] === NONE && isBroken(stack))];
}

const BROKEN_CHAIN: Explanation = {
  code: "missing-frame-pointers",
  minFraction: MIN_BROKEN_CHAIN_FRACTION,
  summarize: (codeName) => `Stacks are truncated in code that keeps no frame pointer, mostly in ${codeName}`,
  advise: ({ runtime, isGenerated }) =>
    getAdvice(runtime, isGenerated ? "missingJitFramePointers" : "missingFramePointers"),
};

function explainStackEnd(
  { profile, perfOptions }: FindingContext,
  end: Exclude<StackEnd, "root" | "binary-missing">,
  isAffected: (stack: number) => boolean,
): Explanation {
  const { stackDumpSize } = profile.diagnostics;
  switch (end) {
    case "stack-copy-short":
      return {
        code: "stack-copy-short",
        summarize: () => `Stacks are truncated at the end of each sample's stack dump of up to ${stackDumpSize} bytes`,
        advise: ({ runtime }) =>
          stackDumpSize >= MAX_STACK_DUMP_SIZE || runtime.prefersFramePointers
            ? getAdvice(runtime, "useFramePointers")
            : `Record with --call-graph dwarf,${MAX_STACK_DUMP_SIZE} ${adviseBufferSize(perfOptions)}`,
      };
    case "other-stack":
      return {
        code: "other-stack",
        summarize: () =>
          "Stacks are truncated at a switch of stacks, as to a signal stack: a stack dump holds only one",
        advise: ({ runtime }) => getAdvice(runtime, "useFramePointers"),
      };
    case "no-rules":
      return {
        code: "no-unwind-rules",
        summarize: (codeName) =>
          `Stacks are truncated in code that has neither CFI nor a frame pointer, mostly in ${codeName}`,
        advise: ({ runtime, isGenerated }) =>
          getAdvice(runtime, isGenerated ? "missingJitUnwindInfo" : "missingUnwindInfo"),
      };
    case "depth-limit": {
      let limit: number | undefined;
      const getLimit = () => {
        limit ??= getMaxDepth(profile, isAffected);
        return limit;
      };
      return {
        code: "stack-depth-limit",
        summarize: () => `Stacks are truncated at the limit of ${getLimit()} frames`,
        advise: () => adviseOnDepth(getLimit()),
      };
    }
  }
}

function adviseOnDepth(limit: number): string {
  const depth = Math.min(Math.max(1024, 4 * limit), MAX_CALLCHAIN_DEPTH);
  return depth > limit
    ? `Run sudo sysctl kernel.perf_event_max_stack=${depth}, then record with --call-graph fp,${depth}`
    : "No sample can hold more frames: reduce the program's recursion, or rely on self costs only";
}

/** For each stack, the binary of the marker at its root, or `NONE`. */
function findTruncationMarkers({ profile, locationKinds }: FindingContext): Int32Array {
  const { stacks, locations, binaries } = profile;
  const markers = new Int32Array(stacks.length).fill(NONE);
  for (let stack = 0; stack < stacks.length; stack++) {
    const parent = stacks.parent[stack]!;
    const location = stacks.location[stack]!;
    if (parent === NONE) {
      const binary = locations.binary[location]!;
      if (binaries[binary]!.kind === "marker") markers[stack] = binary;
      continue;
    }
    if (markers[parent] === NONE) continue;
    // A chain that reaches the limit outside all code follows a false frame pointer, and a higher limit is no fix.
    const isFalseChain =
      stacks.parent[parent] === NONE &&
      binaries[markers[parent]!]!.path === TRUNCATION_LABELS["depth-limit"] &&
      locationKinds[location] === LocationKind.Unmapped;
    if (!isFalseChain) markers[stack] = markers[parent]!;
  }
  return markers;
}

/** The marker at the root does not count. */
function getMaxDepth({ stacks }: Profile, isAffected: (stack: number) => boolean): number {
  const depths = new Int32Array(stacks.length);
  let maxDepth = 0;
  for (let stack = 0; stack < stacks.length; stack++) {
    if (stacks.parent[stack] !== NONE) depths[stack] = depths[stacks.parent[stack]!]! + 1;
    if (isAffected(stack)) maxDepth = Math.max(maxDepth, depths[stack]!);
  }
  return maxDepth;
}

/** Stacks with no mapped user code are left to `checkMappings`. */
function createFindings(
  context: FindingContext,
  { code, minFraction = MIN_NOTABLE_FRACTION, summarize, advise }: Explanation,
  isAffected: (stack: number) => boolean,
): Finding[] {
  const { profile, sampleCount, outermostUserLocations } = context;
  const { samples, locations, binaries } = profile;
  const counts = new Map<number, number>();
  for (let row = 0; row < samples.length; row++) {
    const stack = samples.stack[row]!;
    if (outermostUserLocations[stack] === NONE || !isAffected(stack)) continue;
    const binary = locations.binary[outermostUserLocations[stack]!]!;
    counts.set(binary, (counts.get(binary) ?? 0) + samples.count[row]!);
  }
  const sumFractions = (entries: [number, number][]) =>
    entries.reduce((sum, [, count]) => sum + count, 0) / sampleCount;
  const heaviestFirst = [...counts].sort(([, a], [, b]) => b - a);
  if (!(sumFractions(heaviestFirst) >= minFraction)) return [];

  const byAdvice = Map.groupBy(heaviestFirst, ([binary]) =>
    advise({ runtime: context.getRuntime(binary), isGenerated: isGenerated(binaries[binary]!) }),
  );
  return [...byAdvice]
    .map(([advice, entries]): Finding => {
      const binary = binaries[entries[0]![0]]!;
      const summary = summarize(isGenerated(binary) ? "generated code" : binaryName(binary));
      return { code, share: sumFractions(entries), summary, advice };
    })
    .sort((a, b) => b.share - a.share)
    .filter(({ share }, index) => index === 0 || share >= minFraction);
}
