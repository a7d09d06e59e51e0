import { expandCommNames } from "@perfloom/perf-format";
import { getLabel, numbered, ProfileBuilder, type RecordingSelection, removeEmptyEvents } from "@perfloom/profile";
import { NONE, type Profile, type ProfileRecording, type SampleFilter } from "@perfloom/records";
import type { FunctionRow, RecordingRow } from "../storage/schema.ts";
import { TableReader } from "../storage/table-reader.ts";
import { type CatalogEntry, listRecordings, selectRecordings } from "./catalog.ts";
import { listEvents } from "./events.ts";
import { FunctionIndex } from "./functions.ts";

export interface DatasetLoadOptions extends RecordingSelection, Pick<SampleFilter, "event" | "comm"> {
  /** Recordings that agree in these labels are summed into one entry of `Profile.recordings`, with the labels they share. */
  readonly labelKeys?: readonly string[] | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** The selected recordings as one profile, with functions and thread names but no lines or addresses. */
export async function loadDataset(dataset: string, options: DatasetLoadOptions = {}): Promise<Profile> {
  return (await loadDatasetRuns(dataset, 1, options))[0]!;
}

/**
 * The selected recordings as at most `maxRunCount` profiles, for `diffProfiles`, which takes the variation between
 * runs as its noise. Each run sums neighbours in time, so that a drift counts as noise too.
 */
export async function loadDatasetRuns(
  dataset: string,
  maxRunCount: number,
  options: DatasetLoadOptions = {},
): Promise<Profile[]> {
  const entries = await selectRecordings(dataset, options);
  const recordings = listRecordings(entries);
  const runCount = Math.min(maxRunCount, recordings.length);
  const functions = new FunctionIndex();
  const members = Map.groupBy(recordings, (_, index) => Math.floor((index * runCount) / recordings.length));
  const events = listEvents(recordings, options.event);
  const runs = Array.from(
    members.values(),
    (group) => new RunBuilder(group, events, functions.rows, options.labelKeys),
  );
  const runsByRecording = new Map(runs.flatMap((run) => run.recordings.map((recording) => [recording, run] as const)));
  const threadNames = new Set(expandCommNames(options.comm));

  for (const entry of entries) {
    const ownRuns = new Map(entry.recordings.map((recording) => [recording.id, runsByRecording.get(recording)!]));
    for await (const { stacks, frames } of readStacks(entry, functions)) {
      options.signal?.throwIfAborted();
      for (let row = 0, end = 0; row < stacks.length; row++) {
        const leafFirst = frames.subarray(end, end + stacks.function_ids[row]!.length);
        end += leafFirst.length;
        const [recording, thread] = [stacks.recording[row]!, stacks.thread[row]!];
        if (threadNames.size > 0 && !threadNames.has(thread)) continue;
        ownRuns
          .get(recording)
          ?.add(recording, stacks.event[row]!, thread, leafFirst, stacks.samples[row]!, stacks.value[row]!);
      }
    }
  }
  return runs.map((run) => run.finish());
}

/** Each row group, with the functions of its stacks one after another. */
async function* readStacks(entry: CatalogEntry, functions: FunctionIndex) {
  const reader = await TableReader.open(entry.segment, "stacks");
  for await (const stacks of reader.readGroups(["recording", "event", "thread", "function_ids", "samples", "value"])) {
    const ids: bigint[] = [];
    for (let row = 0; row < stacks.length; row++) for (const id of stacks.function_ids[row]!) ids.push(id);
    yield { stacks, frames: await functions.resolve(entry, ids) };
  }
}

class RunBuilder {
  readonly #builder = new ProfileBuilder();
  readonly #eventRows: Map<string, number>;
  readonly #binaryRows = new Map<string, number>();
  /** By index in `functions`. */
  readonly #locations: number[] = [];
  readonly #groups: ProfileRecording[];
  readonly #groupRows: Map<string, number>;

  constructor(
    readonly recordings: readonly RecordingRow[],
    events: Profile["events"],
    private readonly functions: readonly FunctionRow[],
    labelKeys: readonly string[] = [],
  ) {
    this.#builder.events.push(...events);
    this.#eventRows = new Map(events.map(({ name }, row) => [name, row]));
    const pickLabels = ({ labels }: RecordingRow) =>
      labelKeys.flatMap((key) => (getLabel(labels, key) === undefined ? [] : [[key, labels[key]!]]));
    const groups = [...Map.groupBy(recordings, (recording) => JSON.stringify(pickLabels(recording))).values()];
    this.#groupRows = new Map(groups.flatMap((group, row) => group.map(({ id }) => [id, row] as const)));
    this.#groups = groups.map((group) => ({
      startTime: +group[0]!.start,
      duration: group.reduce((sum, { duration }) => sum + duration, 0),
      labels: Object.fromEntries(
        Object.entries(group[0]!.labels).filter(([key, value]) =>
          group.every(({ labels }) => getLabel(labels, key) === value),
        ),
      ),
    }));
  }

  add(recording: string, eventName: string, name: string, leafFirst: Int32Array, samples: number, value: number): void {
    const builder = this.#builder;
    const event = this.#eventRows.get(eventName);
    if (event === undefined || leafFirst.length === 0) return;
    let stack = NONE;
    for (let depth = leafFirst.length - 1; depth >= 0; depth--)
      stack = builder.stack(stack, this.#getLocation(leafFirst[depth]!));
    const thread = builder.thread({
      pid: 0,
      tid: 0,
      name,
      processName: name,
      recording: this.#groupRows.get(recording)!,
    });
    if (samples === 0) builder.events[event] = { ...builder.events[event]!, lacksSampleCounts: true };
    builder.addSamples(event, thread, stack, samples || 1, value);
  }

  finish(): Profile {
    return removeEmptyEvents({ ...this.#builder.finish(), recordings: this.#groups });
  }

  #getLocation(index: number): number {
    this.#locations[index] ??= this.#addFunction(this.functions[index]!);
    return this.#locations[index];
  }

  #addFunction({ name, binary: path, kind, file: filePath, line, is_named }: FunctionRow): number {
    const builder = this.#builder;
    const binary = numbered(this.#binaryRows, `${kind} ${path}`);
    builder.binaries[binary] ??= { kind, path };
    const file = builder.symbols.file(filePath);
    const func = builder.symbols.function({ name, linkageName: is_named ? name : "", binary, file, line });
    return builder.locationWithFrame(binary, 0, 0, builder.symbols.frame(func, file));
  }
}
