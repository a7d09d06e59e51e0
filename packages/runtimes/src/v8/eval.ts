// Scripts from `eval`, `new Function` and `vm` have no file, so the functions of all of them share a few ids, such as
// `anonymous :1:20`. What tells them apart is the positions in their line tables.
import { lastAtOrBelow } from "@perfloom/bytes";
import type { CodeList } from "../code-list.ts";
import type { JitFunction } from "../jit-function.ts";
import { type BaselineTables, getBaselineTables } from "./baseline-tables.ts";
import { PositionSet } from "./positions.ts";

/** Optimized code is compared with this many of the latest baseline tables of its id. */
const MAX_CANDIDATES = 256;

export function isEvalFunction({ runtime, file, line }: JitFunction): boolean {
  return runtime === "v8" && line > 0 && (file === "" || file === "evalmachine.<anonymous>");
}

/** Tells apart the functions of one id that were compiled from different sources. */
export class EvalFunctions {
  readonly #list: CodeList;
  readonly #tables: BaselineTables;
  readonly #isAmbiguousById = new Map<string, boolean>();
  readonly #hashByLoad = new Map<number, number>();
  readonly #baselineByQualifiedId = new Map<string, number>();

  constructor(list: CodeList) {
    this.#list = list;
    this.#tables = getBaselineTables(list);
  }

  /** `func`, which is that of `load`, with a hash of its positions in its id if other sources have that id too. */
  qualify(func: JitFunction, load: number): JitFunction {
    const baselines = this.#tables.loadsById.get(func.id);
    if (!baselines || baselines.length === 1) return func;
    const isAmbiguous = this.#isAmbiguousById.getOrInsertComputed(func.id, () =>
      baselines.some((other) => this.#hashPositions(other) !== this.#hashPositions(baselines[0]!)),
    );
    const baseline = isAmbiguous ? this.#matchBaseline(baselines, load) : undefined;
    if (baseline === undefined) return func;
    const id = `${func.id} ${this.#hashPositions(baseline).toString(16)}`;
    this.#baselineByQualifiedId.set(id, baseline);
    return { ...func, id };
  }

  /** The baseline code behind an id that `qualify` gave. */
  findBaseline(id: string): number | undefined {
    return this.#baselineByQualifiedId.get(id);
  }

  /** The baseline code that has the most of the positions of `load`; the latest, of equals. */
  #matchBaseline(baselines: readonly number[], load: number): number | undefined {
    const last = lastAtOrBelow(baselines, load);
    if (baselines[last] === load) return load;
    const positions = new PositionSet(this.#list.getLineEntries?.(load)).toArray();
    let best: number | undefined;
    // All have the function's own position.
    let maxCount = 1;
    for (let index = last; index > last - MAX_CANDIDATES && index >= 0 && maxCount < positions.length; index--) {
      const candidate = this.#tables.getPositions(baselines[index]!);
      const count = positions.filter((position) => candidate?.has(position)).length;
      if (count > maxCount) [best, maxCount] = [baselines[index], count];
    }
    return best;
  }

  /** FNV-1a over lines and columns. */
  #hashPositions(load: number): number {
    return this.#hashByLoad.getOrInsertComputed(load, () => {
      let hash = 0x811c9dc5;
      for (const position of this.#tables.getPositions(load)?.toArray() ?? []) {
        hash = Math.imul(Math.imul(hash ^ (position / 2 ** 32), 0x01000193) ^ position, 0x01000193);
      }
      return hash >>> 0;
    });
  }
}
