import { basename } from "node:path";
import { printable } from "@perfloom/bytes";
import {
  isCpuTime,
  shortName,
  type ThreadActivity,
  type TimelineAnalysis,
  type TimelineInterval,
} from "@perfloom/profile";
import { isIntervalEvent, WALL_EVENT } from "@perfloom/records";
import { formatCount, formatPercent } from "../../format.ts";
import { type Field, formatCost, formatRows } from "../report/fields.ts";

const BARS = "▁▂▃▄▅▆▇█";
const DEFAULT_BUCKET_COUNT = 60;
const MIN_BUCKET_COUNT = 10;
/** The columns before the bars, at their widest. */
const LABEL_WIDTH = 36;
const MAX_CALLERS = 4;

export function getDefaultBucketCount(): number {
  const { isTTY, columns } = process.stdout;
  return isTTY && columns ? Math.max(columns - LABEL_WIDTH, MIN_BUCKET_COUNT) : DEFAULT_BUCKET_COUNT;
}

/** On the recording's clock, so that it selects the same interval whatever other filters are given. */
export function formatTimeFlag({ startTime }: TimelineAnalysis, { start, end }: TimelineInterval): string {
  const microseconds = [(startTime + BigInt(start)) / 1000n, (startTime + BigInt(Math.ceil(end)) + 999n) / 1000n];
  return microseconds.map((time) => `${time / 1_000_000n}.${String(time % 1_000_000n).padStart(6, "0")}`).join(",");
}

export function formatTimeline(analysis: TimelineAnalysis, limit: number): string {
  return [formatActivity(analysis, limit), formatIntervals(analysis)].join("\n");
}

function formatActivity({ event, duration, bucketDuration, threads, intervals }: TimelineAnalysis, limit: number) {
  const isTime = isCpuTime(event) || isIntervalEvent(event);
  const maxCost = isTime
    ? bucketDuration
    : threads.flatMap(({ activity }) => activity).reduce((a, b) => Math.max(a, b), 0);
  const formatBar = (cost: number) => BARS[Math.min(Math.ceil((cost / maxCost) * BARS.length), BARS.length) - 1] ?? " ";
  const bucketCount = threads[0]?.activity.length ?? 0;
  const axis = "+0".padEnd(bucketCount - formatOffset(duration).length, " ") + formatOffset(duration);
  const fields: Field<ThreadActivity>[] = [
    { title: "Thread", cell: ({ name }) => name },
    { title: "TID", align: "right", cell: ({ tid }) => String(tid) },
    {
      title: event.name === WALL_EVENT ? "Running" : "Cost",
      align: "right",
      cell: ({ total }) => (event.unit === "count" ? formatCount(total) : formatCost(total, event.unit)),
    },
    { title: axis, cell: ({ activity }) => activity.map(formatBar).join("") },
  ];
  const table = formatRows(fields, threads, limit);

  // Under the bars, each interval is marked with its rank.
  const marks = Array.from({ length: bucketCount }, () => " ");
  for (const [index, { start, end }] of [...intervals.entries()].reverse()) {
    marks.fill(
      index < 9 ? String(index + 1) : "*",
      Math.floor(start / bucketDuration),
      Math.ceil(end / bucketDuration),
    );
  }
  const markLine = intervals.length > 0 ? `${"Interval".padEnd(table.indexOf(axis))}${marks.join("").trimEnd()}\n` : "";
  const scale = isTime ? "all of it" : formatCost(maxCost, event.unit);
  const column = formatCost(bucketDuration, "nanoseconds");
  return `${printable(event.name)}: each column is ${column}, and █ is ${scale}\n\n${table}${markLine}`;
}

function formatIntervals(analysis: TimelineAnalysis): string {
  const { intervals } = analysis;
  if (intervals.length === 0) return "No interval stands out from the rest of the run.\n";
  const blocks = intervals.map((interval, index) => {
    const { start, end, file, line, callers, leaf, thread, fraction, restFraction } = interval;
    const position = file ? ` at ${basename(file)}${line ? `:${line}` : ""}` : "";
    const lines = [
      `${index + 1}. ${interval.function}${position}`,
      `   ${formatCost(end - start, "nanoseconds")} from ${formatOffset(start)}, in ${thread.name} (${thread.tid}): ` +
        `${formatCost(interval.cost, analysis.event.unit)}, which is ${formatPercent(fraction)} of the interval ` +
        `against ${formatPercent(restFraction)} of the rest`,
      callers.length > 0 && `   called from ${callers.slice(0, MAX_CALLERS).map(shortName).join(" < ")}`,
      leaf !== interval.function && `   its heaviest stack ends in ${shortName(leaf)}`,
      `   --time ${formatTimeFlag(analysis, interval)}`,
    ];
    return lines.flatMap((text) => (text ? `${printable(text)}\n` : [])).join("");
  });
  const advice = "Give a --time value to report, annotate or diff, which compares the interval with the rest.\n";
  return [...blocks, advice].join("\n");
}

function formatOffset(nanoseconds: number): string {
  return `+${(nanoseconds / 1e9).toFixed(3)} s`;
}
