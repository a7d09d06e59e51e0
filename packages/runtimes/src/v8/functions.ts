import { type CodeList, filterCode, memoizeByList } from "../code-list.ts";
import type { JitFunction } from "../jit-function.ts";
import { EvalFunctions, isEvalFunction } from "./eval.ts";
import { isWasmCode, WasmModules } from "./wasm.ts";

export const getEvalFunctions = memoizeByList((list) => new EvalFunctions(list));
const getWasmModules = memoizeByList((list) => new WasmModules(filterCode(list, isWasmCode)));

/** Distinguishes the functions that V8 gives one name: those of scripts with no file, and of WebAssembly modules. */
export function qualifyV8Function(func: JitFunction, list: CodeList, index: number): JitFunction {
  if (func.line > 0)
    return list.getLineEntries && isEvalFunction(func) ? getEvalFunctions(list).qualify(func, index) : func;
  const { name, address } = list.getCode(index);
  return isWasmCode(name) ? getWasmModules(list).qualify(func, address) : func;
}
