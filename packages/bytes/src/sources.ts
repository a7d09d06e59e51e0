import { PerfloomError } from "./errors.ts";

/** Bytes that are read once, a chunk at a time, such as a recording. */
export interface ByteSource {
  /** What to call it in messages. */
  readonly name: string;
  readonly byteLength: number;
  /** Fills `target` from `position` on, and returns the count, which is less only at the end. */
  readInto(target: Uint8Array, position: number): Promise<number>;
}

/** Bytes that are consulted here and there without waiting, such as a binary or one of its sections. */
export interface ByteStore {
  readonly byteLength: number;
  /**
   * Returns exactly `length` bytes, which the caller must not change, or throws `out-of-bounds`.
   * A store that has to copy them may fill and return `target`, which has that length, in place of a new array.
   */
  read(position: number, length: number, target?: Uint8Array): Uint8Array;
}

/** A source over bytes in memory, or over a `Blob` or `File`. */
export function byteSource(data: Uint8Array | Blob, name = data instanceof File ? data.name : "the input"): ByteSource {
  return {
    name,
    byteLength: data instanceof Uint8Array ? data.length : data.size,
    async readInto(target, position) {
      const end = position + target.length;
      const bytes =
        data instanceof Uint8Array
          ? data.subarray(position, end)
          : new Uint8Array(await data.slice(position, end).arrayBuffer());
      target.set(bytes);
      return bytes.length;
    },
  };
}

/** A store that checks its bounds and leaves the reading to `read`. */
export function boundedStore(byteLength: number, read: ByteStore["read"]): ByteStore {
  return {
    byteLength,
    read(position, length, target) {
      checkRange(byteLength, position, length);
      return read(position, length, target);
    },
  };
}

export function byteStore(bytes: Uint8Array): ByteStore {
  return boundedStore(bytes.length, (position, length) => bytes.subarray(position, position + length));
}

/** A part of `store`, with positions that count from `start`. Nothing is read yet. */
export function subStore(store: ByteStore, start: number, byteLength: number): ByteStore {
  checkRange(store.byteLength, start, byteLength);
  return boundedStore(byteLength, (position, length, target) => store.read(start + position, length, target));
}

export function readAll(store: ByteStore): Uint8Array {
  return store.read(0, store.byteLength);
}

function checkRange(byteLength: number, position: number, length: number): void {
  if (position >= 0 && length >= 0 && position + length <= byteLength) return;
  throw new PerfloomError("out-of-bounds", `${length} bytes are needed at byte ${position}, but it has ${byteLength}`);
}
