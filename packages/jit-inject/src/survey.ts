import { addressFromHalves, readAddress } from "@perfloom/bytes";
import { type ClockedDump, CodeSpace, isJitMarker, type JitDump, matchClock } from "@perfloom/jitdump";
import type { RecordCursor, Recording } from "@perfloom/perf-format";
import {
  type Binary,
  BRANCH_ENTRY_SIZE,
  type Mmap2Record,
  type MmapRecord,
  type PerfRecord,
  RecordType,
} from "@perfloom/records";
import { type JitMarker, jitMarkerOf, ProcessTracker } from "@perfloom/replay";

/** The part of `Binaries` from `@perfloom/binaries` that finds dumps. */
export interface DumpFinder {
  jitDump(marker: Binary): Promise<JitDump | { readonly detail: string }>;
}

export interface SampledDump extends ClockedDump {
  readonly marker: JitMarker["binary"];
  /** Those that some sample's stack passes through. */
  readonly loads: Set<number>;
}

/** The generated code of one address space. */
interface JitState {
  readonly code: CodeSpace<SampledDump>;
  /** No other space has had it, and it changes whenever an address may mean other code. */
  version: number;
}

const { SAMPLE, MMAP, MMAP2, COMM, FORK, EXIT } = RecordType;
const PROCESS_RECORDS = new Set<number>([MMAP, MMAP2, COMM, FORK, EXIT]);
const WORD_SIZE = 8;
const SEEN_BITS = 16;

/**
 * Finds the generated code that perf may come to look up for a recording's samples.
 *
 * perf unwinds stack dumps in its own way, so every word of one counts as a possible return
 * address. An image too many does no harm.
 */
export class Survey {
  readonly dumps: SampledDump[] = [];
  /** The processes that have, or have inherited, one of those dumps. */
  readonly pids = new Set<number>();
  readonly problems: string[] = [];
  markerCount = 0;

  readonly #recording: Recording;
  readonly #finder: DumpFinder;
  readonly #processes = new ProcessTracker<JitState | undefined>({
    create: () => undefined,
    fork: (parent, time, childPid) => parent && this.#createState(childPid, parent.code.fork(time, childPid)),
  });
  #lastVersion = 0;
  // A direct-mapped cache of the addresses that are done with.
  readonly #seenAddresses = new Float64Array(1 << SEEN_BITS);
  readonly #seenVersions = new Int32Array(1 << SEEN_BITS);

  constructor(recording: Recording, finder: DumpFinder) {
    this.#recording = recording;
    this.#finder = finder;
  }

  async run(): Promise<this> {
    for await (const cursor of this.#recording.cursors()) {
      for (let record = this.#nextChange(cursor); record; record = this.#nextChange(cursor)) await this.#apply(record);
    }
    return this;
  }

  /** Takes samples up to the next record that may change a process. */
  #nextChange(cursor: RecordCursor): PerfRecord | undefined {
    while (cursor.next()) {
      if (cursor.type === SAMPLE) {
        const state = this.#processes.getTask(cursor.pid, cursor.tid).process.space;
        if (state) this.#addSample(cursor, state);
      } else if (PROCESS_RECORDS.has(cursor.type)) return cursor.record();
    }
    return undefined;
  }

  async #apply(record: PerfRecord): Promise<void> {
    if (record.kind !== "mmap" && record.kind !== "mmap2") this.#processes.apply(record);
    else if (!record.data && isJitMarker(record.path)) await this.#addDump(record);
  }

  async #addDump(record: MmapRecord | Mmap2Record): Promise<void> {
    this.markerCount++;
    const { binary: marker, clock: recordingClock } = jitMarkerOf(record, this.#recording);
    const report = (detail: string) => void this.problems.push(`${marker.path}: ${detail}`);
    const dump = await this.#finder.jitDump(marker);
    if ("detail" in dump) return report(dump.detail);
    const process = this.#processes.getProcess(record.pid);
    if (process.space?.code.has(dump)) return;

    const { clock, mismatch } = matchClock(dump, recordingClock, marker.mappedAt);
    if (mismatch) report(mismatch.detail);
    if (mismatch?.problem === "jit-no-dump") return;
    this.problems.push(...dump.damage);
    const sampled = { marker, dump, clock, loads: new Set<number>() };
    this.dumps.push(sampled);
    process.space ??= this.#createState(record.pid, new CodeSpace());
    process.space.code.add(sampled);
  }

  #createState(pid: number, code: CodeSpace<SampledDump>): JitState {
    this.pids.add(pid);
    return { code, version: ++this.#lastVersion };
  }

  #addSample(cursor: RecordCursor, state: JitState): void {
    if (state.code.advanceTo(cursor.time)) state.version = ++this.#lastVersion;
    this.#mark(state, addressFromHalves(cursor.ipHigh, cursor.ipLow));
    this.#markWords(cursor, state, cursor.callchainAt, cursor.callchainLength, WORD_SIZE);
    this.#markWords(cursor, state, cursor.registersAt, cursor.registerCount, WORD_SIZE);
    this.#markWords(cursor, state, cursor.stackAt, Math.floor(cursor.stackSize / WORD_SIZE), WORD_SIZE);
    this.#markWords(cursor, state, cursor.branchesAt, cursor.branchCount, BRANCH_ENTRY_SIZE);
    this.#markWords(cursor, state, cursor.branchesAt + WORD_SIZE, cursor.branchCount, BRANCH_ENTRY_SIZE);
  }

  #markWords({ view, littleEndian }: RecordCursor, state: JitState, start: number, count: number, step: number): void {
    const addresses = this.#seenAddresses;
    const versions = this.#seenVersions;
    const { version } = state;
    for (let offset = start, end = start + count * step; offset < end; offset += step) {
      const address = readAddress(view, offset, littleEndian);
      const slot = Math.imul((address | 0) + version, 0x9e3779b1) >>> (32 - SEEN_BITS);
      if (addresses[slot] === address && versions[slot] === version) continue;
      addresses[slot] = address;
      versions[slot] = version;
      this.#mark(state, addresses[slot]!);
    }
  }

  #mark({ code }: JitState, address: number): void {
    const found = code.codeAt(address);
    found?.source.loads.add(found.load);
    // A call may be its function's last instruction, and some readers look a return address up one byte earlier.
    const before = !found || found.start === address ? code.codeAt(address - 1) : undefined;
    before?.source.loads.add(before.load);
  }
}
