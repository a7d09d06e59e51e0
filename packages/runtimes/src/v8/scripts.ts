import { type CodeList, memoizeByList } from "../code-list.ts";
import type { JitFunction } from "../jit-function.ts";
import { parseV8Name } from "./names.ts";

/** What a dump or perf map says of one script. */
export interface CompiledScript {
  /** The index of its first load or entry. */
  readonly firstCode: number;
  /** By id. */
  readonly functions: ReadonlyMap<string, JitFunction>;
}

/** The scripts that are files, by path. */
export const getScripts = memoizeByList(indexScripts);

function indexScripts(list: CodeList): Map<string, CompiledScript> {
  const scripts = new Map<string, { firstCode: number; functions: Map<string, JitFunction> }>();
  for (let index = 0; index < list.length; index++) {
    const name = list.getName(index);
    const func = name.includes("/") ? parseV8Name(name) : undefined;
    if (!func?.file.startsWith("/")) continue;
    scripts
      .getOrInsertComputed(func.file, () => ({ firstCode: index, functions: new Map() }))
      .functions.set(func.id, func);
  }
  return scripts;
}
