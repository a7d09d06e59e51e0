import type { Binary, BinaryProblem, BinaryProblemCode, Profile } from "@perfloom/records";
import { isGenerated } from "../binary-name.ts";
import { type Keys, type Preorder, preorder, sumSelfByKey, sumTotalByKey } from "../sums/costs.ts";
import { adviseOnBinary } from "./binary-advice.ts";
import { type FindingContext, MIN_NOTABLE_FRACTION } from "./context.ts";
import type { Finding, FindingCode } from "./types.ts";

/** The samples that a problem affects: those with the binary on their stack, or those taken in its unnamed code. */
type Scope = "stack" | "unnamed-leaf";

interface Explanation {
  readonly code: FindingCode;
  readonly consequence: string;
  readonly scope: Scope;
  readonly minFraction: number;
}

const UNNAMED = { consequence: "has no names", scope: "stack", minFraction: 0 } as const;
const PARTLY_NAMED = { ...UNNAMED, scope: "unnamed-leaf", minFraction: MIN_NOTABLE_FRACTION } as const;

const EXPLANATIONS: Record<BinaryProblemCode, Explanation> = {
  missing: { ...UNNAMED, code: "binary-missing" },
  changed: { ...UNNAMED, code: "binary-changed" },
  unverified: { ...UNNAMED, code: "binary-unverified" },
  spoiled: { ...UNNAMED, code: "binary-spoiled", consequence: "lacks detail" },
  // System libraries are stripped everywhere, and most programs spend a little time in them.
  stripped: { ...PARTLY_NAMED, code: "binary-stripped", consequence: "is stripped", minFraction: 0.05 },
  "kernel-hidden": { ...PARTLY_NAMED, code: "kernel-hidden" },
  "jit-no-dump": { ...PARTLY_NAMED, code: "jit-no-dump" },
  "jit-wrong-clock": { ...UNNAMED, code: "jit-wrong-clock", consequence: "is named only where no address was reused" },
  "jit-dump-truncated": { ...UNNAMED, code: "jit-dump-truncated", consequence: "is missing from its jitdump" },
  "source-map-rejected": {
    ...UNNAMED,
    code: "source-map-rejected",
    consequence: "keeps its generated names and lines",
  },
};

interface AdvisedProblem extends BinaryProblem {
  readonly advice: string;
  readonly scope: Scope;
}

/** A finding for each path, problem and advice: a thousand processes that lack a JIT dump are one finding. */
export function checkBinaries(context: FindingContext): Finding[] {
  const { profile, sampleCount } = context;
  if (profile.diagnostics.binaries.length === 0) return [];
  let order: Preorder | undefined;
  // A location has one binary, so one pass over the stacks serves all problems of a code and scope.
  const passes = Map.groupBy(adviseOnProblems(context), ({ code, scope }) => `${code} ${scope}`);
  return [...passes.values()].flatMap((problems) => {
    const { code, scope } = problems[0]!;
    const { consequence, minFraction, code: findingCode } = EXPLANATIONS[code];
    const getGroupKey = ({ binary, sourceFile, advice }: AdvisedProblem) =>
      `${sourceFile ?? profile.binaries[binary]!.path}\0${advice}`;
    const groups = [...Map.groupBy(problems, getGroupKey).values()];
    const keys = createGroupKeys(profile, groups, scope);
    if (scope === "stack") order ??= preorder(profile.stacks);
    const counts =
      scope === "stack"
        ? sumTotalByKey(profile, keys, order!, profile.samples.count)
        : sumSelfByKey(profile, keys, profile.samples.count);

    return groups.flatMap(([problem], index) => {
      const { binary: row, detail, advice, sourceFile } = problem!;
      const share = counts[index]! / sampleCount;
      if (!(share > minFraction)) return [];
      const binary = profile.binaries[row]!;
      const summary = `${sourceFile ?? describeBinary(binary, code)} ${consequence}: ${detail}`;
      return { code: findingCode, share, summary, advice, binary: { path: binary.path, buildId: binary.buildId } };
    });
  });
}

/** Code that a missing, rejected or truncated dump fails to cover lies in anonymous memory, so its problem goes there. */
function adviseOnProblems(context: FindingContext): AdvisedProblem[] {
  const { binaries, diagnostics, functions } = context.profile;
  const isAboutDump = ({ code, binary }: BinaryProblem) =>
    binaries[binary]!.kind === "jitdump" && (code === "jit-no-dump" || code === "jit-dump-truncated");
  const dumpProblems = new Map(diagnostics.binaries.filter(isAboutDump).map((one) => [binaries[one.binary]!.pid, one]));
  const findDumpProblem = ({ kind, pid, inheritedFrom }: Binary) =>
    kind === "anonymous" ? (dumpProblems.get(pid) ?? dumpProblems.get(inheritedFrom?.pid)) : undefined;
  const pidsWithJitNames = new Set<number | undefined>();
  functions.binary.forEach((binary, row) => {
    if (functions.linkageName[row] && isGenerated(binaries[binary]!)) pidsWithJitNames.add(binaries[binary]!.pid);
  });
  const advise = (problem: BinaryProblem): AdvisedProblem => ({
    ...problem,
    advice: adviseOnBinary(context, problem),
    scope: EXPLANATIONS[problem.code].scope,
  });

  const truncated = binaries.flatMap((binary, row) => {
    const dumpProblem = findDumpProblem(binary);
    return dumpProblem?.code === "jit-dump-truncated" ? advise({ ...dumpProblem, binary: row }) : [];
  });
  const others = diagnostics.binaries.flatMap((problem) => {
    if (isAboutDump(problem)) return [];
    const advised = advise(problem);
    if (problem.code !== "jit-no-dump") return advised;
    const binary = binaries[problem.binary]!;
    const dumpProblem = findDumpProblem(binary);
    if (dumpProblem?.code === "jit-dump-truncated") return [];
    // Python's trampolines are only ever callers. Where other generated code has names, an unnamed caller is a mere stub.
    const scope = pidsWithJitNames.has(binary.pid) ? advised.scope : "stack";
    if (!dumpProblem) return { ...advised, scope };
    const advice = `Put the jitdump of the recorded run beside the recording, or record again. ${advised.advice}`;
    return { ...advised, scope, advice, detail: dumpProblem.detail };
  });
  return [...truncated, ...others];
}

/** A location's key is the index of the group that affects it, or else `groups.length`. */
function createGroupKeys(profile: Profile, groups: readonly AdvisedProblem[][], scope: Scope): Keys {
  const { binaries, locations, frames, functions, files } = profile;
  const unaffected = groups.length;
  const byBinary = new Int32Array(binaries.length).fill(unaffected);
  const bySourceFile = new Map<string | undefined, number>();
  groups.forEach((problems, index) => {
    for (const { binary, sourceFile } of problems) {
      if (sourceFile === undefined) byBinary[binary] = index;
      else bySourceFile.set(sourceFile, index);
    }
  });
  const key = locations.binary.map((binary, location) => {
    const func = frames.function[locations.frame[location]!]!;
    if (scope === "unnamed-leaf" && functions.linkageName[func]) return unaffected;
    return bySourceFile.get(files[functions.file[func]!]) ?? byBinary[binary]!;
  });
  return { count: groups.length + 1, first: new Int32Array(locations.length + 1).map((_, row) => row), key };
}

function describeBinary({ kind, path }: Binary, code: BinaryProblemCode): string {
  if (kind === "kernel" || (kind === "unknown" && code === "kernel-hidden")) return "The kernel";
  if (kind === "anonymous") return "Generated code";
  return kind === "jitdump" ? `The code in ${path}` : path;
}
