import { endianness } from "node:os";
import { getRecordLength } from "@perfloom/perf-format";
import { RecordType } from "@perfloom/records";

const STREAM_HEADER_SIZE = 16;
const RECORD_HEADER_SIZE = 8;
const { SAMPLE, LOST, LOST_SAMPLES, THROTTLE, UNTHROTTLE, SWITCH, SWITCH_CPU_WIDE, FINISHED_ROUND } = RecordType;
/** What concerns one interval only. */
const TRANSIENT_TYPES = new Set<number>([SAMPLE, LOST, LOST_SAMPLES, THROTTLE, UNTHROTTLE, SWITCH, SWITCH_CPU_WIDE]);

/**
 * Cuts perf's pipe-mode stream into recordings that stand alone. Each has the samples since the last, and all the
 * records so far that describe events, processes and mappings.
 */
export class SampleWindow {
  readonly #context: Uint8Array[] = [];
  #transient: Uint8Array[] = [];
  /** The start of a record that has not fully arrived. */
  #partial: Buffer = Buffer.alloc(0);

  append(chunk: Uint8Array): void {
    const bytes = Buffer.concat([this.#partial, chunk]);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const littleEndian = endianness() === "LE";
    let offset = 0;
    while (offset + RECORD_HEADER_SIZE <= bytes.length) {
      const isHeader = this.#context.length === 0;
      const length = isHeader ? STREAM_HEADER_SIZE : getRecordLength(view, offset, littleEndian);
      if (length < 0 || offset + length > bytes.length) break;
      const type = isHeader ? 0 : view.getUint32(offset, littleEndian);
      const record = bytes.subarray(offset, offset + length);
      if (TRANSIENT_TYPES.has(type)) this.#transient.push(record);
      // A copy, so that it does not keep the whole chunk. Without rounds, a reader sorts all records by time.
      else if (type !== FINISHED_ROUND) this.#context.push(Uint8Array.from(record));
      offset += length;
    }
    this.#partial = bytes.subarray(offset);
  }

  /** Starts the next window. Undefined until perf has described its events. */
  takeRecording(): Uint8Array | undefined {
    if (this.#context.length < 2) return undefined;
    const recording = Buffer.concat([...this.#context, ...this.#transient]);
    this.#transient = [];
    return recording;
  }
}
