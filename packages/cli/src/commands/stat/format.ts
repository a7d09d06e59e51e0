import { printable } from "@perfloom/bytes";
import {
  type CommandCounts,
  type EventSummary,
  type IntervalCounts,
  isClock,
  type Ratio,
  type Spread,
} from "@perfloom/counters";
import { formatCount, formatPercent, formatPlural } from "../../format.ts";
import { escapeJson } from "../../output.ts";
import { type Column, formatTable } from "../../table.ts";

const KERNEL_EXCLUDED =
  "counted in user space only; to include the kernel, run `sudo sysctl kernel.perf_event_paranoid=1`";
const SCALED = "estimated, as the events were multiplexed; count fewer at once for exact values";

const COUNT_WIDTH = 18;

function toJsonEvent({ event, ...summary }: EventSummary) {
  return { ...summary, value: summary.value ?? null, unit: isClock(event.attr) ? "nanoseconds" : "events" };
}

export function formatJson(command: string[], counts: CommandCounts, pids?: number[]): string {
  const { events, seconds, runs, exitCode, signal } = counts;
  const report = {
    command,
    pids,
    events: events.map((summary, index) => ({
      ...toJsonEvent(summary),
      values: runs.map((run) => run.readings[index]!.value ?? null),
    })),
    seconds,
    runs: runs.length,
    exitCode,
    signal,
  };
  return `${escapeJson(JSON.stringify(report, null, 2))}\n`;
}

/** One line. */
export function formatIntervalJson({ time, events }: IntervalCounts): string {
  return `${escapeJson(JSON.stringify({ time, events: events.map(toJsonEvent) }))}\n`;
}

/** The columns have fixed widths, so that those of successive intervals line up. */
export function formatIntervalText({ time, events }: IntervalCounts, hasHeader: boolean): string {
  const nameWidth = events.reduce((max, { name }) => Math.max(max, name.length), "event".length);
  const formatRow = (seconds: string, name: string, count: string, rest: string) =>
    `${`${seconds.padStart(10)}  ${printable(name).padEnd(nameWidth)}${count.padStart(COUNT_WIDTH)}  ${rest}`.trimEnd()}\n`;
  const rows = events.map((summary) => {
    const { value, status, ratio } = getCells(summary);
    return formatRow(time.toFixed(3), summary.name, value, `${status}  ${ratio}`);
  });
  return (hasHeader ? formatRow("time", "event", "count", "status") : "") + rows.join("");
}

/** The fields of `perf stat -x`: [time,] value, unit, event, [spread,] running time, its percentage, ratio, its unit. */
export function formatCsv(
  events: EventSummary[],
  separator: string,
  options: { time?: number; hasSpread?: boolean },
): string {
  const rows = events.map((summary) => {
    const count = summary.value === undefined ? undefined : summary;
    const isTime = isClock(summary.event.attr);
    const missing = summary.status === "not-supported" ? "<not supported>" : "<not counted>";
    return [
      ...(options.time === undefined ? [] : [options.time.toFixed(9)]),
      count ? (isTime ? (count.value / 1e6).toFixed(2) : count.value.toFixed(0)) : missing,
      isTime ? "msec" : "",
      printable(summary.name),
      ...(options.hasSpread ? [formatSpread(count?.spread).slice(1) || "0.00%"] : []),
      count?.runningTime ?? 0,
      (100 * (count?.runningShare ?? 0)).toFixed(2),
      count?.ratio?.value.toFixed(3) ?? "",
      count?.ratio?.unit ?? "",
    ];
  });
  // As in perf, the two characters `\t` stand for a tab.
  return rows.map((fields) => `${fields.join(separator === "\\t" ? "\t" : separator)}\n`).join("");
}

function getCells(summary: EventSummary): { value: string; spread?: Spread; status: string; ratio: string } {
  if (summary.value === undefined) return { value: "-", status: summary.status.replace("-", " "), ratio: "" };
  const { value, event, spread, ratio, status, runningShare, kernelExcluded } = summary;
  const statusText = status === "scaled" ? `scaled from ${formatPercent(runningShare)} of the time` : status;
  return {
    value: isClock(event.attr) ? formatMilliseconds(value / 1e6) : formatCount(value),
    spread,
    status: kernelExcluded ? `${statusText}, user only` : statusText,
    ratio: formatRatio(ratio),
  };
}

export function formatText(subject: string, { events, seconds, runs, exitCode, signal }: CommandCounts): string {
  const isRepeated = runs.length > 1;
  const columns: Column[] = [
    { title: "event" },
    { title: isRepeated ? "mean" : "count", align: "right" },
    ...(isRepeated ? [{ title: "spread", align: "right" } as const] : []),
    { title: "status" },
    { title: "ratio" },
  ];
  const createRow = (name: string, value: string, spread: Spread | undefined, status = "", ratio = "") => [
    name,
    value,
    ...(isRepeated ? [formatSpread(spread)] : []),
    status,
    ratio,
  ];
  const rows = events.map((summary) => {
    const { value, spread, status, ratio } = getCells(summary);
    return createRow(summary.name, value, spread, status, ratio);
  });
  rows.push(createRow("elapsed", formatMilliseconds(seconds.mean * 1000), seconds));

  const exitText = signal ? `, killed by ${signal}` : exitCode ? `, exit status ${exitCode}` : "";
  const title = `${printable(subject)} (${formatPlural(runs.length, "run")}${exitText})\n`;
  return [title, formatTable(columns, rows), formatNotes(events)].filter((part) => part !== "").join("\n");
}

/** A line for each cause, with the events that it applies to. */
export function formatNotes(events: EventSummary[]): string {
  const namesByNote = new Map<string, string[]>();
  for (const summary of events) {
    const notes =
      summary.value === undefined
        ? [summary.reason]
        : [summary.status === "scaled" && SCALED, summary.kernelExcluded && KERNEL_EXCLUDED];
    for (const note of notes) if (note) namesByNote.getOrInsert(note, []).push(summary.name);
  }
  return [...namesByNote].map(([note, names]) => `${printable(names.join(", "))}: ${note}\n`).join("");
}

function formatMilliseconds(milliseconds: number): string {
  const [whole, fraction] = milliseconds.toFixed(2).split(".");
  return `${formatCount(Number(whole))}.${fraction} ms`;
}

function formatSpread(spread: Spread | undefined): string {
  return spread?.mean ? `±${((100 * spread.error) / spread.mean).toFixed(2)}%` : "";
}

function formatRatio(ratio: Ratio | undefined): string {
  if (!ratio) return "";
  const number = ratio.unit === "per second" ? formatCount(ratio.value) : ratio.value.toFixed(2);
  return `${number}${ratio.unit.startsWith("%") ? "" : " "}${ratio.unit}`;
}
