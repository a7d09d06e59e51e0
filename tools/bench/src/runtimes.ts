// A row for each runtime: `convert` on what `perfloom record` records by default, against the peers.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { CLI, createPeerRun, createPerfloomRun, LATEST_PERF } from "./commands.ts";
import { formatMemory, formatRatio, formatRow, formatTime } from "./format.ts";
import { compareCandidates, runBash } from "./measure.ts";

export const RUNTIMES = [
  "node",
  "deno",
  "bun",
  "java",
  "python",
  "dotnet",
  "erlang",
  "julia",
  "php",
  "ruby",
  "luajit",
  "go",
];
/** These are recorded with compressed stack dumps, in which samply finds no samples. */
const NOT_FOR_SAMPLY = ["java", "python", "julia", "php", "ruby", "luajit"];

export const RUNTIME_HEADER = [
  [
    "Runtime",
    "Recording",
    "Named",
    "Cold",
    "Warm",
    "Memory",
    "New perf script",
    "samply import",
    "Cold speed-up",
    "Warm speed-up",
  ],
  ["---", ...Array(9).fill("---:")],
]
  .map(formatRow)
  .join("\n");

/** Measures `runtime-NAME.data` in `directory`. The speed-ups are over perf, as `samply import` leaves native code unnamed. */
export function measureRuntime(runtime: string, directory: string, runCount: number): string {
  const input = `runtime-${runtime}.data`;
  runBash(`${CLI} doctor ${input} >doctor.txt || true`, directory);
  const named = /[\d.]+%(?= named)/.exec(readFileSync(join(directory, "doctor.txt"), "utf8"))![0];
  const convert = `convert ${input} -f callgrind -o out`;
  const samplyImport = createPeerRun("samply", `samply import ${input} --save-only -o out.json`);
  const [cold, warm, perf, samply] = compareCandidates(
    [
      createPerfloomRun(`${convert} --no-cache`),
      createPerfloomRun(convert),
      createPeerRun("perf", `${LATEST_PERF} script --no-inline -i ${input}`),
      ...(NOT_FOR_SAMPLY.includes(runtime) ? [] : [samplyImport]),
    ],
    directory,
    runCount,
  );
  return formatRow([
    `\`${runtime}\``,
    `${(statSync(join(directory, input)).size / 1e6).toFixed(1)} MB`,
    named,
    ...[cold, warm].map(formatTime),
    formatMemory(cold!.peakMegabytes),
    ...[perf, samply].map(formatTime),
    ...[cold, warm].map((own) => formatRatio(perf!.seconds / own!.seconds)),
  ]);
}
