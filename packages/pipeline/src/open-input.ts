import { createReadStream, fstatSync, readSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { PerfloomError } from "@perfloom/bytes";
import { createFileError, openRegularFile } from "@perfloom/bytes/node";
import { isPerfData, type Recording } from "@perfloom/perf-format";
import { openPerfData } from "@perfloom/perf-format/node";
import type { ProfileInput } from "./options.ts";

const STDIN = 0;
const MAGIC_SIZE = 8;

/** A recording to replay, or the bytes of a profile. */
export type OpenedInput = { readonly recording: Recording } | { readonly bytes: Uint8Array; readonly name: string };

export function getInputPath(input: ProfileInput): string {
  if (typeof input === "string") return input;
  if (input instanceof URL && input.protocol === "file:") return fileURLToPath(input);
  throw new PerfloomError("bad-option", `the input ${String(input)} is neither a path nor a file: URL`);
}

/** Tells by content what `path` is. Whatever is no profile goes to the perf.data parser, which explains what it is. */
export async function openInput(path: string, signal?: AbortSignal): Promise<OpenedInput> {
  const name = path === "-" ? "standard input" : path;
  try {
    const stats = path === "-" ? fstatSync(STDIN) : statSync(path);
    if (stats.isFile()) return await openFile(path, name, stats.size);
    if (stats.isDirectory() || (path === "-" && process.stdin.isTTY)) return { recording: await openPerfData(path) };
    return await openStream(path === "-" ? process.stdin : createReadStream(path, { signal }), name);
  } catch (error) {
    throw createFileError(error, "read", name);
  }
}

async function openFile(path: string, name: string, size: number): Promise<OpenedInput> {
  const read = path === "-" ? readStandardInput : (length: number) => openRegularFile(path).read(0, length);
  if (!isPerfData(read(Math.min(size, MAGIC_SIZE)))) {
    const { detectProfileFormat, HEAD_SIZE, MAX_PROFILE_SIZE, createTooLargeError } = await import(
      "@perfloom/profile-io"
    );
    if (detectProfileFormat(read(Math.min(size, HEAD_SIZE)))) {
      if (size > MAX_PROFILE_SIZE) throw createTooLargeError(name);
      return { bytes: read(size), name };
    }
  }
  return { recording: await openPerfData(path) };
}

function readStandardInput(length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  return bytes.subarray(0, readSync(STDIN, bytes, 0, length, 0));
}

async function openStream(stream: NodeJS.ReadableStream & { destroy(): void }, name: string): Promise<OpenedInput> {
  const iterator = stream[Symbol.asyncIterator]() as AsyncIterator<Uint8Array>;
  const chunks: Uint8Array[] = [];
  let size = 0;
  const readUpTo = async (length: number) => {
    while (size < length) {
      const { done, value } = await iterator.next();
      if (done) break;
      chunks.push(value);
      size += value.length;
    }
    return Buffer.concat(chunks);
  };

  // A recording from a live perf may pause after its first bytes.
  if (!isPerfData(await readUpTo(MAGIC_SIZE))) {
    const { detectProfileFormat, HEAD_SIZE, MAX_PROFILE_SIZE, createTooLargeError } = await import(
      "@perfloom/profile-io"
    );
    if (detectProfileFormat(await readUpTo(HEAD_SIZE))) {
      const bytes = await readUpTo(MAX_PROFILE_SIZE + 1);
      stream.destroy();
      if (size > MAX_PROFILE_SIZE) throw createTooLargeError(name);
      return { bytes, name };
    }
  }
  const next = async () => (chunks.length > 0 ? { value: chunks.shift()! } : iterator.next());
  const rewound = { [Symbol.asyncIterator]: () => ({ next }), destroy: () => stream.destroy() };
  return { recording: await openPerfData(rewound, { name }) };
}
