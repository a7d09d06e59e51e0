import { TripleIndex, withRoom } from "@perfloom/bytes";
import {
  type Binary,
  type Diagnostics,
  type LocationTable,
  NONE,
  type Profile,
  type ProfileEvent,
  type ProfileRecording,
  type Thread,
} from "@perfloom/records";
import { StackTree } from "./stack-tree.ts";
import { SumTable } from "./sum-table.ts";
import { numbered, SymbolTables } from "./symbol-tables.ts";
import { createTable } from "./tables/declaration.ts";
import { getThreadKey } from "./threads.ts";

export const EMPTY_DIAGNOSTICS: Diagnostics = {
  parseErrors: [],
  lostSamples: 0,
  throttledSamples: 0,
  multiplexedSamples: 0,
  minRunningFraction: 1,
  stackEnds: {},
  chainedSamples: 0,
  stackDumpSize: 0,
  frequency: 0,
  droppedBranches: {},
  binaries: [],
};

/** Builds a `Profile`. The methods named for a table return a row of it, the same for the same arguments. */
export class ProfileBuilder {
  /** What is known about the input. */
  recording: ProfileRecording = { labels: {} };
  readonly symbols = new SymbolTables();
  readonly events: ProfileEvent[] = [];
  /** Push a binary to give it a row: only the caller can tell whether two are the same. */
  readonly binaries: Binary[] = [];
  readonly #threads: Thread[] = [];
  readonly #threadRows = new Map<string, number>();
  /** A binary or the complement of a row of `#readings`, and the two halves of the offset. */
  readonly #locations = new TripleIndex();
  /** Binary and frame: see `locationWithFrame`. */
  readonly #readings = new TripleIndex();
  #binaryOf = new Int32Array(16);
  #addresses = new Float64Array(16);
  #frames = new Int32Array(16);
  readonly #stacks = new StackTree();
  readonly #samples = new SumTable(2);
  readonly #branches = new SumTable(4);
  readonly #ranges = new SumTable(3);

  thread(thread: Thread): number {
    const row = numbered(this.#threadRows, getThreadKey(thread));
    this.#threads[row] ??= thread;
    return row;
  }

  /** A location is its binary and offset. It keeps the address and frame that it was first given. */
  location(binary: number, offset: number, address = offset, frame = NONE): number {
    return this.#locationIn(binary, binary, offset, address, frame);
  }

  /** Like `location`, but a row for each frame: for sources that may name one offset in different ways. */
  locationWithFrame(binary: number, offset: number, address: number, frame: number): number {
    return this.#locationIn(~this.#readings.intern(binary, frame, 0), binary, offset, address, frame);
  }

  #locationIn(space: number, binary: number, offset: number, address: number, frame: number): number {
    const known = this.#locations.size;
    const row = this.#locations.intern(space, Math.floor(offset / 2 ** 32) | 0, offset | 0);
    if (row === known) {
      this.#binaryOf = withRoom(this.#binaryOf, row + 1);
      this.#addresses = withRoom(this.#addresses, row + 1);
      this.#frames = withRoom(this.#frames, row + 1);
      this.#binaryOf[row] = binary;
      this.#addresses[row] = address;
      this.#frames[row] = frame;
    }
    return row;
  }

  /** `parent` is `NONE` for the outermost frame. */
  stack(parent: number, location: number): number {
    return this.#stacks.intern(parent, location);
  }

  /** Returns their row of `samples`. */
  addSamples(event: number, thread: number, stack: number, count: number, period: number): number {
    const row = this.#samples.row(event, thread, stack);
    this.#samples.add(row, 0, count);
    this.#samples.add(row, 1, period);
    return row;
  }

  /** `kind` is a `BranchKind`, unknown unless given. A branch keeps the first that is known. */
  addBranches(from: number, to: number, count: number, mispredicted: number, predicted: number, kind = 0): void {
    const row = this.#branches.row(from, to, 0);
    if (this.#branches.sum(row, 3) === 0) this.#branches.add(row, 3, kind);
    this.#branches.add(row, 0, count);
    this.#branches.add(row, 1, mispredicted);
    this.#branches.add(row, 2, predicted);
  }

  addRanges(first: number, last: number, count: number, cycles: number, timedCount: number): void {
    const row = this.#ranges.row(first, last, 0);
    this.#ranges.add(row, 0, count);
    this.#ranges.add(row, 1, cycles);
    this.#ranges.add(row, 2, timedCount);
  }

  finish(diagnostics: Partial<Diagnostics> = {}): Profile {
    const samples = this.#samples;
    const branches = this.#branches;
    const ranges = this.#ranges;
    return {
      recordings: [this.recording],
      events: [...this.events],
      threads: [...this.#threads],
      binaries: [...this.binaries],
      ...this.symbols.finish(),
      locations: this.#locationTable(),
      stacks: this.#stacks.table(),
      samples: {
        length: samples.length,
        event: samples.keys.column(0),
        thread: samples.keys.column(1),
        stack: samples.keys.column(2),
        count: samples.column(0),
        period: samples.column(1),
      },
      branches: {
        length: branches.length,
        from: branches.keys.column(0),
        to: branches.keys.column(1),
        kind: new Int32Array(branches.column(3)),
        count: branches.column(0),
        mispredicted: branches.column(1),
        predicted: branches.column(2),
      },
      ranges: {
        length: ranges.length,
        first: ranges.keys.column(0),
        last: ranges.keys.column(1),
        count: ranges.column(0),
        cycles: ranges.column(1),
        timedCount: ranges.column(2),
      },
      diagnostics: { ...EMPTY_DIAGNOSTICS, ...diagnostics },
    };
  }

  #locationTable(): LocationTable {
    const index = this.#locations;
    const length = index.size;
    const offset = new Float64Array(length);
    for (let row = 0; row < length; row++) offset[row] = index.key(row, 1) * 2 ** 32 + (index.key(row, 2) >>> 0);
    return createTable("locations", length, {
      binary: this.#binaryOf.slice(0, length),
      offset,
      address: this.#addresses.slice(0, length),
      frame: this.#frames.slice(0, length),
    });
  }
}
