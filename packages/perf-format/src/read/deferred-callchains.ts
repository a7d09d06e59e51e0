import { ByteWriter } from "@perfloom/bytes";
import { CallchainContext } from "@perfloom/records";
import { MAX_RECORD_SIZE, RECORD_HEADER_SIZE, readU64, SIZE_OFFSET } from "../format/framing.ts";
import { NO_BYTES } from "./chunks.ts";
import type { SampleParts } from "./sample-parts.ts";

/** Above this, the samples that have waited longest are emitted without their user frames. */
const MAX_WAITING_BYTES = 64 * 2 ** 20;
const SAMPLE_OVERHEAD = 300;
/** The marker and the cookie. */
const PLACEHOLDER_SIZE = 16;

export interface HeldSample {
  bytes: Uint8Array;
  event: number;
  callchainOffset: number;
  callchainLength: number;
  /** The deltas of its counters, which have to be computed in the order of the samples. */
  deltas: { events: Int32Array; periods: Float64Array } | undefined;
}

export function endsInCookie({ view, littleEndian, callchainAt, callchainLength }: SampleParts): boolean {
  return (
    callchainLength >= 2 &&
    isMarker(view, callchainAt + 8 * callchainLength - PLACEHOLDER_SIZE, littleEndian, CallchainContext.USER_DEFERRED)
  );
}

function isMarker(view: DataView, offset: number, littleEndian: boolean, marker: number): boolean {
  const first = view.getInt32(offset, littleEndian);
  const second = view.getInt32(offset + 4, littleEndian);
  return littleEndian ? first === marker && second === -1 : first === -1 && second === marker;
}

/**
 * A sample taken in the kernel may leave its user frames to a record that is written when the
 * thread returns to user space. Such samples wait here, and are rewritten with the whole chain.
 */
export class DeferredCallchains {
  /** Samples to give out, the next one last. */
  ready: HeldSample[] = [];
  readonly #littleEndian: boolean;
  /** By thread and cookie, the oldest first. */
  readonly #waiting = new Map<string, HeldSample[]>();
  #waitingBytes = 0;

  constructor(littleEndian: boolean) {
    this.#littleEndian = littleEndian;
  }

  hold(sample: SampleParts & { event: number; tid: number }, deltas: HeldSample["deltas"]): void {
    const { start, end, callchainAt, callchainLength, event } = sample;
    const key = this.#key(sample, callchainAt + 8 * callchainLength - 8);
    const held = {
      bytes: sample.bytes.slice(start, end),
      event,
      callchainOffset: callchainAt - start,
      callchainLength,
      deltas,
    };
    const others = this.#waiting.get(key);
    if (others) others.push(held);
    else this.#waiting.set(key, [held]);
    this.#waitingBytes += held.bytes.length + SAMPLE_OVERHEAD;
    if (this.#waitingBytes > MAX_WAITING_BYTES) this.flushPending(MAX_WAITING_BYTES / 2);
  }

  /** Completes the samples that wait for this CALLCHAIN_DEFERRED record. Returns false if it is malformed. */
  resolve(record: SampleParts & { tid: number }): boolean {
    const { view, littleEndian, start, end } = record;
    const cookieOffset = start + RECORD_HEADER_SIZE;
    let framesOffset = cookieOffset + 16;
    const framesEnd =
      framesOffset > end ? Number.POSITIVE_INFINITY : framesOffset + 8 * readU64(view, cookieOffset + 8, littleEndian);
    if (framesEnd > end) return false;
    if (framesOffset < framesEnd && isMarker(view, framesOffset, littleEndian, CallchainContext.USER))
      framesOffset += 8;
    this.ready = this.#complete(
      this.#key(record, cookieOffset),
      record.bytes.subarray(framesOffset, framesEnd),
    ).reverse();
    return true;
  }

  /** Readies the oldest samples with their kernel frames alone, until only `keptBytes` wait. */
  flushPending(keptBytes = 0): void {
    const given: HeldSample[][] = [];
    for (const key of this.#waiting.keys()) {
      if (this.#waitingBytes <= keptBytes) break;
      given.push(this.#complete(key, NO_BYTES));
    }
    this.ready = given.flat().reverse().concat(this.ready);
  }

  #key({ view, tid }: SampleParts & { tid: number }, cookieOffset: number): string {
    return `${tid} ${view.getBigUint64(cookieOffset)}`;
  }

  #complete(key: string, frames: Uint8Array): HeldSample[] {
    const samples = this.#waiting.get(key) ?? [];
    this.#waiting.delete(key);
    for (const sample of samples) this.#waitingBytes -= sample.bytes.length + SAMPLE_OVERHEAD;
    return samples.map((sample) => ({ ...sample, bytes: this.#withFrames(sample, frames) }));
  }

  #withFrames({ bytes, callchainOffset, callchainLength }: HeldSample, frames: Uint8Array): Uint8Array {
    const chainEnd = callchainOffset + 8 * callchainLength;
    const writer = new ByteWriter(this.#littleEndian, bytes.length + frames.length);
    writer.bytes(bytes.subarray(0, chainEnd - PLACEHOLDER_SIZE));
    if (frames.length > 0) writer.u64(CallchainContext.USER).bytes(frames);
    writer.setU64(callchainOffset - 8, (writer.length - callchainOffset) / 8).bytes(bytes.subarray(chainEnd));
    return writer.setU16(SIZE_OFFSET, Math.min(writer.length, MAX_RECORD_SIZE)).written();
  }
}
