import { closeSync, constants, fstatSync, openSync, readSync, type Stats, statSync } from "node:fs";
import { PerfloomError } from "../errors.ts";
import { type ByteSource, type ByteStore, boundedStore } from "../sources.ts";
import { createFileError } from "./errors.ts";

/** A regular file. It holds a descriptor until the next turn of the event loop at most, so there is nothing to close. */
export interface RegularFile extends ByteSource, ByteStore {
  readonly stats: Stats;
}

/** Max bytes per `read` system call. */
const MAX_READ = 2 ** 30;
const MAX_OPEN_COUNT = 8;

/** The files that were read in this turn of the event loop, the oldest first. Opening costs more than a small read. */
const descriptors = new Map<Stats, number>();

/**
 * Opens a file for reading. Recordings name the paths that end up here, so anything but a regular
 * file is rejected unopened: a FIFO would block, and a device may act on being opened.
 */
export function openRegularFile(path: string): RegularFile {
  if (path.includes("\0")) throw new PerfloomError("ENOENT", `cannot read ${path}: the name holds a NUL byte`);
  let stats: Stats;
  try {
    stats = statSync(path);
  } catch (error) {
    throw createFileError(error, "read", path);
  }
  if (!stats.isFile()) throw new PerfloomError("not-a-file", `cannot read ${path}: it is not a regular file`);

  const store = boundedStore(stats.size, (position, length, target) => {
    if (length >= 2 ** 32) throw new PerfloomError("too-large", `cannot read ${path}: a part of it exceeds 4 GiB`);
    // Unlike a new Uint8Array, this is not filled with zeros first.
    const bytes = target ?? new Uint8Array(Buffer.allocUnsafeSlow(length).buffer);
    if (readRange(path, stats, bytes, position) < length) throw createChangedError(path);
    return bytes;
  });
  return {
    ...store,
    name: path,
    stats,
    readInto: async (target, position) => readRange(path, stats, target, position),
  };
}

function readRange(path: string, opened: Stats, target: Uint8Array, position: number): number {
  try {
    const descriptor = descriptors.get(opened) ?? openDescriptor(path, opened);
    let filled = 0;
    while (filled < target.length && position + filled <= Number.MAX_SAFE_INTEGER) {
      const count = readSync(descriptor, target, filled, Math.min(target.length - filled, MAX_READ), position + filled);
      if (count === 0) break;
      filled += count;
    }
    return filled;
  } catch (error) {
    throw createFileError(error, "read", path);
  }
}

function openDescriptor(path: string, opened: Stats): number {
  if (descriptors.size === MAX_OPEN_COUNT) closeDescriptor(descriptors.keys().next().value!);
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const { dev, ino, birthtimeMs } = fstatSync(descriptor);
  // A new file often gets the inode of the one it replaces. Without birth times, Node gives the change time.
  const isRecreated = birthtimeMs !== opened.birthtimeMs && opened.birthtimeMs !== opened.ctimeMs;
  if (dev !== opened.dev || ino !== opened.ino || isRecreated) {
    closeSync(descriptor);
    throw createChangedError(path);
  }
  if (descriptors.size === 0) setImmediate(() => descriptors.keys().forEach(closeDescriptor));
  descriptors.set(opened, descriptor);
  return descriptor;
}

function closeDescriptor(opened: Stats): void {
  closeSync(descriptors.get(opened)!);
  descriptors.delete(opened);
}

function createChangedError(path: string): PerfloomError {
  return new PerfloomError("file-changed", `${path} changed while it was being read; try again`);
}
