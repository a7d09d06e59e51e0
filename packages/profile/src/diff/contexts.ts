// A helper that does the work for many callers changes with any of them, so the baseline is estimated from a function's
// cost under each of its main chains of callers. That assumes that the runs have the same chains, which is checked here.
import { SumTable } from "../sum-table.ts";
import type { MeasuredRun, Pair } from "./measure.ts";

/** A function's self cost under one chain of callers, or under all its minor ones. */
export interface Context {
  readonly key: number;
  readonly old: number;
  readonly new: number;
  /** The fraction of the function that it is, in the run where that is less. */
  readonly fraction: number;
}

/** With fewer samples, a chain of callers is a minor one. */
const MIN_CHAIN_SAMPLE_COUNT = 50;
/** A function's callers are comparable if the runs have this fraction of its cost under the same chains. */
const MIN_SHARED_FRACTION = 0.2;

/** Divides each function that both runs have. A chain is a context of its own if it is a main one `mainIn` the runs. */
export function listContexts([before, after]: Pair<MeasuredRun>, mainIn: "both" | "either"): Context[] {
  const contexts: Context[] = [];
  const addContext = (key: number, old: number, now: number) => {
    const [wholeOld, wholeNow] = [before.self.cost[key]!, after.self.cost[key]!];
    if (wholeOld > 0 && wholeNow > 0)
      contexts.push({ key, old, new: now, fraction: Math.min(old / wholeOld, now / wholeNow) });
  };
  const byCallers = new SumTable(2);
  before.addByCallers(byCallers, 0);
  after.addByCallers(byCallers, 1);
  const [restOld, restNow] = [before.self.cost.slice(), after.self.cost.slice()];
  const select = mainIn === "both" ? Math.min : Math.max;
  for (let row = 0; row < byCallers.length; row++) {
    const [key, old, now] = [byCallers.keys.key(row, 0), byCallers.sum(row, 0), byCallers.sum(row, 1)];
    if (select(old / before.period, now / after.period) < MIN_CHAIN_SAMPLE_COUNT) continue;
    addContext(key, old, now);
    restOld[key]! -= old;
    restNow[key]! -= now;
  }
  for (const [key, old] of restOld.entries()) addContext(key, old, restNow[key]!);
  return contexts;
}

/**
 * The runs without the callers of each function whose cost is under other callers in one run than in the other, as
 * after a wrapper is added or when one run unwinds further. Such callers are no evidence of how much work a run did.
 */
export function removeIncomparableCallers(runs: Pair<MeasuredRun>): Pair<MeasuredRun> {
  const keys = [...Map.groupBy(listContexts(runs, "either"), ({ key }) => key)]
    .filter(([, contexts]) => contexts.reduce((sum, { fraction }) => sum + fraction, 0) < MIN_SHARED_FRACTION)
    .map(([key]) => key);
  return keys.length === 0 ? runs : [runs[0].removeCallers(keys), runs[1].removeCallers(keys)];
}
