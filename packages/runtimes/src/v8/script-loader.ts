import type { FrameContext, SourceProblem } from "../jit-compiler.ts";
import type { JitFunction } from "../jit-function.ts";
import { Script } from "./script.ts";
import { decodeDataUrl, parseSourceMap } from "./source-map.ts";
import { locateSourceMap } from "./source-map-url.ts";

/** What a dump or perf map shows of the script that ran. */
export interface ScriptEvidence {
  readonly functions: readonly JitFunction[];
  /** A time by which it had been read, in milliseconds since 1970. By default, the end of the recording. */
  readonly loadedAt: number | undefined;
}

export interface LoadedScript {
  /** Undefined if the file is missing, or is not what V8 compiled. */
  readonly script?: Script | undefined;
  readonly problem?: SourceProblem;
}

/**
 * Reads a script and its source map. A script is accepted by its content, whatever its modification time. Nothing ties
 * a map's content to a script's, so a map that was written after the recording, or with a newer script, is rejected.
 */
export async function loadScript(
  path: string,
  { functions, loadedAt }: ScriptEvidence,
  read: FrameContext["readText"],
): Promise<LoadedScript> {
  const unmodifiedText = await read(path, loadedAt);
  const isModified = unmodifiedText === undefined;
  const text = unmodifiedText ?? (await read(path, Infinity));
  // Without the script, nothing shows that a map beside it belongs to the code that ran.
  if (text === undefined) return {};

  const candidate = new Script(text);
  const script = isCompiledScript(candidate, functions, isModified) ? candidate : undefined;
  const reject = (detail: string): LoadedScript => ({
    script,
    problem: { problem: "source-map-rejected", detail, sourceFile: path },
  });
  const location = locateSourceMap(path, text);
  if (!location) return { script };
  const isInline = "dataUrl" in location;
  const mapName = isInline ? "its inline source map" : location.path;
  const readInline = () => (isInline && !isModified ? decodeDataUrl(location.dataUrl) : undefined);
  const json = isInline ? readInline() : await read(location.path, isModified ? loadedAt : undefined);
  if (json === undefined && !isInline && (await read(location.path, Infinity)) === undefined) return { script };

  if (!script) return reject("the file differs from the script that was recorded");
  if (json === undefined)
    return reject(`${mapName} was modified after the script was loaded, and may be another build's`);
  script.map = await parseSourceMap(json, location.baseUrl);
  return script.map ? { script } : reject(`${mapName} is not a valid source map`);
}

function isCompiledScript(script: Script, functions: readonly JitFunction[], isModified: boolean): boolean {
  // A loader that wraps a script in a function shifts the columns of its first line alone.
  const mayBeWrapped = !isModified && functions.filter(({ line }) => line > 1).length > 1;
  return functions.every((func) => (mayBeWrapped && func.line === 1) || script.hasFunction(func));
}
