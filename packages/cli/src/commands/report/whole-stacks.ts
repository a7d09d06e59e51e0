// The reports whose rows are not code: waits, events, and the values of a field.
import { PerfloomError, printable } from "@perfloom/bytes";
import {
  type CallSite,
  createPathShortener,
  type EventSummary,
  type RankedEvent,
  rankEvents,
  summarizeField,
  summarizeWaits,
  type WaitRow,
  type WaitSummary,
} from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { formatCount, formatPercent, formatPlural } from "../../format.ts";
import { type Field, formatCost, formatRows } from "./fields.ts";
import type { WholeStackKey } from "./flags.ts";

const STATE_NAMES: Record<WaitRow["state"], string> = {
  running: "running",
  blocked: "blocked",
  preempted: "preempted",
  runnable: "runnable",
  initial: "already waiting",
  lost: "lost",
};
const MAX_THREAD_NAMES = 2;
/** A waker that ended less of a row's time is shown with its percentage. */
const MIN_SOLE_WAKER_FRACTION = 0.95;

export interface Report {
  readonly json: unknown;
  format(limit: number): string;
}

export function createWholeStackReport(profile: Profile, by: WholeStackKey): Report {
  if (by === "event") {
    const events = rankEvents(profile);
    return { json: { by, events }, format: (limit) => formatEventRanking(events, limit) };
  }
  if (by === "wait") {
    const summary = summarizeWaits(profile);
    if (!summary) {
      throw new PerfloomError("no-off-cpu", "the profile has no off-CPU time; record with `perfloom record --wall`");
    }
    return { json: { by, ...summary }, format: (limit) => formatWaits(summary, limit) };
  }
  const field = by.slice("field:".length);
  const events = summarizeField(profile, field);
  const format = (limit: number) => events.map((event) => formatFieldValues(event, field, limit)).join("\n");
  return { json: { by, events }, format };
}

const formatTime = (nanoseconds: number) => formatCost(nanoseconds, "nanoseconds");

function createSiteFormatter(sites: readonly (CallSite | undefined)[]): (site: CallSite) => string {
  const shortenPath = createPathShortener(sites.map((site) => site?.file));
  return ({ function: name, file, line }) =>
    name === undefined ? "[unknown]" : `${name}${file ? ` (${shortenPath(file)}${line ? `:${line}` : ""})` : ""}`;
}

function formatWaits({ wall, offCpu, states, rows: allRows }: WaitSummary, limit: number): string {
  const total = wall ?? offCpu;
  const [rows, idleRows] = [allRows.filter((row) => !row.isIdle), allRows.filter((row) => row.isIdle)];
  const parts = Object.entries(states)
    .filter(([, time]) => time >= total / 1000)
    .map(([state, time]) => `${formatPercent(time / total)} ${STATE_NAMES[state as WaitRow["state"]]}`);
  const heading = `${wall === undefined ? "off-cpu" : "wall"}: ${formatTime(total)} in all threads; ${parts.join(", ")}\n`;

  const shown = rows.slice(0, limit);
  const formatSite = createSiteFormatter(shown.flatMap((row) => [row, row.wakers[0]]));
  const formatWaker = ({ wakers: [waker], time }: WaitRow) => {
    if (!waker) return "";
    const part = waker.time < MIN_SOLE_WAKER_FRACTION * time ? `, ${formatPercent(waker.time / time)}` : "";
    return `${waker.thread}${waker.function ? `: ${formatSite(waker)}` : ""}${part}`;
  };
  const fields: Field<WaitRow>[] = [
    { title: "Time", align: "right", cell: (row) => formatTime(row.time) },
    { title: "Waits", align: "right", cell: (row) => (row.count > 0 ? formatCount(row.count) : "") },
    { title: "State", cell: (row) => STATE_NAMES[row.state] },
    { title: "Thread", shrinks: true, cell: formatThreads },
    { title: "Function", shrinks: true, cell: formatSite },
    { title: "Call", shrinks: true, cell: (row) => row.call ?? "" },
    ...(shown.some((row) => row.wakers.length > 0) ? [{ title: "Woken by", shrinks: true, cell: formatWaker }] : []),
  ];
  const idleTime = idleRows.reduce((sum, row) => sum + row.time, 0);
  const idleNote = `Not listed: ${formatTime(idleTime)} of idle threads' waits for work; --event off-cpu includes them\n`;
  return `${heading}\n${rows.length > 0 ? formatRows(fields, rows, limit) : "No waits.\n"}${idleTime > 0 ? idleNote : ""}`;
}

function formatThreads({ threads }: WaitRow): string {
  return threads.length > MAX_THREAD_NAMES ? `${threads[0]} and ${threads.length - 1} more` : threads.join(", ");
}

function formatEventRanking(events: readonly RankedEvent[], limit: number): string {
  const formatSite = createSiteFormatter(events.map(({ site }) => site));
  const fields: Field<RankedEvent>[] = [
    { title: "Cost", align: "right", cell: ({ period, unit }) => formatCost(period, unit) },
    { title: "Samples", align: "right", cell: ({ samples }) => formatCount(samples) },
    { title: "Event", cell: ({ name }) => name },
    {
      title: "Mostly from",
      shrinks: true,
      cell: ({ site, period }) => (site ? `${formatSite(site)}, ${formatPercent(period && site.period / period)}` : ""),
    },
  ];
  const heading = `${formatPlural(events.length, "event")}; --event NAME shows the functions of one\n\n`;
  return heading + formatRows(fields, events, limit);
}

function formatFieldValues({ name, samples, period, unit, rows }: EventSummary, field: string, limit: number): string {
  const fields: Field<EventSummary["rows"][number]>[] = [
    { title: "Self", align: "right", cell: (row) => formatPercent(period && row.self / period) },
    { title: "Cost", align: "right", cell: (row) => formatCost(row.self, unit) },
    { title: "Samples", align: "right", cell: (row) => formatCount(row.samples) },
    { title: printable(field), shrinks: true, cell: (row) => row.name },
  ];
  const heading = `${printable(name)}: ${formatPlural(samples, "sample")}, ${formatCost(period, unit)}\n\n`;
  return heading + formatRows(fields, rows, limit);
}
