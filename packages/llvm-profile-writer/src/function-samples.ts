import { NONE, type Profile } from "@perfloom/records";
import type { CompilerDialect } from "./dialect.ts";

/** A line's offset from its function's declaration, and its base discriminator, as one number that sorts. */
export type LineKey = number;
const OFFSET_MASK = 0xffff;
const DISCRIMINATOR_BITS = 12;

export function splitLineKey(key: LineKey): [lineOffset: number, discriminator: number] {
  return [key >>> DISCRIMINATOR_BITS, key % 2 ** DISCRIMINATOR_BITS];
}

export function formatLineKey(key: LineKey): string {
  const [offset, discriminator] = splitLineKey(key);
  return discriminator === 0 ? `${offset}` : `${offset}.${discriminator}`;
}

export interface LineSamples {
  count: number;
  /** Calls from the line, by the callee's linkage name. */
  readonly targets: Map<string, number>;
}

/** The counts of a function, or of one inlined copy of it. */
export class FunctionSamples {
  /** With what is inlined into it. */
  total = 0;
  /** How often it was entered. */
  head = 0;
  readonly lines = new Map<LineKey, LineSamples>();
  readonly inlined = new Map<LineKey, Map<string, FunctionSamples>>();
}

/** Counts by function, as a compiler looks them up: by linkage name, then line by line through the inlined calls. */
export class SampleTree {
  readonly functions = new Map<string, FunctionSamples>();
  readonly #profile: Profile;
  readonly #dialect: CompilerDialect;

  constructor(profile: Profile, dialect: CompilerDialect) {
    this.#dialect = dialect;
    this.#profile = profile;
  }

  /** Whether the compiler could find the frame again: every function on the way needs a name and a declaration line. */
  hasSourceLocation(innermost: number): boolean {
    const { frames, functions } = this.#profile;
    for (let frame = innermost; frame !== NONE; frame = frames.inlinedAt[frame]!) {
      const func = frames.function[frame]!;
      if (frames.file[frame] === NONE || functions.line[func] === 0 || !isWritable(functions.linkageName[func]!)) {
        return false;
      }
    }
    return true;
  }

  /** An instruction's count is its line's if no other is higher, as they all run each time that the line does. */
  addInstruction(frame: number, count: number, weight: number): void {
    const path = this.#getPath(frame);
    for (const samples of path) samples.total += weight;
    const line = this.#line(path.at(-1)!, frame);
    line.count = Math.max(
      line.count,
      count * this.#dialect.getDuplicationFactor(this.#profile.frames.discriminator[frame]!),
    );
  }

  addEntries(name: string, count: number): void {
    this.functions.getOrInsertComputed(name, () => new FunctionSamples()).head += count;
  }

  addCalls(frame: number, callee: string, count: number): void {
    const { targets } = this.#line(this.#getPath(frame).at(-1)!, frame);
    targets.set(callee, (targets.get(callee) ?? 0) + count);
  }

  /** The linkage name of the function that a frame was compiled into. */
  getOutermostName(innermost: number): string {
    return this.#getName(this.#chain(innermost)[0]!);
  }

  #getPath(innermost: number): FunctionSamples[] {
    let candidates = this.functions;
    return this.#chain(innermost).map((frame) => {
      const samples = candidates.getOrInsertComputed(this.#getName(frame), () => new FunctionSamples());
      if (frame !== innermost)
        candidates = samples.inlined.getOrInsertComputed(this.#getLineKey(frame), () => new Map());
      return samples;
    });
  }

  /** Outermost first. */
  #chain(innermost: number): number[] {
    const chain = [];
    for (let frame = innermost; frame !== NONE; frame = this.#profile.frames.inlinedAt[frame]!) chain.push(frame);
    return chain.reverse();
  }

  #line(samples: FunctionSamples, frame: number): LineSamples {
    return samples.lines.getOrInsertComputed(this.#getLineKey(frame), () => ({ count: 0, targets: new Map() }));
  }

  /** Lines before the declaration wrap around, line 0 among them, as they do in the compiler. */
  #getLineKey(frame: number): LineKey {
    const { frames, functions } = this.#profile;
    const offset = (frames.line[frame]! - functions.line[frames.function[frame]!]!) & OFFSET_MASK;
    return (offset << DISCRIMINATOR_BITS) | this.#dialect.getBaseDiscriminator(frames.discriminator[frame]!);
  }

  #getName(frame: number): string {
    return this.#profile.functions.linkageName[this.#profile.frames.function[frame]!]!;
  }
}

/** The format has no quoting: spaces part its fields, and a digit or `!#[` first means something else. */
function isWritable(linkageName: string): boolean {
  return /^[^\d!#[\s\p{C}][^\s\p{C}]*$/u.test(linkageName);
}
