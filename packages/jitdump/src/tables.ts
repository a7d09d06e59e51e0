import { type Address, ByteWriter, decodePaddedText, decodeText, withRoom } from "@perfloom/bytes";

const NAME_BLOCK_BITS = 6;

/** Where each load's parts lie in the file, in file order. */
export class LoadTable {
  length = 0;
  recordOffset: Float64Array;
  codeOffset: Float64Array;
  size: Uint32Array;
  /** Its first row in the `PlacementTable`. */
  placement: Uint32Array;
  /** Or `NONE`. */
  debugOffset: Float64Array;
  unwindingOffset: Float64Array;
  /** Names are read in any order, and are a small part of a dump. */
  readonly #names: ByteWriter;
  #nameEnds: Uint32Array;
  /** By block. No load is added after the first name is read. */
  readonly #decodedNames: (string[] | undefined)[] = [];

  constructor(capacity: number) {
    this.recordOffset = new Float64Array(capacity);
    this.codeOffset = new Float64Array(capacity);
    this.size = new Uint32Array(capacity);
    this.placement = new Uint32Array(capacity);
    this.debugOffset = new Float64Array(capacity);
    this.unwindingOffset = new Float64Array(capacity);
    this.#names = new ByteWriter(true, 32 * capacity);
    this.#nameEnds = new Uint32Array(capacity);
  }

  /** Returns the new row, whose columns the caller fills. */
  add(name: Uint8Array): number {
    const row = this.length++;
    if (row === this.size.length) {
      this.recordOffset = withRoom(this.recordOffset, this.length);
      this.codeOffset = withRoom(this.codeOffset, this.length);
      this.size = withRoom(this.size, this.length);
      this.placement = withRoom(this.placement, this.length);
      this.debugOffset = withRoom(this.debugOffset, this.length);
      this.unwindingOffset = withRoom(this.unwindingOffset, this.length);
      this.#nameEnds = withRoom(this.#nameEnds, this.length);
    }
    this.#nameEnds[row] = this.#names.bytes(name).length;
    return row;
  }

  removeLast(): void {
    this.length--;
    this.#names.length = this.#nameEnds[this.length - 1] ?? 0;
  }

  name(load: number): string {
    const block = load >>> NAME_BLOCK_BITS;
    const first = block << NAME_BLOCK_BITS;
    this.#decodedNames[block] ??= this.#decodeNames(first);
    return this.#decodedNames[block][load - first]!;
  }

  /** One call of the decoder costs as much as slicing ten names. */
  #decodeNames(first: number): string[] {
    const ends = this.#nameEnds.subarray(first, Math.min(first + 2 ** NAME_BLOCK_BITS, this.length));
    const base = this.#nameEnds[first - 1] ?? 0;
    const bytes = this.#names.written().subarray(base, ends.at(-1));
    const text = decodeText(bytes);
    const names = [];
    for (let index = 0, start = 0; index < ends.length; index++) {
      const end = ends[index]! - base;
      const terminator = text.indexOf("\0", start);
      // Indices are byte offsets only if no character took several bytes.
      const isSliceable = text.length === bytes.length && terminator >= 0 && terminator < end;
      names.push(isSliceable ? text.slice(start, terminator) : decodePaddedText(bytes.subarray(start, end)));
      start = end;
    }
    return names;
  }
}

/** Each assignment of code to an address, by a load or a move, in file order. */
export class PlacementTable {
  length = 0;
  load: Int32Array;
  address: Float64Array;
  time: Float64Array;
  pid: Uint32Array;
  /** The number by which a move names the code. */
  codeIndex: Float64Array;
  /** When code was moved away, by the row that put it there. */
  readonly vacatedAt = new Map<number, number>();

  constructor(capacity: number) {
    this.load = new Int32Array(capacity);
    this.address = new Float64Array(capacity);
    this.time = new Float64Array(capacity);
    this.pid = new Uint32Array(capacity);
    this.codeIndex = new Float64Array(capacity);
  }

  add(load: number, address: Address, time: number, pid: number, codeIndex: number): void {
    const row = this.length++;
    if (row === this.load.length) {
      this.load = withRoom(this.load, this.length);
      this.address = withRoom(this.address, this.length);
      this.time = withRoom(this.time, this.length);
      this.pid = withRoom(this.pid, this.length);
      this.codeIndex = withRoom(this.codeIndex, this.length);
    }
    this.load[row] = load;
    this.address[row] = address;
    this.time[row] = time;
    this.pid[row] = pid;
    this.codeIndex[row] = codeIndex;
  }

  /** The rows of each process. */
  byPid(): Map<number, Int32Array> {
    const { pid, length } = this;
    const counts = new Map<number, number>();
    // Nearly always there is one run.
    const runs: [start: number, end: number][] = [];
    for (let start = 0, end = 1; start < length; start = end++) {
      while (end < length && pid[end] === pid[start]) end++;
      runs.push([start, end]);
      counts.set(pid[start]!, (counts.get(pid[start]!) ?? 0) + end - start);
    }
    const groups = new Map([...counts].map(([owner, count]) => [owner, new Int32Array(count)]));
    for (const [start, end] of runs.reverse()) {
      const rows = groups.get(pid[start]!)!;
      const at = counts.get(pid[start]!)! - (end - start);
      counts.set(pid[start]!, at);
      for (let row = start; row < end; row++) rows[at + row - start] = row;
    }
    return groups;
  }
}
