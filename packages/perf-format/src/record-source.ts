// How a writer or `recordingOf` gets from a stream of records back to their header.
import type { PerfEvent, PerfRecord, RecordSource } from "@perfloom/records";
import type { Recording } from "./types.ts";
import type { WritableRecord } from "./write/types.ts";

/** Serves a stage that drops or rebuilds every record with a `source`, but keeps the `event` objects. */
const recordingsByEvent = new WeakMap<object, Recording>();

export function registerEvent(event: PerfEvent, recording: Recording): void {
  if (!recordingsByEvent.has(event)) recordingsByEvent.set(event, recording);
}

/**
 * Sets `source` on the first record of each kind in each process, and again after a new parse error. So it
 * passes a stage that selects by kind or process, yet copying every record does not copy the header as often.
 */
export class SourceTagger {
  readonly #recording: Recording;
  readonly #taggedPids = new Map<string, Set<number | undefined>>();
  #source: RecordSource | undefined;

  constructor(recording: Recording) {
    this.#recording = recording;
  }

  /** Call it before each chunk of records. */
  refresh(): void {
    const { name, header, file, damage } = this.#recording;
    if (this.#source?.damage.length === damage.length) return;
    this.#source = { name, header, file, damage };
    this.#taggedPids.clear();
  }

  tag<Tagged extends PerfRecord>(record: Tagged): Tagged {
    const pids = this.#taggedPids.get(record.kind) ?? new Set();
    if (pids.has(record.pid)) return record;
    this.#taggedPids.set(record.kind, pids.add(record.pid));
    record.source = this.#source;
    return record;
  }
}

/** The recording that `records` were read from: itself if it is open in this thread, or else its plain data. */
export function findSource(records: readonly WritableRecord[]): Recording | RecordSource | undefined {
  for (const record of records) {
    if (record instanceof Uint8Array) continue;
    const source = (typeof record.event === "object" && recordingsByEvent.get(record.event)) || record.source;
    if (source) return source;
  }
  return undefined;
}
