// Passes generated code to the `JitCompiler` that its name identifies.
import type { JitHeader } from "@perfloom/records";
import type { CodeLines, CodeList } from "./code-list.ts";
import type { DumpQuirks, FrameContext, JitCompiler, ResolvedCode, SampledCode } from "./jit-compiler.ts";
import { createJitFunction, type JitFunction } from "./jit-function.ts";
import { RUNTIMES } from "./registry.ts";

const COMPILERS = [...new Set(RUNTIMES.flatMap(({ jitCompiler }) => jitCompiler ?? []))];

function findCompiler({ runtime }: JitFunction): JitCompiler | undefined {
  return COMPILERS.find(({ name }) => name === runtime);
}

export function findDumpQuirks({ reserved }: JitHeader): DumpQuirks | undefined {
  return COMPILERS.find(({ dumpQuirks }) => dumpQuirks?.signature === reserved)?.dumpQuirks;
}

/** Parses names such as `JS:*parse /app/index.js:12:15` and `py::Parser.parse:/app/main.py`. */
export function parseCodeName(codeName: string): JitFunction {
  for (const compiler of COMPILERS) {
    const func = compiler.parseName(codeName);
    if (func) return func;
  }
  return createJitFunction(undefined, codeName);
}

/** The function of the code at `index`, distinguished from others in `list` that have the same name. */
export function identifyFunction(list: CodeList, index: number): JitFunction {
  const func = parseCodeName(list.getName(index));
  return findCompiler(func)?.qualifyFunction?.(func, list, index) ?? func;
}

/** Returns a function that gives the file and line of each row of `lines`. The line is 0 where it would be wrong. */
export function correctLines(
  func: JitFunction,
  list: CodeList,
  lines: CodeLines,
): (row: number) => { file: string; line: number } {
  const correctRow = func.optimized ? findCompiler(func)?.correctLines?.(func, list, lines) : undefined;
  return correctRow ?? ((row) => ({ file: func.file || lines.file(row), line: lines.line(row) }));
}

/** Resolves the sampled code of one dump or perf map, whichever compilers generated it. */
export async function resolveFrames(sampled: readonly SampledCode[], context: FrameContext): Promise<ResolvedCode> {
  const frames = new Array<ResolvedCode["frames"][number]>(sampled.length);
  const problems = [];
  for (const [compiler, indices] of Map.groupBy(sampled.keys(), (index) => findCompiler(sampled[index]!.func))) {
    const resolve =
      (await compiler?.loadFrameResolver?.()) ?? (await import("./line-table-frames.ts")).resolveLineTableFrames;
    const resolved = await resolve(
      indices.map((index) => sampled[index]!),
      context,
    );
    for (let position = 0; position < indices.length; position++)
      frames[indices[position]!] = resolved.frames[position]!;
    problems.push(resolved.problems);
  }
  return { frames, problems: problems.flat() };
}
