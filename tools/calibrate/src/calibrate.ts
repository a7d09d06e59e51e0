// Measures the detection and false alarm rates of `diff --fail-above` on real programs. After `npm run build`:
//
//     node tools/calibrate/src/calibrate.ts DIR [--verbose] [--all-pairs]
//
// Records into DIR, reusing the recordings that are there, and exits with 1 if a rate misses its target.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { localBinaries } from "@perfloom/binaries";
import { loadProfile } from "@perfloom/pipeline";
import { diffProfiles, evaluateGate, type GateResult } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";

const THRESHOLD = 0.1;
const MIN_UNCHANGED_PASS_RATE = 29 / 30;
const WORKLOADS = ["dominant", "containers", "node", "python", "zlib", "compiler"];
/** The slower variants. A `cause` must be named in every pair; `isRequired` is false for those near the noise. */
const REGRESSIONS = [
  { workload: "dominant", variant: "doubled", cause: "hot(long)", isRequired: true },
  { workload: "dominant", variant: "plus50", cause: "hot(long)", isRequired: false },
  { workload: "dominant", variant: "all-doubled", cause: undefined, isRequired: true },
  { workload: "containers", variant: "doubled", cause: "sortNumbers()", isRequired: false },
];

const { values, positionals } = parseArgs({
  options: { verbose: { type: "boolean" }, "all-pairs": { type: "boolean" } },
  allowPositionals: true,
});
const [directory] = positionals;
if (directory === undefined) {
  console.error("usage: calibrate.ts DIR [--verbose] [--all-pairs]");
  process.exit(2);
}
execFileSync(join(import.meta.dirname, "../workloads/record"), [directory], { stdio: "inherit" });
const binaries = localBinaries();

async function loadRuns(workload: string, variant: string): Promise<Profile[]> {
  const runs: Profile[] = [];
  for (const name of readdirSync(directory!).sort()) {
    if (!name.startsWith(`${workload}.${variant}.`) || !name.endsWith(".data")) continue;
    runs.push(await loadProfile([join(directory!, name)], { binaries }));
  }
  return runs;
}

/** Evaluates the gate on each pair, and prints a line of counts. */
function evaluatePairs(label: string, pairs: [Profile | Profile[], Profile | Profile[]][]): GateResult[] {
  const results = pairs.map(([old, now]) => {
    const diff = diffProfiles(old, now);
    const result = evaluateGate(diff, THRESHOLD);
    if (values.verbose) {
      const causes = result.causes.map(({ row, cost }) => `${row.name.slice(0, 60)} ${row[cost].relative?.toFixed(2)}`);
      const ratio = (diff.new.period / diff.old.period).toFixed(2);
      const details = `ratio ${ratio}, scale ${diff.scale.toFixed(2)}, noise ${diff.noise.toFixed(2)}`;
      console.log(`  ${result.status} (${details})`, ...causes, ...result.reasons.map((each) => JSON.stringify(each)));
    }
    return result;
  });
  const counts = ["passed", "failed", "inconclusive"].map(
    (expected) => `${String(results.filter(({ status }) => status === expected).length).padStart(3)} ${expected}`,
  );
  console.log(`${label.padEnd(40)}${counts.join(",")}`);
  return results;
}

const zipRuns = (oldRuns: Profile[], newRuns: Profile[]) =>
  newRuns.map((run, index): [Profile, Profile] => [oldRuns[index]!, run]);
const countPassed = (results: GateResult[]) => results.filter(({ status }) => status === "passed").length;

const unchanged: GateResult[] = [];
let isDetected = true;
for (const workload of WORKLOADS) {
  const [oldRuns, sameRuns] = [await loadRuns(workload, "old"), await loadRuns(workload, "same")];
  unchanged.push(...evaluatePairs(`${workload}, unchanged`, zipRuns(oldRuns, sameRuns)));
  const crossed = oldRuns.flatMap((old) => sameRuns.flatMap((same) => zipRuns([old, same], [same, old])));
  if (values["all-pairs"]) evaluatePairs(`${workload}, unchanged, any two runs`, crossed);
  evaluatePairs(`${workload}, unchanged, --vs`, [[oldRuns, sameRuns]]);

  for (const { variant, cause, isRequired } of REGRESSIONS.filter((each) => each.workload === workload)) {
    const results = evaluatePairs(`${workload}, ${variant}`, zipRuns(oldRuns, await loadRuns(workload, variant)));
    const namedCount = results.filter(({ causes }) => causes[0]?.row.name === cause).length;
    if (cause) console.log(`  the first cause is ${cause} in ${namedCount} of ${results.length}`);
    if (isRequired && (countPassed(results) > 0 || (cause && namedCount < results.length))) isDetected = false;
  }
}
console.log(`${countPassed(unchanged)} of ${unchanged.length} independent unchanged pairs passed.`);
if (!isDetected || countPassed(unchanged) / unchanged.length < MIN_UNCHANGED_PASS_RATE) process.exitCode = 1;
