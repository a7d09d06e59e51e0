import { createReadStream, existsSync, fstatSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type ByteSource, PerfloomError } from "@perfloom/bytes";
import { createFileError, getAbsolutePath, openRegularFile } from "@perfloom/bytes/node";
import { Opener } from "../open.ts";
import type { Recording } from "../types.ts";
import { toPath } from "./path.ts";
import { createDescriptorSource, node, withYielding } from "./platform.ts";

const STDIN = 0;
const STDIN_NAME = "standard input";
/** In a `--threads` or `--kcore` directory, the file with the header. */
const HEADER_FILE = "data";

/**
 * Opens a recording: a file, a `--threads` directory, a FIFO, standard input for `-`, or a stream, which messages
 * call `name`. Any but a directory may be gzipped.
 */
export async function openPerfData(
  input: string | URL | AsyncIterable<Uint8Array> = "perf.data",
  { name = "the input" }: { name?: string } = {},
): Promise<Recording> {
  if (typeof input === "object" && Symbol.asyncIterator in input) return openStream(input, name);
  const path = toPath(input);
  if (path === "-") return openStandardInput();
  const stats = withReadError(path, () => statSync(path));
  if (stats.isFile()) return openFile(path, path);
  if (!stats.isDirectory()) return openStream(createReadStream(path), path);
  if (existsSync(join(path, HEADER_FILE))) return openFile(join(path, HEADER_FILE), path);
  throw new PerfloomError(
    "not-perf-data",
    `${path} is a directory, but not one from \`perf record --threads\`; name the recording in it`,
  );
}

function openFile(path: string, name: string): Promise<Recording> {
  const source = openRegularFile(path);
  const file = { path: getAbsolutePath(name), mtimeMs: source.stats.mtimeMs, uid: source.stats.uid };
  const threadFiles = () => (basename(path) === HEADER_FILE ? openThreadFiles(dirname(path)) : []);
  return new Opener({ name, platform: node, file, threadFiles }).open(withYielding(source));
}

function openThreadFiles(directory: string): ByteSource[] {
  return withReadError(directory, () => readdirSync(directory))
    .filter((name) => /^data\.\d+$/.test(name))
    .sort((a, b) => a.length - b.length || (a < b ? -1 : 1))
    .map((name) => withYielding(openRegularFile(join(directory, name))));
}

function openStandardInput(): Promise<Recording> {
  const stats = withReadError(STDIN_NAME, () => fstatSync(STDIN));
  if (stats.isFile()) {
    const file = { path: findStandardInputPath(stats), mtimeMs: stats.mtimeMs, uid: stats.uid };
    return new Opener({ name: STDIN_NAME, platform: node, file }).open(
      withYielding(createDescriptorSource(STDIN, STDIN_NAME, stats.size)),
    );
  }
  if (process.stdin.isTTY) {
    throw new PerfloomError(
      "no-input",
      `${STDIN_NAME} is a terminal; pipe \`perf record -o -\` into it, or name a file`,
    );
  }
  return openStream(process.stdin, STDIN_NAME);
}

function findStandardInputPath({ dev, ino }: Stats): string | undefined {
  try {
    const path = realpathSync("/dev/stdin");
    const stats = statSync(path);
    return stats.dev === dev && stats.ino === ino && !path.startsWith("/dev/fd/") ? path : undefined;
  } catch {
    // The file has been deleted, or lies where this user may not look.
    return undefined;
  }
}

function openStream(stream: AsyncIterable<Uint8Array>, name: string): Promise<Recording> {
  const pieces = stream[Symbol.asyncIterator]();
  const iterator: AsyncIterator<Uint8Array> = {
    next: () => pieces.next().catch((error) => Promise.reject(createFileError(error, "read", name))),
    async return() {
      // Unlike the stream's own iterator, this does not wait for a read that may never end.
      if ("destroy" in stream && typeof stream.destroy === "function") stream.destroy();
      else pieces.return?.().catch(() => {});
      return { done: true, value: undefined };
    },
  };
  return new Opener({ name, platform: node }).open({ [Symbol.asyncIterator]: () => iterator });
}

function withReadError<Result>(path: string, call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    throw createFileError(error, "read", path);
  }
}
