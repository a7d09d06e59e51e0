import { UNKNOWN_INLINED_FUNCTION } from "@perfloom/records";
import type { CodeList } from "../code-list.ts";
import type {
  FrameContext,
  FrameFunction,
  FrameResolver,
  JitFrame,
  SampledCode,
  SourceProblem,
} from "../jit-compiler.ts";
import type { JitFunction } from "../jit-function.ts";
import { getBaselines } from "./baselines.ts";
import { formatAnonymousName, V8_DUMP_SIGNATURE } from "./names.ts";
import { type PositionOrigin, V8Origins } from "./origins.ts";
import type { Script } from "./script.ts";
import { loadScript, type ScriptEvidence } from "./script-loader.ts";
import { getScripts } from "./scripts.ts";

/** Stands for inlined code whose function cannot be determined, so that its cost does not pass as its caller's own. */
const UNKNOWN_INLINED: FrameFunction = { name: UNKNOWN_INLINED_FUNCTION, linkageName: UNKNOWN_INLINED_FUNCTION };

export const resolveV8Frames: FrameResolver = async (sampled, context) => {
  const resolver = new V8Frames(context);
  const frames = [];
  while (frames.length < sampled.length) {
    const resolved = resolver.resolveOffsets(sampled[frames.length]!);
    if (Array.isArray(resolved)) frames.push(resolved);
    else for (const path of resolved) await resolver.loadScript(path);
  }
  return { frames, problems: resolver.problems };
};

/** Frames for V8's code: one function across its tiers, with positions in the sources that its script was built from. */
class V8Frames {
  readonly problems: SourceProblem[] = [];
  readonly #context: FrameContext;
  readonly #scripts = new Map<string, Script | undefined>();
  readonly #linelessFrames = new Map<string, JitFrame>();

  constructor(context: FrameContext) {
    this.#context = context;
  }

  /** Returns the frames, or else the paths that `loadScript` must be given first. */
  resolveOffsets({ func, load, offsets }: SampledCode): JitFrame[] | Set<string> {
    const { code } = this.#context;
    if (!this.#scripts.has(func.file)) return new Set([func.file]);
    const lineless = this.#getLinelessFrame(func);
    const lines = load === undefined ? undefined : code.getLines?.(load);
    if (!lines) return offsets.map(() => lineless);

    const script = this.#scripts.get(func.file);
    const origins = func.optimized ? new V8Origins(getBaselines(code), func, lines, script) : undefined;
    const frames: JitFrame[] = [];
    let missingScripts: Set<string> | undefined;
    let frame = lineless;
    let frameRow = -1;
    for (const offset of offsets) {
      const row = lines.rowAt(offset);
      if (row !== frameRow) {
        const origin = origins?.at(row) ?? { owner: func, file: func.file };
        if (this.#scripts.has(origin.file)) {
          frame = this.#resolvePosition(func, lineless, origin, lines.line(row), lines.discriminator(row));
        } else {
          missingScripts ??= new Set();
          missingScripts.add(origin.file);
        }
        frameRow = row;
      }
      frames.push(frame);
    }
    return missingScripts ?? frames;
  }

  #resolvePosition(
    compiled: JitFunction,
    caller: JitFrame,
    { owner, file }: PositionOrigin,
    line: number,
    column: number,
  ): JitFrame {
    const script = this.#scripts.get(file);
    const createFrame = (func: JitFrame["function"], inlinedAt?: JitFrame): JitFrame => {
      const origin = script?.findOrigin(line, column);
      return { function: func, file: origin?.file ?? file, line: origin?.line ?? line, inlinedAt };
    };
    if (typeof owner !== "string") {
      // V8 does not say from which line the call was made.
      const isOwn = owner === compiled || owner.id === compiled.id;
      return isOwn ? createFrame(caller.function) : createFrame(this.#getLinelessFrame(owner).function, caller);
    }
    const hasToken = script?.hasToken(line, column);
    if (owner === "unproven" && (!script || (hasToken && script.isInFunction(compiled, line, column)))) {
      return createFrame(caller.function);
    }
    // The position may be in some other script, so it counts only if this one has a token there.
    const hasPosition = owner !== "misplaced" && !compiled.maglev && (file !== compiled.file || hasToken);
    return hasPosition ? createFrame(UNKNOWN_INLINED, caller) : { function: UNKNOWN_INLINED, inlinedAt: caller };
  }

  #getLinelessFrame(func: JitFunction): JitFrame {
    return this.#linelessFrames.getOrInsertComputed(func.id, () => {
      const resolved = describeFunction(func, this.#scripts.get(func.file));
      return { function: resolved, file: resolved.file };
    });
  }

  async loadScript(path: string): Promise<void> {
    const { code, readText } = this.#context;
    const { script, problem } = path.startsWith("/") ? await loadScript(path, getEvidence(code, path), readText) : {};
    this.#scripts.set(path, script);
    if (problem) this.problems.push(problem);
  }
}

function getEvidence(code: CodeList, path: string): ScriptEvidence {
  const script = getScripts(code).get(path);
  return {
    functions: [...(script?.functions.values() ?? [])],
    loadedAt: script && getWallTime(code, script.firstCode),
  };
}

/** When V8 wrote a load, in milliseconds since 1970. Its header has the wall clock's time, just before the first load. */
function getWallTime(code: CodeList, load: number): number | undefined {
  const { header } = code;
  if (header?.reserved !== V8_DUMP_SIGNATURE || header.time === 0n || !code.getLoadTime) return undefined;
  return Number(header.time) / 1e3 + code.getLoadTime(load) / 1e6;
}

function describeFunction(func: JitFunction, script: Script | undefined): FrameFunction {
  const { file, line, column } = script?.findOrigin(func.line, func.column) ?? func;
  const position = `${file.slice(file.lastIndexOf("/") + 1)}:${line}${column > 0 ? `:${column}` : ""}`;
  const name = func.name ? (script?.findOriginalName(func) ?? func.name) : formatAnonymousName(position);
  return { name, linkageName: func.id.trim() || name, file: file || undefined, line };
}
