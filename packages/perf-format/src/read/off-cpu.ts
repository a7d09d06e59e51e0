import { RecordType } from "@perfloom/records";
import { RECORD_HEADER_SIZE, readU64 } from "../format/framing.ts";
import { type SampleLayout, WordOffsets } from "../format/sample-layout.ts";
import type { SampleParts } from "./sample-parts.ts";

/** The upper half of the times that perf gives the sums that it writes at exit, so that they sort last. */
export const PLACEHOLDER_TIME_HIGH = 0xffffffff;

// The raw data of the current layout: pid and tid, period, callchain, cgroup.
const PERIOD_OFFSET = 8;
const CHAIN_LENGTH_OFFSET = 16;
const CHAIN_OFFSET = 24;

type Offsets = { -readonly [Field in keyof WordOffsets]: number };

/**
 * Locates the fields of `perf record --off-cpu` samples. Before perf 6.16 they are ordinary samples. Since then, the
 * ordinary fields describe whichever thread ran the BPF program, and the real ones are in the raw data.
 */
export class OffCpuSamples {
  readonly #words: Offsets = new WordOffsets([], 0, 0);
  /** By tid. */
  readonly #pids = new Map<number, number>();

  /** Learns threads from COMM and FORK records. */
  follow({ view, littleEndian, start, end }: SampleParts, type: number): void {
    const tidOffset = start + RECORD_HEADER_SIZE + (type === RecordType.FORK ? 8 : 4);
    if ((type !== RecordType.FORK && type !== RecordType.COMM) || tidOffset + 4 > end) return;
    this.#pids.set(view.getInt32(tidOffset, littleEndian), view.getInt32(start + RECORD_HEADER_SIZE, littleEndian));
  }

  /** Points `sample` at its real callchain, and returns the offsets of its words; undefined if they do not fit. */
  locate(sample: SampleParts, layout: SampleLayout, hasRaw: boolean): WordOffsets | undefined {
    const { view, littleEndian, start, rawOffset, rawSize } = sample;
    const words = Object.assign(this.#words, layout.sample);
    const timeHighOffset = start + words.time + (littleEndian ? 4 : 0);
    if (words.time >= 0 && view.getUint32(timeHighOffset, littleEndian) === PLACEHOLDER_TIME_HIGH) words.time = -1;
    if (!hasRaw) return words;

    if (rawSize < CHAIN_OFFSET) return undefined;
    const chainLength = readU64(view, rawOffset + CHAIN_LENGTH_OFFSET, littleEndian);
    if (CHAIN_OFFSET + 8 * chainLength > rawSize) return undefined;
    sample.callchainAt = rawOffset + CHAIN_OFFSET;
    sample.callchainLength = chainLength;
    const base = rawOffset - start;
    // The chain starts with the marker of user space.
    words.ip = chainLength > 1 ? base + CHAIN_OFFSET + 8 : -1;
    words.period = base + PERIOD_OFFSET;
    // Some versions swap the ids in the samples of long waits. A thread's process is never one of its threads.
    const [first, second] = [view.getInt32(rawOffset, littleEndian), view.getInt32(rawOffset + 4, littleEndian)];
    const isSwapped = this.#pids.get(first) === second;
    words.pid = isSwapped ? base + 4 : base;
    words.tid = isSwapped ? base : base + 4;
    return words;
  }
}
