import { lastAtOrBelow } from "@perfloom/bytes";
import { type CodeList, memoizeByList } from "../code-list.ts";
import type { JitFunction } from "../jit-function.ts";
import { type BaselineTables, getBaselineTables } from "./baseline-tables.ts";
import { isEvalFunction } from "./eval.ts";
import { getEvalFunctions, qualifyV8Function } from "./functions.ts";
import { parseV8Name } from "./names.ts";
import type { PositionSet } from "./positions.ts";

/** Several times what the TypeScript compiler has. Programs with more generate code, which is rarely inlined. */
const MAX_TABLES = 16_384;
/** If more functions than this span a position, its function is not determined. */
const MAX_CANDIDATES = 1024;

/** A function that has baseline code. */
export interface BaselineFunction {
  readonly func: JitFunction;
  readonly positions: PositionSet;
}

export const getBaselines = memoizeByList((list) => new V8Baselines(list));

/** Finds the function that a line and column belong to. It reads a script's tables when it is first asked about it. */
export class V8Baselines {
  readonly #list: CodeList;
  readonly #tables: BaselineTables;
  readonly #indexByScript = new Map<string, OwnerIndex>();
  #codeByScript: Map<string, { func: JitFunction; loads: number[] }[]> | undefined;
  #indexOfAllScripts: OwnerIndex | undefined;

  constructor(list: CodeList) {
    this.#list = list;
    this.#tables = getBaselineTables(list);
  }

  get hasCorruptNames(): boolean {
    return this.#tables.hasCorruptNames;
  }

  /** A function's own positions; undefined if it has no baseline code. */
  getPositions(func: JitFunction): PositionSet | undefined {
    const load =
      this.#tables.loadsById.get(func.id)?.at(-1) ??
      (isEvalFunction(func) ? getEvalFunctions(this.#list).findBaseline(func.id) : undefined);
    return load === undefined ? undefined : this.#tables.getPositions(load);
  }

  /** The innermost function of `script` that has `position`. Scripts with no file count as one, so there it must be the only one. */
  findOwner(script: string, position: number): BaselineFunction | undefined {
    let index = this.#indexByScript.get(script);
    if (!index) {
      const functions = this.#readFunctions(script);
      index = new OwnerIndex(functions, functions.length > 0 && isEvalFunction(functions[0]!.func));
      this.#indexByScript.set(script, index);
    }
    return index.find(position);
  }

  /** The function that has `position`, if only one of any script does. */
  findUniqueOwner(position: number): BaselineFunction | undefined {
    const scripts = this.#getCodeByScript();
    this.#indexOfAllScripts ??= new OwnerIndex(
      [...scripts.keys()].flatMap((script) => this.#readFunctions(script)),
      true,
    );
    return this.#indexOfAllScripts.find(position);
  }

  #getCodeByScript(): Map<string, { func: JitFunction; loads: number[] }[]> {
    if (this.#codeByScript) return this.#codeByScript;
    this.#codeByScript = new Map();
    for (const loads of this.#tables.loadsById.values()) {
      const func = parseV8Name(this.#list.getName(loads[0]!))!;
      this.#codeByScript.getOrInsert(func.file, []).push({ func, loads });
    }
    return this.#codeByScript;
  }

  #readFunctions(script: string): BaselineFunction[] {
    const functions = new Map<string, BaselineFunction>();
    for (const { func: unqualified, loads } of this.#getCodeByScript().get(script) ?? []) {
      // Loads of one id are recompilations of one function, unless its script has no file.
      for (const load of isEvalFunction(unqualified) ? loads : loads.slice(-1)) {
        if (functions.size === MAX_TABLES) break;
        const positions = this.#tables.getPositions(load);
        const func = qualifyV8Function(unqualified, this.#list, load);
        if (positions) functions.set(func.id, { func, positions });
      }
    }
    return [...functions.values()];
  }
}

/** Searches functions by the range from their first to their last position. */
class OwnerIndex {
  /** By ascending first position. */
  readonly #functions: BaselineFunction[];
  readonly #firsts: Float64Array;
  /** For each function, the nearest earlier one that ends later, or -1. */
  readonly #enclosing: Int32Array;
  readonly #requiresUnique: boolean;
  readonly #results = new Map<number, BaselineFunction | undefined>();

  constructor(functions: BaselineFunction[], requiresUnique: boolean) {
    this.#functions = functions
      .filter(({ positions }) => positions.first <= positions.last)
      .sort((a, b) => a.positions.first - b.positions.first || b.positions.last - a.positions.last);
    this.#firsts = Float64Array.from(this.#functions, ({ positions }) => positions.first);
    this.#enclosing = new Int32Array(this.#functions.length);
    this.#requiresUnique = requiresUnique;
    for (let index = 0; index < this.#functions.length; index++) {
      const { last } = this.#functions[index]!.positions;
      let earlier = index - 1;
      while (earlier >= 0 && this.#functions[earlier]!.positions.last <= last) earlier = this.#enclosing[earlier]!;
      this.#enclosing[index] = earlier;
    }
  }

  find(position: number): BaselineFunction | undefined {
    if (!this.#results.has(position)) this.#results.set(position, this.#search(position));
    return this.#results.get(position);
  }

  #search(position: number): BaselineFunction | undefined {
    let owner: BaselineFunction | undefined;
    let candidateCount = 0;
    for (let index = lastAtOrBelow(this.#firsts, position); index >= 0;) {
      const candidate = this.#functions[index]!;
      if (candidate.positions.last < position) {
        index = this.#enclosing[index]!;
        continue;
      }
      if (++candidateCount > MAX_CANDIDATES) return undefined;
      if (candidate.positions.has(position)) {
        if (!this.#requiresUnique) return candidate;
        if (owner) return undefined;
        owner = candidate;
      }
      index--;
    }
    return owner;
  }
}
