// Usage: npm run bench -- [--dir DIR] [--runs N] [WORD...]
// Records what is missing in DIR, then runs the jobs whose names hold one of the words, or all. It prints Markdown.
import { mkdirSync, statSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { getProgram, RECORD } from "./commands.ts";
import { CONVERSION_HEADER, CONVERTED_WORKLOADS, formatConversion, listConversions } from "./conversions.ts";
import { formatMemory, formatRatio, formatRow, formatTime } from "./format.ts";
import { JOBS } from "./jobs.ts";
import { compareCandidates, runBash } from "./measure.ts";
import { measureRuntime, RUNTIME_HEADER, RUNTIMES } from "./runtimes.ts";

const { values, positionals: words } = parseArgs({
  allowPositionals: true,
  options: {
    dir: { type: "string", default: join(tmpdir(), "perfloom-bench") },
    runs: { type: "string", default: "5" },
  },
});
const directory = resolve(values.dir);
const runCount = Number(values.runs);
const isSelected = (name: string) => words.length === 0 || words.some((word) => name.includes(word));
/** Reading them also brings them into the page cache. */
const prepareRecordings = (names: readonly string[]) =>
  runBash(`${RECORD} . ${names.join(" ")}; cat /dev/null ${names.map((name) => `${name}.data`).join(" ")}`, directory);

mkdirSync(directory, { recursive: true });
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, median of ${runCount} runs`);

for (const [index, workload] of CONVERTED_WORKLOADS.filter((name) => isSelected(`convert ${name}`)).entries()) {
  if (index === 0) console.log(`\n${CONVERSION_HEADER}`);
  prepareRecordings([workload]);
  const candidates = listConversions(workload);
  const results = compareCandidates(candidates, directory, runCount);
  console.log(formatConversion(workload, new Map(candidates.map(({ name }, position) => [name, results[position]!]))));
}

for (const [index, { name, workloads, setUp, ours, peers }] of JOBS.filter((job) => isSelected(job.name)).entries()) {
  if (index === 0)
    console.log(
      "\n| Job | perfloom | Memory | Against | Time | Memory | Speed-up |\n| --- | ---: | ---: | --- | ---: | ---: | ---: |",
    );
  prepareRecordings(workloads);
  if (setUp) runBash(setUp, directory);
  const [own, ...others] = compareCandidates([ours, ...peers], directory, runCount);
  for (const [position, other] of others.entries()) {
    const start = position === 0 ? [name, formatTime(own), formatMemory(own!.peakMegabytes)] : ["", "", ""];
    const peer = [peers[position]!.name, formatTime(other), formatMemory(other.peakMegabytes)];
    console.log(formatRow([...start, ...peer, formatRatio(other.seconds / own!.seconds)]));
  }
}

for (const [index, runtime] of RUNTIMES.filter((name) => isSelected(`runtimes ${name}`)).entries()) {
  if (index === 0) console.log(`\n${RUNTIME_HEADER}`);
  prepareRecordings([`runtime-${runtime}`]);
  console.log(measureRuntime(runtime, directory, runCount));
}

for (const workload of ["large", "jit"].filter((name) => isSelected(`saved ${name}`))) {
  const [recorded, saved] = ["data", "perfloom"].map(
    (extension) => statSync(join(directory, `${workload}.${extension}`)).size / 1e6,
  );
  console.log(`\n${workload}: ${recorded!.toFixed(1)} MB recorded, ${saved!.toFixed(1)} MB saved`);
}
if (isSelected("stages")) {
  const workloads = ["small", "large", "dwarf", "jit", "big"];
  prepareRecordings(workloads);
  console.log("\n| Library calls, ms | replay | symbolize | summarize | toCallgrind | toPprof | toFolded | toHtml |");
  console.log(`| --- |${" ---: |".repeat(7)}`);
  for (const workload of workloads) runBash(`${getProgram("stages")} ${workload}.data`, directory, "inherit");
}
if (isSelected("measure")) runBash(getProgram("measure-cost"), directory, "inherit");
if (isSelected("overhead")) {
  prepareRecordings(["java"]);
  runBash(`${getProgram("jvm-overhead")} ${Math.max(runCount, 2)}`, directory, "inherit");
}
if (isSelected("viewer")) {
  prepareRecordings(["large", "jit", "build"]);
  runBash(`${getProgram("viewer")} large jit build`, directory, "inherit");
}
if (isSelected("fleet")) {
  prepareRecordings(["fleet-100", "fleet-120"]);
  runBash(getProgram("fleet"), directory, "inherit");
}
