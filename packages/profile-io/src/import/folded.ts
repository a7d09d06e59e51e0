import { Buffer } from "node:buffer";
import { decodeText, PerfloomError } from "@perfloom/bytes";
import { type Binary, NONE, type Profile } from "@perfloom/records";
import { ImportBuilder, UNKNOWN_BINARY, UNKNOWN_NAME } from "./import-builder.ts";
import { checkLimit } from "./limits.ts";

const [LINE_FEED, CARRIAGE_RETURN, SPACE, HASH, SEMICOLON] = [0x0a, 0x0d, 0x20, 0x23, 0x3b];
const WEIGHT = /^\d+(\.\d+)?(e[+-]?\d+)?$/i;
const MAX_WEIGHT_LENGTH = 40;
/** The suffixes that make flamegraph.pl color a frame: kernel, JIT, inlined, waker, and async-profiler's tiers. */
const ANNOTATION = /(?<=.)_\[([kjiw01])]$/;
const KERNEL: Binary = { kind: "kernel", path: "[kernel.kallsyms]" };

/** Whether the start of a file is text whose lines are a stack and a weight. */
export function isFolded(head: Uint8Array): boolean {
  if (head.some((byte) => byte < 0x09)) return false;
  const lines = decodeText(head)
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"));
  const hasWeight = (line: string) => WEIGHT.test(line.slice(line.search(/\s\S*$/) + 1));
  const hasCallers = (line: string) => /[^\s;];[^\s;]/.test(line);
  // The last line may be incomplete, and the only one.
  if (lines.length <= 1)
    return lines.some((line) => (/\s/.test(line) && hasWeight(line)) || (head.length > 4096 && hasCallers(line)));
  const stacks = lines.slice(0, -1).every(hasWeight) && lines.some((line) => /\s/.test(line) && hasWeight(line));
  return stacks || lines.some((line) => hasCallers(line) && hasWeight(line));
}

/**
 * Reads lines of the form `outermost;…;innermost WEIGHT`. The format has no unit: a weight may be a number of
 * samples or a sum of periods.
 */
export function parseFolded(bytes: Uint8Array): Profile {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const builder = new ImportBuilder();
  builder.recording = { format: "folded", labels: {} };
  builder.events.push({ name: "samples", unit: "count", lacksSampleCounts: true });
  const thread = builder.thread({ pid: 0, tid: 0, name: "", processName: "" });
  const stacks = new StackParser(text, builder);
  const terminator = text.includes(LINE_FEED) ? LINE_FEED : CARRIAGE_RETURN;
  let [stackCount, doubleWeightCount] = [0, 0];

  let next = text.toString("utf8", 0, 3) === "\ufeff" ? 3 : 0;
  for (let lineNumber = 1; next < text.length; lineNumber++) {
    let start = next;
    let end = text.indexOf(terminator, start);
    if (end < 0) end = text.length;
    next = end + 1;
    while (start < end && text[start]! <= SPACE) start++;
    end = trimEnd(text, start, end);
    if (start === end || (text[start] === HASH && text[start + 1]! <= SPACE)) continue;

    const weightStart = findWeight(text, start, end);
    if (weightStart === NONE) {
      if (text[start] === HASH) continue;
      const ending = JSON.stringify(text.toString("utf8", Math.max(start, end - MAX_WEIGHT_LENGTH), end));
      throw new PerfloomError(
        "bad-folded",
        `line ${lineNumber} ends in ${ending}, not in a space and a weight such as 1234`,
      );
    }
    const weight = Number(text.toString("latin1", weightStart, end));
    if (weight >= 2 ** 64) throw new PerfloomError("bad-folded", `line ${lineNumber} has a weight of over 64 bits`);
    const stackEnd = trimEnd(text, start, weightStart);
    stackCount++;
    if (findWeight(text, start, stackEnd) > start) doubleWeightCount++;
    if (weight > 0) builder.addSamples(0, thread, stacks.parse(start, stackEnd), 1, weight);
  }
  if (stackCount > 0 && doubleWeightCount === stackCount) {
    throw new PerfloomError(
      "bad-folded",
      "every line has two weights, as in the output of difffolded.pl; pass the two original files to perfloom diff",
    );
  }
  return builder.finish();
}

function trimEnd(text: Buffer, start: number, end: number): number {
  while (end > start && text[end - 1]! <= SPACE) end--;
  return end;
}

/** The offset of the last word between `start` and `end` if it is a weight, or else `NONE`. */
function findWeight(text: Buffer, start: number, end: number): number {
  let offset = end;
  for (; offset > start && text[offset - 1]! > SPACE; offset--) if (end - offset >= MAX_WEIGHT_LENGTH) return NONE;
  return WEIGHT.test(text.toString("latin1", offset, end)) ? offset : NONE;
}

/** Lines are usually sorted, so only the frames that differ from the previous line's are looked up. */
class StackParser {
  readonly #text: Buffer;
  readonly #builder: ImportBuilder;
  /** By a frame's bytes, as Latin-1. */
  readonly #locations = new Map<string, number>();
  #previousStart = 0;
  /** For each frame of the previous line: its stack, and its end counted from the line's start. */
  readonly #stacks: number[] = [];
  readonly #frameEnds: number[] = [];
  #depth = 0;

  constructor(text: Buffer, builder: ImportBuilder) {
    this.#text = text;
    this.#builder = builder;
  }

  parse(start: number, end: number): number {
    const text = this.#text;
    const previous = this.#previousStart;
    const maxShared = this.#depth === 0 ? 0 : Math.min(end - start, this.#frameEnds[this.#depth - 1]!);
    let shared = 0;
    while (shared < maxShared && text[start + shared] === text[previous + shared]) shared++;
    let depth = this.#depth;
    while (depth > 0 && this.#frameEnds[depth - 1]! >= shared) depth--;

    // A semicolon at the end of the line begins no frame.
    for (let offset = depth === 0 ? start : start + this.#frameEnds[depth - 1]! + 1; offset < end; offset++) {
      const frameStart = offset;
      while (offset < end && text[offset] !== SEMICOLON) offset++;
      checkLimit("frames in one stack", depth + 1);
      this.#stacks[depth] = this.#builder.stack(this.#stacks[depth - 1] ?? NONE, this.#internFrame(frameStart, offset));
      this.#frameEnds[depth++] = offset - start;
    }
    this.#previousStart = start;
    this.#depth = depth;
    return this.#stacks[depth - 1] ?? this.#builder.internEmptyStack();
  }

  #internFrame(start: number, end: number): number {
    checkLimit("bytes in one name", end - start);
    const key = this.#text.toString("latin1", start, end);
    let location = this.#locations.get(key);
    if (location === undefined) {
      checkLimit("entries in one table", this.#locations.size + 1);
      const label = decodeText(this.#text.subarray(start, end)).trim();
      const binary = ANNOTATION.exec(label)?.[1] === "k" ? KERNEL : UNKNOWN_BINARY;
      location = this.#builder.internFrame(binary, { name: label.replace(ANNOTATION, "") || UNKNOWN_NAME });
      this.#locations.set(key, location);
    }
    return location;
  }
}
