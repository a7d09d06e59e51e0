import { printable } from "@perfloom/bytes";
import { describeEvent, type RecordingSummary } from "@perfloom/perf-format";
import { JIT_FLAG_ARCH_TIMESTAMP, type JitHeader, type PerfHeader } from "@perfloom/records";
import { formatBytes, formatCount, formatPlural } from "../../format.ts";
import { formatTable } from "../../table.ts";
import type { ProfileSummary } from "./profile-summary.ts";

const NS_PER_SECOND = 1_000_000_000n;
const ELF_MACHINES: Record<number, string> = {
  3: "x86",
  21: "ppc64",
  22: "s390",
  40: "arm",
  62: "x86_64",
  183: "aarch64",
  243: "riscv",
};

export function formatRecording(header: PerfHeader, summary: RecordingSummary): string {
  const events = summary.events.map(({ event, samples, period }) => {
    const title = `${event.name}: ${formatPlural(samples, "sample")}, total period ${formatCount(period)}`;
    return [title, ...describeEvent(event, header).map((setting) => `  ${setting}`)].map(formatLine).join("");
  });
  return [
    formatFields(getRecordingFields(header, summary)),
    ...events,
    formatCountsTable(summary.records),
    formatBuildIds(summary.buildIds),
  ].join("\n");
}

export function formatProfile({ recordings, events, buildIds, hasTimeline, hasSources }: ProfileSummary): string {
  const inputs = recordings.map(({ format, commandLine, hostname, startTime, duration, time, labels }) =>
    formatFields({
      Input: format,
      Command: commandLine?.join(" "),
      Host: hostname,
      Date: startTime === undefined ? undefined : new Date(startTime).toJSON(),
      Duration: time || !duration ? undefined : `${formatSeconds(BigInt(Math.round(duration)))} s`,
      Samples: time && formatTimeRange(time),
      Labels: joinParts(Object.entries(labels).map(([key, value]) => `${key}=${value}`)),
    }),
  );
  const eventLines = events.map(({ name, unit, samples, period }) => {
    const sampleCount = samples === undefined ? undefined : formatPlural(samples, "sample");
    return formatLine(
      `${name}: ${joinParts([sampleCount, `total ${formatCount(period)}${unit === "count" ? "" : ` ${unit}`}`])}`,
    );
  });
  const contents = [
    "profile",
    hasTimeline ? "with a timeline" : "no timeline",
    hasSources ? "with source" : "no source",
  ];
  return [formatFields({ Format: joinParts(contents) }), ...inputs, eventLines.join(""), formatBuildIds(buildIds)]
    .filter(Boolean)
    .join("\n");
}

function formatBuildIds(buildIds: RecordingSummary["buildIds"]): string {
  const rows = buildIds.map(({ id, path }) => [id, path]);
  return rows.length > 0 ? formatTable([{ title: "Build id" }, { title: "Binary" }], rows) : "No build ids.\n";
}

function formatTimeRange({ first, last }: { first: bigint; last: bigint }): string {
  return `from ${formatSeconds(first)} to ${formatSeconds(last)} s (${formatSeconds(last - first)} s)`;
}

export function formatJitDump(header: JitHeader, records: Record<string, number>): string {
  const about = formatFields({
    Format: `jitdump version ${header.version}, ${formatByteOrder(header)}`,
    Machine: ELF_MACHINES[header.elfMachine] ?? `ELF machine ${header.elfMachine}`,
    Process: String(header.pid),
    Times: header.flags & JIT_FLAG_ARCH_TIMESTAMP ? "processor cycles" : "nanoseconds",
  });
  return `${about}\n${formatCountsTable(records)}`;
}

function getRecordingFields(
  header: PerfHeader,
  { time, branchEntries, records }: RecordingSummary,
): Record<string, string | undefined> {
  const { features } = header;
  const { cpus, totalMemoryKb, clockData, simpleperf } = features;
  const compressed = records.COMPRESSED || records.COMPRESSED2 ? "zstd" : undefined;
  const wallClockNs = clockData && clockData.wallClockNs + ((time?.first ?? clockData.clockNs) - clockData.clockNs);
  return {
    Format: joinParts([`perf.data, ${header.layout} layout`, formatByteOrder(header), compressed]),
    Recorder: simpleperf
      ? `simpleperf ${simpleperf.simpleperf_version ?? ""}`
      : features.version && `perf ${features.version}`,
    Command: features.cmdline?.join(" "),
    Host: joinParts([features.hostname, features.osRelease && `Linux ${features.osRelease}`, features.arch]),
    Hardware: joinParts([
      features.cpuDescription,
      cpus && formatPlural(cpus.online, "CPU"),
      totalMemoryKb ? `${formatBytes(totalMemoryKb * 1024)} of memory` : undefined,
    ]),
    Date: wallClockNs === undefined ? undefined : new Date(Number(wallClockNs / 1_000_000n)).toJSON(),
    Samples: time && formatTimeRange(time),
    Branches: branchEntries > 0 ? formatPlural(branchEntries, "entry", "entries") : undefined,
  };
}

function formatFields(values: Record<string, string | undefined>): string {
  return Object.entries(values)
    .map(([label, value]) => (value ? formatLine(`${label.padEnd(10)}${value}`) : ""))
    .join("");
}

function formatCountsTable(records: Record<string, number>): string {
  const rows = Object.entries(records).map(([type, count]) => [type, formatCount(count)]);
  return formatTable([{ title: "Record" }, { title: "Count", align: "right" }], rows);
}

function formatLine(text: string): string {
  return `${printable(text).trimEnd()}\n`;
}

function joinParts(parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(", ");
}

function formatByteOrder({ littleEndian }: { littleEndian: boolean }): string {
  return littleEndian ? "little-endian" : "big-endian";
}

function formatSeconds(nanoseconds: bigint): string {
  return `${nanoseconds / NS_PER_SECOND}.${String(nanoseconds % NS_PER_SECOND).padStart(9, "0")}`;
}
