import { lastAtOrBelow } from "@perfloom/bytes";
import type { JitInlineRange, JitInlining } from "@perfloom/records";
import type { CodeLines } from "./code-list.ts";
import type { FrameFunction, FrameResolver, JitFrame } from "./jit-compiler.ts";
import type { JitFunction } from "./jit-function.ts";

type RenamableFunction = FrameFunction & { name: string; linkageName: string };

/** For code that no `JitCompiler` resolves. LLVM's JITs leave C++ and Rust names mangled. */
export const resolveLineTableFrames: FrameResolver = async (sampled, { code, demangleNative }) => {
  const resolver = new LineTableFrames((linkageName, file) => `${linkageName}\0${file}`);
  const frames = sampled.map(({ func, load, offsets }) => {
    const lines = load === undefined ? undefined : code.getLines?.(load);
    return resolver.resolveOffsets(func, lines, lines?.inlining(), offsets);
  });
  const functions = resolver.listFunctions();
  const names = await demangleNative(functions.map(({ name }) => name));
  for (const [index, func] of functions.entries()) func.name = names[index]!;
  return { frames, problems: [] };
};

/** Frames from line tables and inlining ranges that need no correction. */
export class LineTableFrames {
  /** A function may be compiled many times and inlined too, each time with a different first line. */
  readonly #functions = new Map<string, RenamableFunction>();
  readonly #getKey: (linkageName: string, file: string) => string;

  /** Functions with equal results from `getKey` are one function. */
  constructor(getKey: (linkageName: string, file: string) => string) {
    this.#getKey = getKey;
  }

  /** The functions of all frames so far. Renaming one renames it in those frames. */
  listFunctions(): RenamableFunction[] {
    return [...this.#functions.values()];
  }

  resolveOffsets(
    { id, name, file }: JitFunction,
    lines: CodeLines | undefined,
    inlining: JitInlining | undefined,
    offsets: readonly number[],
  ): (JitFrame | undefined)[] {
    if (!lines || !id) {
      return new Array(offsets.length).fill(id ? { function: this.#getFunction(id, name, file, 0), file } : undefined);
    }
    const declaration =
      inlining?.methods.find((method) => method.name === id) ??
      (lines.length > 0 ? findLine(lines, lines.offset(0)) : undefined);
    const own = this.#getFunction(id, name, file || (declaration?.file ?? ""), declaration?.line ?? 0);
    const findInlinedFrame = inlining && this.#indexInlinedFrames(inlining);
    return offsets.map((offset) => {
      const inlined = findInlinedFrame?.(offset);
      if (inlined) return inlined;
      // Outside the ranges, the plain table may be stretching the line of some inlined method.
      const line = inlining?.ranges.length ? undefined : findLine(lines, offset);
      return line?.file ? { function: own, ...line } : { function: own, file: own.file };
    });
  }

  #indexInlinedFrames({ methods, ranges }: JitInlining): (offset: number) => JitFrame | undefined {
    const starts = ranges.map(({ start }) => start);
    const functions: FrameFunction[] = [];
    const innermostFrames = new Map<JitInlineRange, JitFrame>();
    const createFrames = ({ frames }: JitInlineRange) => {
      let frame: JitFrame | undefined;
      for (let depth = frames.length - 1; depth >= 0; depth--) {
        const { method, line } = frames[depth]!;
        const { name, file, line: firstLine } = methods[method]!;
        functions[method] ??= this.#getFunction(name, name, file, firstLine);
        frame = { function: functions[method]!, file, line, inlinedAt: frame };
      }
      return frame!;
    };
    return (offset) => {
      const range = ranges[lastAtOrBelow(starts, offset)];
      return range && offset < range.end ? innermostFrames.getOrInsertComputed(range, createFrames) : undefined;
    };
  }

  #getFunction(linkageName: string, name: string, file: string, line: number): FrameFunction {
    return this.#functions.getOrInsertComputed(this.#getKey(linkageName, file), () => ({
      name,
      linkageName: linkageName || "?",
      file: file || undefined,
      line,
    }));
  }
}

function findLine(lines: CodeLines, offset: number): { file: string; line: number; discriminator: number } | undefined {
  const row = lines.rowAt(offset);
  return row < 0
    ? undefined
    : { file: lines.file(row), line: lines.line(row), discriminator: lines.discriminator(row) };
}
