import type { JitFunction } from "../jit-function.ts";

/** A tag, and a mark for the tier: `~` interpreted, `^` baseline, `+` Maglev, `*` TurboFan. */
const V8_PREFIX = /^(?:JS|Eval|Script|Function|LazyCompile|InterpretedFunction):(?:[~^]|(o?[+*]'?))?/;
/** Old versions give no column. */
const V8_POSITION = /:(\d+)(?::(\d+))?$/;
/** Both a name and a path may hold spaces, so look for a space before something that starts like a path. */
const V8_SCRIPT_START = / (?:\/|node:|data:|[a-z-]{2,20}:\/\/)/;
const V8_ACCESSOR = /^(?:get|set) (?=\S+ )/;
const V8_WASM_TIER = /-\d+-(?:liftoff|turbofan)$/i;
const ANONYMOUS = /^\(anonymous .*?((?::\d+){1,2})\)(?: #\d+)?$/s;

/** What V8 fills the padding of its dumps' header with. */
export const V8_DUMP_SIGNATURE = 0xdeadbeef;

/** The function's id, if `name` is that of baseline code. */
export function getBaselineId(name: string): string | undefined {
  const markIndex = name.indexOf(":") + 1;
  return name[markIndex] === "^" && V8_PREFIX.test(name) ? name.slice(markIndex + 1) : undefined;
}

/** Splits a name such as `JS:*parse /app/index.js:12:15`; undefined if it is not that of a function of V8's. */
export function parseV8Name(codeName: string): JitFunction | undefined {
  const prefix = V8_PREFIX.exec(codeName);
  if (!prefix) return undefined;
  const text = codeName.slice(prefix[0].length);
  const optimizerMark = prefix[1];
  const tier = { optimized: optimizerMark !== undefined, maglev: optimizerMark?.includes("+") ?? false };
  const position = V8_POSITION.exec(text);
  let split = text.search(V8_SCRIPT_START);
  if (split < 0) split = text.indexOf(" ", V8_ACCESSOR.exec(text)?.[0].length);
  if (!position || split < 0) {
    const id = text.replace(/-(?:liftoff|turbofan)$/i, "");
    return { runtime: "v8", id, name: text.replace(V8_WASM_TIER, "").trim(), file: "", line: 0, column: 0, ...tier };
  }
  return {
    runtime: "v8",
    id: text,
    name: text.slice(0, split),
    file: getScriptPath(text.slice(split + 1, position.index)),
    line: Number(position[1]),
    column: Number(position[2] ?? 0),
    ...tier,
  };
}

/** Modules are named by `file:` URLs, and CommonJS scripts by paths. */
export function getScriptPath(name: string): string {
  if (!name.startsWith("file:///")) return name;
  const path = name.slice("file://".length).replace(/[?#].*/s, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** Many outputs distinguish functions by name alone, so an anonymous one is named after its `location`. */
export function formatAnonymousName(location: string): string {
  return `(anonymous ${location})`;
}

export function isAnonymousName(name: string): boolean {
  return name.startsWith("(anonymous ");
}

/** The `:LINE:COLUMN` in a name from `formatAnonymousName`. */
export function getAnonymousPosition(name: string): string | undefined {
  return ANONYMOUS.exec(name)?.[1];
}

/** The `:COLUMN` that ends a JavaScript function's linkage name. */
export function getColumnSuffix(linkageName: string): string | undefined {
  return /:\d+(:\d+)$/.exec(linkageName)?.[1];
}
