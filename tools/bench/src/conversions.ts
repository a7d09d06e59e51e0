// The main table: `convert` to callgrind, cold and warm, against the peers.
import { createPeerRun, createPerfloomRun, LATEST_PERF } from "./commands.ts";
import { formatMemory, formatRatio, formatRow, formatTime } from "./format.ts";
import type { Candidate, Measurement } from "./measure.ts";

const NATIVE = ["small", "large", "rust-fp", "dwarf", "rust-dwarf", "zstd", "build", "processes", "deep", "big"];
const JIT = ["jit", "churn", "java"];
/** Debian's hotspot-perfparser is built without zstd. It reads no jitdump, so one JIT workload shows enough. */
const NOT_FOR_HOTSPOT = ["zstd", "jit", "churn"];

export const CONVERTED_WORKLOADS = [...NATIVE, ...JIT];
export const CONVERSION_HEADER = [
  [
    "Workload",
    "Cold",
    "First",
    "Warm",
    "Memory",
    "perf",
    "New perf",
    "hotspot",
    "samply",
    "Cold speed-up",
    "Warm speed-up",
    "New perf --inline",
  ],
  ["---", ...Array(11).fill("---:")],
]
  .map(formatRow)
  .join("\n");

export function listConversions(workload: string): Candidate[] {
  const input = `${workload}.data`;
  const convert = `convert ${input} -f callgrind -o out`;
  const own = [
    createPerfloomRun(`${convert} --no-cache`, "cold"),
    { ...createPerfloomRun(convert, "first"), prepare: "rm -f cache/*.index cache/size.ledger" },
    createPerfloomRun(convert, "warm"),
  ];
  const hotspot = NOT_FOR_HOTSPOT.includes(workload)
    ? []
    : [createPeerRun("hotspot", `/usr/lib/*/libexec/hotspot-perfparser --input ${input} --output /dev/null`)];
  if (JIT.includes(workload))
    return [...own, ...hotspot, createPeerRun("samply", `samply import ${input} --save-only -o out.json`)];
  return [
    ...own,
    createPeerRun("perf", `perf script --no-inline -i ${input}`),
    createPeerRun("latest", `${LATEST_PERF} script --no-inline -i ${input}`),
    ...hotspot,
    createPeerRun("inline", `${LATEST_PERF} script --inline -i ${input}`),
  ];
}

export function formatConversion(workload: string, results: ReadonlyMap<string, Measurement>): string {
  const own = ["cold", "first", "warm"].map((name) => results.get(name)!);
  const peers = ["perf", "latest", "hotspot", "samply"].map((name) => results.get(name));
  const fastest = Math.min(...peers.map((peer) => peer?.seconds ?? Number.POSITIVE_INFINITY));
  return formatRow([
    `\`${workload}\``,
    ...own.map(formatTime),
    formatMemory(Math.max(...own.map(({ peakMegabytes }) => peakMegabytes))),
    ...peers.map(formatTime),
    formatRatio(fastest / own[0]!.seconds),
    formatRatio(fastest / own[2]!.seconds),
    formatTime(results.get("inline")),
  ]);
}
