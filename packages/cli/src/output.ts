import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { isatty } from "node:tty";
import { printable } from "@perfloom/bytes";
import { enableSignalCleanup, resolveOutputTarget, writeAtomically } from "@perfloom/bytes/node";
import { serializeJson } from "./json.ts";

export { checkOutput } from "./check-output.ts";
export { escapeJson } from "./json.ts";

type Chunk = string | Uint8Array;
export type Content = Chunk | Iterable<Chunk> | AsyncIterable<Chunk>;

/** Writes a result to standard output, with backpressure. */
export function print(content: Content): Promise<void> {
  return writeToStream(process.stdout, content);
}

/** Prints indented JSON of any size. 64-bit values become strings, and terminal control characters are escaped. */
export function printJson(value: unknown): Promise<void> {
  return print(serializeJson(value));
}

/** Logs a line on standard error. */
export function logLine(line = ""): void {
  process.stderr.write(`${printable(line)}\n`);
}

/** Writes a result to `path` atomically. `-` is standard output. */
export function writeOutput(path: string, content: Content): Promise<void> {
  if (path === "-") return print(content);
  const target = resolveOutputTarget(path);
  // A standard stream may be a socket, which cannot be opened again by its path.
  if (target.kind === "descriptor" && target.descriptor === 1) return print(content);
  if (target.kind === "descriptor" && target.descriptor === 2) return writeToStream(process.stderr, content);
  enableSignalCleanup();
  return writeAtomically(path, (file) => writeFile(file, content));
}

export function isTerminalOutput(path: string): boolean {
  if (path === "-") return isatty(1);
  const target = resolveOutputTarget(path);
  return target.kind === "descriptor" && target.descriptor !== undefined && isatty(target.descriptor);
}

async function writeToStream(stream: NodeJS.WriteStream, content: Content): Promise<void> {
  for await (const chunk of typeof content === "string" || content instanceof Uint8Array ? [content] : content) {
    // The stream's error listener ends the process: see failure.ts.
    if (!stream.write(chunk)) await once(stream, "drain").catch(() => new Promise(() => {}));
  }
}
