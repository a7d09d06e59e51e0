import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { runInThisContext } from "node:vm";
import { MAX_NAME_LENGTH } from "./symbol-names.ts";

/** Undefined for a name that it cannot read. */
export type Demangler = (mangled: string) => string | undefined;

/** What gecko-profiler-demangle's module exports. Its own loader needs a bundler, and cannot start afresh. */
interface Exports {
  readonly memory: WebAssembly.Memory;
  /** Takes over its argument's memory, and returns the pointer and length of the result. */
  demangle_any(pointer: number, length: number): [number, number];
  __wbindgen_malloc(length: number, alignment: number): number;
  __wbindgen_free(pointer: number, length: number, alignment: number): void;
}

/** A real name takes microseconds. One of 200 bytes that refers back to its own parts can expand to terabytes. */
const TIME_LIMIT_MS = 250;
const MAX_MEMORY = 32 * 2 ** 20;

let compiled: WebAssembly.Module | undefined;
let instance: Exports | undefined;
let memoryView: Buffer | undefined;

/** Runs `convert` on each name. One that crashes the demangler, or is too slow to expand, gives undefined. */
export function mapWithDemangler(
  names: readonly string[],
  convert: (name: string, demangler: Demangler) => string | undefined,
): (string | undefined)[] {
  // V8 compiles each function at its first call, so this only validates.
  compiled ??= new WebAssembly.Module(
    readFileSync(createRequire(import.meta.url).resolve("gecko-profiler-demangle/index_bg.wasm")),
  );
  const results: (string | undefined)[] = [];
  while (results.length < names.length) {
    const first = results.length;
    const demangler = instance ?? instantiate(compiled);
    const demangleName: Demangler = (name) => demangleOne(demangler, name);
    instance = undefined;
    try {
      withTimeLimit(() => {
        while (results.length < names.length) results.push(convert(names[results.length]!, demangleName));
      });
      if (demangler.memory.buffer.byteLength <= MAX_MEMORY) instance = demangler;
    } catch {
      // It trapped or was stopped midway, which leaves its heap unusable. Only a name that had the whole time is at fault.
      if (results.length === first) results.push(undefined);
    }
  }
  return results;
}

function instantiate(module: WebAssembly.Module): Exports {
  const imports = { "./index_bg.js": { __wbindgen_init_externref_table() {} } };
  return new WebAssembly.Instance(module, imports).exports as unknown as Exports;
}

function demangleOne(demangler: Exports, name: string): string | undefined {
  const inputLength = Buffer.byteLength(name);
  const inputPointer = demangler.__wbindgen_malloc(inputLength, 1) >>> 0;
  getMemory(demangler).write(name, inputPointer);
  const [pointer, length] = demangler.demangle_any(inputPointer, inputLength);
  const start = pointer >>> 0;
  const result = length > MAX_NAME_LENGTH ? undefined : getMemory(demangler).toString("utf8", start, start + length);
  demangler.__wbindgen_free(pointer, length, 1);
  // What it cannot read comes back without its first underscore.
  return result === name.slice(1) ? undefined : result;
}

/** Growing the memory detaches the previous view. */
function getMemory({ memory }: Exports): Buffer {
  if (memoryView?.buffer !== memory.buffer) memoryView = Buffer.from(memory.buffer);
  return memoryView;
}

const TASK = Symbol.for("@perfloom/symbolize.task");

/** A script's time-out is the one way to stop WebAssembly on this thread, and a script sees only globals. */
function withTimeLimit(task: () => void): void {
  Reflect.set(globalThis, TASK, task);
  try {
    runInThisContext(`globalThis[Symbol.for("${TASK.description}")]()`, { timeout: TIME_LIMIT_MS });
  } finally {
    Reflect.deleteProperty(globalThis, TASK);
  }
}
