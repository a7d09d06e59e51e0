// A profile as the rows of a dataset's tables.
import { hash } from "node:crypto";
import { hostname } from "node:os";
import { PerfloomError } from "@perfloom/bytes";
import {
  binaryName,
  eventTotals,
  getLabel,
  inlineChains,
  numbered,
  type Preorder,
  preorder,
  SumTable,
  selectSamples,
  splitByEvent,
  sumByKey,
} from "@perfloom/profile";
import { NONE, type Profile, type ProfileRecording, parseTime } from "@perfloom/records";
import type { FunctionCostRow, FunctionRow, RecordingRow, StackRow } from "../storage/schema.ts";
import { FunctionPaths } from "./function-paths.ts";

/** For generated code of no known runtime. Every process has a dump of its own, whose name would split a function by process. */
const GENERATED_CODE = "[jit]";

export interface RecordingRows {
  readonly recording: RecordingRow;
  readonly functions: readonly FunctionRow[];
  readonly costs: readonly FunctionCostRow[];
  /** Costly, so computed only for a recording that is new. A row's `function_ids` is valid until the next row. */
  listStacks(): Iterable<StackRow>;
}

/** The rows of each recording of a symbolized profile that has samples. */
export function* listRecordingRows(merged: Profile, defaultStart: Date): Generator<RecordingRows> {
  for (const [index, entry] of merged.recordings.entries()) {
    const isOwn = merged.recordings.length === 1 ? undefined : ({ recording = 0 }) => recording === index;
    const profile = { ...selectSamples({ ...merged, timeline: undefined }, { thread: isOwn }), recordings: [entry] };
    if (profile.samples.length > 0) yield createRows(profile, defaultStart);
  }
}

function createRows(profile: Profile, defaultStart: Date): RecordingRows {
  const chains = inlineChains(profile);
  const { functions, indices } = listFunctions(profile, chains.function);
  const keys = { count: functions.length, first: chains.first, key: indices };
  const eventNames = getDistinctEventNames(profile);
  const getEventProfile = splitByEvent(profile);
  const order = preorder(profile.stacks);

  const unnamedCosts = eventNames.flatMap((event, row) => {
    const part = getEventProfile(row);
    const { samples, self, total } = sumByKey(part, keys, 0, part === profile ? order : undefined);
    const hasCounts = !profile.events[row]!.lacksSampleCounts;
    return functions.flatMap(({ id }, key) =>
      total[key] === 0 && samples[key] === 0
        ? []
        : [{ event, function_id: id, samples: hasCounts ? samples[key]! : 0, self: self[key]!, total: total[key]! }],
    );
  });
  const recording = describeRecording(profile, eventNames, unnamedCosts, defaultStart);

  function* listStacks(): Generator<StackRow> {
    const { samples, threads } = profile;
    const ids = BigInt64Array.from(functions, ({ id }) => id);
    const paths = new FunctionPaths(profile.stacks, keys, ids);
    const threadNames = new Map<string, number>();
    const threadKeys = threads.map(({ name }) => numbered(threadNames, name));
    const sums = new SumTable(2);
    // Neighbours in preorder share most of their frames, which makes them cheap to list and to compress.
    for (const sample of sortSamples(profile, order)) {
      const stack = paths.getCanonicalStack(samples.stack[sample]!);
      const row = sums.row(samples.event[sample]!, threadKeys[samples.thread[sample]!]!, stack);
      sums.add(row, 0, samples.count[sample]!);
      sums.add(row, 1, samples.period[sample]!);
    }
    const names = [...threadNames.keys()];
    for (let row = 0; row < sums.length; row++) {
      const event = sums.keys.key(row, 0);
      yield {
        recording: recording.id,
        event: eventNames[event]!,
        thread: names[sums.keys.key(row, 1)]!,
        function_ids: paths.listIds(sums.keys.key(row, 2)),
        samples: profile.events[event]!.lacksSampleCounts ? 0 : sums.sum(row, 0),
        value: sums.sum(row, 1),
      };
    }
  }
  return {
    recording,
    functions,
    costs: unnamedCosts.map((cost) => ({ recording: recording.id, ...cost })),
    listStacks,
  };
}

/** The rows of `samples`, in the order of their stacks. */
function sortSamples({ samples, stacks }: Profile, order: Preorder): Int32Array {
  const firstSamples = new Int32Array(stacks.length).fill(NONE);
  const nextSamples = new Int32Array(samples.length);
  for (let sample = 0; sample < samples.length; sample++) {
    nextSamples[sample] = firstSamples[samples.stack[sample]!]!;
    firstSamples[samples.stack[sample]!] = sample;
  }
  const sorted = new Int32Array(samples.length);
  for (let position = 0, count = 0; position < stacks.length; position++) {
    for (let sample = firstSamples[order.stack[position]!]!; sample !== NONE; sample = nextSamples[sample]!)
      sorted[count++] = sample;
  }
  return sorted;
}

/** The distinct functions at `sites`, and the index among them of each site. Ids come from content, so all writers agree. */
function listFunctions({ functions: table, binaries, files }: Profile, sites: Int32Array) {
  const functions: FunctionRow[] = [];
  const keys = new Map<string, number>();
  const rowIndices = new Int32Array(table.length).fill(NONE);
  const addFunction = (row: number) => {
    const source = binaries[table.binary[row]!]!;
    const isGenerated = source.kind === "jitdump" || source.kind === "anonymous";
    const [name, binary, file] = [
      table.name[row]!,
      isGenerated && !source.runtime ? GENERATED_CODE : binaryName(source),
      files[table.file[row]!] ?? "",
    ];
    const key = `${name}\0${binary}\0${file}`;
    const index = numbered(keys, key);
    functions[index] ??= {
      id: hash("sha256", key, "buffer").readBigInt64BE(),
      ...{ name, binary, kind: isGenerated ? "anonymous" : source.kind, file, line: table.line[row]! },
      is_named: table.linkageName[row] !== "",
    };
    return index;
  };
  const indices = sites.map((row) => {
    if (rowIndices[row] === NONE) rowIndices[row] = addFunction(row);
    return rowIndices[row]!;
  });
  return { functions, indices };
}

/** A recording may hold one event twice, and a dataset tells events apart by name alone. */
function getDistinctEventNames({ events }: Profile): string[] {
  const occurrences = new Map<string, number>();
  return events.map(({ name }) => {
    const occurrence = (occurrences.get(name) ?? 0) + 1;
    occurrences.set(name, occurrence);
    return occurrence === 1 ? name : `${name} #${occurrence}`;
  });
}

function describeRecording(
  profile: Profile,
  eventNames: readonly string[],
  costs: readonly Omit<FunctionCostRow, "recording">[],
  defaultStart: Date,
): RecordingRow {
  const { format, startTime, duration = 0, timeOrigin, hostname: host, labels } = profile.recordings[0]!;
  const start = getStart(profile.recordings[0]!, defaultStart);
  // The id must not depend on labels, on a file's date or on which binaries were found, as these change between exports.
  const totals = eventTotals(profile).map(({ name, samples, period }) => [name, samples, period]);
  const identity =
    timeOrigin === undefined
      ? [
          format === "pprof" && startTime,
          costs.map(({ function_id, self, total }) => `${function_id} ${self} ${total}`).sort(),
        ]
      : [`${timeOrigin}`, [...new Set(profile.threads.map(({ tid }) => tid))].sort()];
  const time = start.toISOString();
  return {
    id: hash("sha256", JSON.stringify([host, totals, identity])).slice(0, 32),
    start,
    duration,
    labels: { host: host ?? hostname(), date: time.slice(0, 10), ...labels, time },
    units: Object.fromEntries(profile.events.map(({ unit }, row) => [eventNames[row], unit])),
  };
}

/** The label `time` overrides a recording's own time, and `date` stands in for one that it lacks. */
function getStart({ labels, startTime }: ProfileRecording, defaultStart: Date): Date {
  const label = getLabel(labels, "time") ?? (startTime === undefined ? getLabel(labels, "date") : undefined);
  const start = label === undefined ? new Date(startTime ?? defaultStart) : parseTime(label);
  if (start && /^\d{4}-/.test(start.toJSON() ?? "")) return start;
  throw new PerfloomError(
    "bad-option",
    `the time ${label ?? startTime} is no date; expected one such as time=2027-01-08T12:00:00Z`,
  );
}
