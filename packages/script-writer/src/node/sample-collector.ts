import { printable, withRoom } from "@perfloom/bytes";
import {
  BranchSample,
  type PerfEvent,
  type Profile,
  SampleField,
  type SampleRecord,
  type TracepointValue,
} from "@perfloom/records";
import { FRAME_WORDS, type ReplayedSample } from "@perfloom/replay";
import type { EventLayout } from "../fields.ts";
import type { SampleBatch } from "../formatter.ts";
import type { Spool } from "./spool.ts";

const MAX_BATCH_ROWS = 2 ** 13;
const MAX_BATCH_FRAME_WORDS = 2 ** 17;
/** The kernel's letters for the bits of `prev_state`. The next bit means that the task was preempted. */
const TASK_STATES = "SDTtXZPI";

/** A sink for `replay` that stores samples in batches, until their functions are known. */
export class SampleCollector {
  readonly #spool: Spool<SampleBatch>;
  readonly #needsDataAddress: boolean;
  /** By header index: the event, and one of its rows in `Profile.samples`. */
  readonly #events: { event: PerfEvent; row: number }[] = [];
  #origin: { high: number; low: number } | undefined;
  #length = 0;
  #frameLength = 0;
  readonly #time = new Float64Array(MAX_BATCH_ROWS);
  readonly #cpu = new Int32Array(MAX_BATCH_ROWS);
  readonly #weight = new Float64Array(MAX_BATCH_ROWS);
  readonly #sample = new Int32Array(MAX_BATCH_ROWS);
  readonly #frameEnds = new Int32Array(MAX_BATCH_ROWS);
  readonly #isChained = new Uint8Array(MAX_BATCH_ROWS);
  #frames = new Int32Array(MAX_BATCH_FRAME_WORDS);
  #traces: string[] = [];
  #dataAddresses: string[] = [];

  constructor(spool: Spool<SampleBatch>, needsDataAddress: boolean) {
    this.#spool = spool;
    this.#needsDataAddress = needsDataAddress;
  }

  get hasSamples(): boolean {
    return this.#origin !== undefined;
  }

  add({ cursor, event, weight, row, frames, frameCount, isChained }: ReplayedSample): void {
    const { timeHigh, timeLow } = cursor;
    this.#origin ??= { high: timeHigh, low: timeLow };
    // A member of a group is printed like the leader that sampled it.
    this.#events[event] ??= { event: (cursor.record() as SampleRecord).event, row };
    const index = this.#length++;
    this.#time[index] = (timeHigh - this.#origin.high) * 2 ** 32 + (timeLow - this.#origin.low);
    this.#cpu[index] = cursor.cpu;
    this.#weight[index] = weight;
    this.#sample[index] = row;
    this.#isChained[index] = Number(isChained);

    const start = this.#frameLength;
    const wordCount = FRAME_WORDS * frameCount;
    const batchFrames = withRoom(this.#frames, start + wordCount);
    for (let word = 0; word < wordCount; word++) batchFrames[start + word] = frames[word]!;
    this.#frames = batchFrames;
    this.#frameEnds[index] = this.#frameLength = start + wordCount;

    if (this.#needsDataAddress || this.#events[event].event.tracepoint) {
      const { fields, address } = cursor.record() as SampleRecord;
      if (fields) this.#traces[index] = formatTrace(fields);
      if (address) this.#dataAddresses[index] = address.toString(16);
    }
    if (this.#length === MAX_BATCH_ROWS || this.#frameLength >= MAX_BATCH_FRAME_WORDS) this.flush();
  }

  flush(): void {
    const length = this.#length;
    if (length === 0) return;
    this.#spool.push({
      length,
      time: this.#time.subarray(0, length),
      cpu: this.#cpu.subarray(0, length),
      weight: this.#weight.subarray(0, length),
      sample: this.#sample.subarray(0, length),
      details: {
        timeOrigin: (BigInt(this.#origin!.high) << 32n) + BigInt(this.#origin!.low),
        frameEnds: this.#frameEnds.subarray(0, length),
        frames: this.#frames.subarray(0, this.#frameLength),
        isChained: this.#isChained.subarray(0, length),
        traces: this.#traces,
        dataAddresses: this.#dataAddresses,
      },
    });
    this.#length = this.#frameLength = 0;
    this.#traces = [];
    this.#dataAddresses = [];
  }

  /** By row of `profile.events`. */
  getLayouts({ events, samples }: Profile): (EventLayout | undefined)[] {
    const layouts = events.map((): EventLayout | undefined => undefined);
    for (const { event, row } of Object.values(this.#events)) {
      const { sampleType, branchSampleType } = event.attr;
      layouts[samples.event[row]!] = {
        isTracepoint: event.tracepoint !== undefined,
        hasCallGraph: ((sampleType & SampleField.CALLCHAIN) | (branchSampleType & BranchSample.CALL_STACK)) !== 0,
        hasTime: (sampleType & SampleField.TIME) !== 0,
      };
    }
    return layouts;
  }
}

/** As `name=value` pairs. A switch reads as in perf, since off-CPU tools parse that text. */
function formatTrace(fields: Readonly<Record<string, TracepointValue>>): string {
  const pairs = Object.entries(fields).flatMap(([name, value]) => {
    if (name.startsWith("common_") || name === "__syscall_nr") return [];
    if (name === "prev_state" && "next_comm" in fields) return [`${name}=${formatTaskState(Number(value))} ==>`];
    return [`${name}=${typeof value === "object" ? `[${value.join(",")}]` : value}`];
  });
  return printable(pairs.join(" "));
}

function formatTaskState(state: number): string {
  const letters = [...TASK_STATES].filter((_, bit) => state & (1 << bit));
  return (letters.join("|") || "R") + (state >> TASK_STATES.length ? "+" : "");
}
