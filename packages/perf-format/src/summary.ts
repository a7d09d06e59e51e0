import {
  BranchSample,
  type BuildIdEntry,
  Misc,
  type PerfEvent,
  type PerfRecord,
  RecordType,
  SampleField,
  type SampleFilter,
} from "@perfloom/records";
import { selectEvents } from "./filter.ts";
import { recordTypeName } from "./format/framing.ts";
import type { RecordCursor, Recording } from "./types.ts";

export interface RecordingSummary {
  /** Counts by perf's name for the type. Compressed records count, and so do those inside them. */
  records: Record<string, number>;
  /** A sample that reads a group counts for each member that changed. */
  events: { event: PerfEvent; samples: number; period: bigint }[];
  /** From the header's table and from MMAP2 records. */
  buildIds: Pick<BuildIdEntry, "id" | "path">[];
  /** As in perf, a hardware call stack of n calls counts as its n + 1 frames. */
  branchEntries: number;
  /** The times of the first and the last sample. */
  time: { first: bigint; last: bigint } | undefined;
}

/** Reads a recording to its end and counts what it holds. `onProgress` is called after each chunk. */
export async function summarize(
  recording: Recording,
  { filter, onProgress }: { filter?: SampleFilter; onProgress?: () => void } = {},
): Promise<RecordingSummary> {
  const tally = new Tally();
  for await (const cursor of recording.cursors({ filter, joinCallchains: false })) {
    while (cursor.next()) tally.add(cursor);
    onProgress?.();
  }

  const { header, compressedRecords } = recording;
  const counts = [
    ...tally.otherRecords,
    ...Object.entries(compressedRecords).map(([type, count]) => [Number(type), count] as const),
  ];
  if (tally.samples > 0) counts.push([RecordType.SAMPLE, tally.samples]);
  const events = filter?.event?.length ? selectEvents(header, filter.event) : header.events;
  const buildIds = new Map(
    [...header.buildIds, ...tally.mapped.values()].map(({ id, path }) => [`${id} ${path}`, { id, path }]),
  );
  return {
    records: Object.fromEntries(counts.sort(([a], [b]) => a - b).map(([type, count]) => [recordTypeName(type), count])),
    events: events.map((event) => ({ event, ...tally.getCost(event.index) })),
    buildIds: [...buildIds.values()],
    branchEntries: header.events
      .filter(hasCallStacks)
      .reduce((sum, { index }) => sum + tally.getRecords(index), tally.branchEntries),
    time: tally.last > 0 ? { first: BigInt(tally.first), last: BigInt(tally.last) } : undefined,
  };
}

function hasCallStacks({ attr }: PerfEvent): boolean {
  return (attr.sampleType & SampleField.BRANCH_STACK) !== 0 && (attr.branchSampleType & BranchSample.CALL_STACK) !== 0;
}

/** Sums are moved to a bigint before they can lose precision. */
const EXACT_SUM = 2 ** 52;

class Tally {
  samples = 0;
  branchEntries = 0;
  first = Number.POSITIVE_INFINITY;
  last = 0;
  readonly otherRecords = new Map<number, number>();
  readonly mapped = new Map<string, { id: string; path: string }>();
  readonly #sampleRecords: number[] = [];
  readonly #costs: { samples: number; period: number; carried: bigint }[] = [];

  add(cursor: RecordCursor): void {
    const { type, time } = cursor;
    if (type !== RecordType.SAMPLE) {
      this.otherRecords.set(type, (this.otherRecords.get(type) ?? 0) + 1);
      if (type === RecordType.MMAP2 && cursor.misc & Misc.MMAP_BUILD_ID) this.#addMapping(cursor.record());
      return;
    }
    this.samples++;
    this.#sampleRecords[cursor.event] = this.getRecords(cursor.event) + 1;
    this.branchEntries += cursor.branchCount;
    if (time > 0 && time < this.first) this.first = time;
    if (time > this.last) this.last = time;
    for (let index = 0; index < cursor.costCount; index++) {
      const event = cursor.costEvents[index]!;
      this.#costs[event] ??= { samples: 0, period: 0, carried: 0n };
      const cost = this.#costs[event];
      cost.samples++;
      cost.period += cursor.costPeriods[index]!;
      if (cost.period < EXACT_SUM) continue;
      cost.carried += BigInt(cost.period);
      cost.period = 0;
    }
  }

  getRecords(event: number): number {
    return this.#sampleRecords[event] ?? 0;
  }

  getCost(event: number): { samples: number; period: bigint } {
    const { samples = 0, period = 0, carried = 0n } = this.#costs[event] ?? {};
    return { samples, period: carried + BigInt(period) };
  }

  #addMapping(record: PerfRecord): void {
    if (record.kind === "mmap2" && record.buildId)
      this.mapped.set(`${record.buildId} ${record.path}`, { id: record.buildId, path: record.path });
  }
}
