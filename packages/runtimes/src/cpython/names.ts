import { filterCode, memoizeByList, type NamedCode } from "../code-list.ts";
import type { JitCompiler } from "../jit-compiler.ts";
import { createJitFunction, type JitFunction } from "../jit-function.ts";

const CPYTHON_NAME = /^(py::[^:]*):(.*)$/s;

const getNamesakes = memoizeByList((list) => new CPythonNamesakes(filterCode(list, (name) => name.startsWith("py::"))));

/** Code with names such as `py::Parser.parse:/app/main.py`. */
export const cpythonTrampolines: JitCompiler = {
  name: "cpython",
  parseName(codeName) {
    const match = CPYTHON_NAME.exec(codeName);
    return match ? createJitFunction("cpython", codeName, match[1], match[2]) : undefined;
  },
  qualifyFunction: (func, list, index) => getNamesakes(list).qualify(func, list.getCode(index).address),
};

/**
 * CPython writes one trampoline for each code object, when it is first called, and gives no line. So lambdas, generator
 * expressions and a property's accessors, which share a name and a file, are numbered in that order.
 */
class CPythonNamesakes {
  readonly #ordinalByAddress = new Map<number, number>();

  constructor(codes: readonly NamedCode[]) {
    const counts = new Map<string, number>();
    for (const { name, address } of codes) {
      if (this.#ordinalByAddress.has(address)) continue;
      const ordinal = (counts.get(name) ?? 0) + 1;
      counts.set(name, ordinal);
      this.#ordinalByAddress.set(address, ordinal);
    }
  }

  qualify(func: JitFunction, address: number): JitFunction {
    const ordinal = this.#ordinalByAddress.get(address) ?? 1;
    // `eval` in a loop compiles the same source, as `<string>`, any number of times.
    if (ordinal === 1 || func.file.startsWith("<")) return func;
    return { ...func, id: `${func.name} #${ordinal}:${func.file}`, name: `${func.name} #${ordinal}` };
  }
}
