// One slower function makes the total of each of its callers grow, and one that does more work makes each of its
// callees grow. This groups the functions that grew by the function that accounts for the growth.
import { TripleIndex } from "@perfloom/bytes";
import { NONE } from "@perfloom/records";
import { inlineChains } from "../inline-chains.ts";
import { SumTable } from "../sum-table.ts";
import type { ComparedSide, CostChange, DiffRow, ProfileDiff, RegressionCause } from "./types.ts";

/** What causes are found from: the rows, and the stacks of each side. */
export interface StackComparison extends Pick<ProfileDiff, "rows" | "scale"> {
  readonly old: Pick<ComparedSide, "profile" | "event" | "rowOfFunction">;
  readonly new: StackComparison["old"];
}

interface Costs {
  old: number;
  new: number;
}

/** The costs of the samples whose stacks have the same sequence of regressed rows. */
interface Path extends Costs {
  /** Indices into `ProfileDiff.rows`, outermost first. */
  readonly rows: readonly number[];
  /** The cause that its growth is attributed to, or `NONE`. */
  cause: number;
}

interface Group extends Costs {
  readonly callers: Set<number>;
  readonly callees: Set<number>;
}

/** A cause is contained in a caller that has this fraction of its growth. */
const MIN_CONTAINED_FRACTION = 0.6;
/** A cause that has this fraction of a caller's growth stays a cause. */
const MIN_DOMINANT_FRACTION = 0.8;
/** A caller is listed under a cause if it has this fraction of the cause's growth. */
const MIN_CALLER_FRACTION = 0.1;
/** A caller is the common cause of several if it grew by this fraction of their relative growth, so all of it grew. */
const MIN_UNIFORM_GROWTH = 0.85;

const getGrowth = (costs: Costs) => costs.new - costs.old;

/** Groups the rows that have a cost for which `isRegression` holds. The largest growth comes first. */
export function findCauses(diff: StackComparison, isRegression: (cost: CostChange) => boolean): RegressionCause[] {
  const { rows } = diff;
  const isRegressed = rows.map((row) => isRegression(row.self) || isRegression(row.total));
  if (!isRegressed.includes(true)) return [];
  const groups = new Map<number, Group>();
  rows.forEach(({ self }, row) => {
    if (isRegression(self)) groups.set(row, { old: self.old, new: self.new, callers: new Set(), callees: new Set() });
  });

  const visits = new Map<number, { paths: Path[]; depth: number }>();
  for (const path of collectPaths(diff, isRegressed, groups)) {
    path.rows.forEach((row, depth) => {
      const visit = visits.get(row) ?? visits.set(row, { paths: [], depth }).get(row)!;
      visit.paths.push(path);
      visit.depth = Math.max(visit.depth, depth);
    });
  }
  // Callees before their callers.
  const ordered = [...visits].sort(([a, x], [b, y]) => rows[a]!.total.new - rows[b]!.total.new || y.depth - x.depth);
  for (const [row, { paths }] of ordered) attributeGrowth(row, paths, groups);

  const listRows = (indices: Set<number>): DiffRow[] =>
    [...indices].filter((index) => !groups.has(index)).map((index) => rows[index]!);
  return [...groups]
    .sort(([, a], [, b]) => getGrowth(b) - getGrowth(a))
    .map(([row, { callers, callees }]) => ({
      row: rows[row]!,
      cost: isRegression(rows[row]!.self) && callees.size === 0 ? "self" : "total",
      callers: listRows(callers),
      callees: listRows(callees).sort((a, b) => b.self.change - a.self.change),
    }));
}

/** Makes `row` a cause, or lists it as a caller or callee of those that account for the growth of its `paths`. */
function attributeGrowth(row: number, paths: readonly Path[], groups: Map<number, Group>): void {
  const total = sumCosts(paths);
  const isBelow = ({ rows, cause }: Path) => cause === NONE || rows.indexOf(cause) >= rows.indexOf(row);
  const pathsBelow = paths.filter(isBelow);
  const costsByCause = new Map(
    [...Map.groupBy(pathsBelow, ({ cause }) => cause)].map(([cause, list]) => [cause, sumCosts(list)]),
  );
  const unattributed = costsByCause.get(NONE);
  costsByCause.delete(NONE);
  const merged = selectMergedCauses(total, costsByCause, groups);

  const isUnexplained = unattributed !== undefined && 2 * getGrowth(unattributed) >= getGrowth(total);
  if (merged.length > 0 || (isUnexplained && !groups.has(row))) {
    const callees = new Set<number>();
    for (const cause of merged) {
      const group = groups.get(cause)!;
      for (const callee of [cause, ...group.callees, ...group.callers]) callees.add(callee);
      groups.delete(cause);
    }
    callees.delete(row);
    const ownPaths = pathsBelow.filter(({ cause }) => cause === row || !groups.has(cause));
    for (const path of ownPaths) path.cause = row;
    groups.set(row, { ...sumCosts(ownPaths), callers: new Set(), callees });
    return;
  }

  for (const path of paths) if (!isBelow(path)) groups.get(path.cause)?.callees.add(row);
  const byGrowth = [...costsByCause].sort(([, a], [, b]) => getGrowth(b) - getGrowth(a));
  byGrowth.forEach(([cause, costs], rank) => {
    const group = groups.get(cause);
    if (group && (rank === 0 || getGrowth(costs) >= MIN_CALLER_FRACTION * getGrowth(group))) group.callers.add(row);
  });
}

/** The causes below a caller that are better explained by the caller's doing more work. */
function selectMergedCauses(total: Costs, costsByCause: Map<number, Costs>, groups: Map<number, Group>): number[] {
  const contained = [...costsByCause].filter(
    ([cause, costs]) => groups.has(cause) && getGrowth(costs) >= MIN_CONTAINED_FRACTION * getGrowth(groups.get(cause)!),
  );
  const sum = sumCosts(contained.map(([, costs]) => costs));
  const isUniform = getGrowth(total) * sum.old >= MIN_UNIFORM_GROWTH * getGrowth(sum) * total.old && sum.old > 0;
  const isSpread = contained.every(([, costs]) => getGrowth(costs) < MIN_DOMINANT_FRACTION * getGrowth(total));
  // A shared helper, such as `memcpy`, that grew under this caller and not under its others.
  const isSharedHelper = ([cause, costs]: [number, Costs]) => 2 * costs.old < groups.get(cause)!.old;
  return (isUniform && isSpread ? contained : contained.filter(isSharedHelper)).map(([cause]) => cause);
}

function sumCosts(list: readonly Costs[]): Costs {
  const sum = { old: 0, new: 0 };
  for (const costs of list) {
    sum.old += costs.old;
    sum.new += costs.new;
  }
  return sum;
}

function collectPaths(diff: StackComparison, isRegressed: readonly boolean[], groups: Map<number, Group>): Path[] {
  // A tree of the regressed rows, keyed by parent node and row.
  const nodes = new TripleIndex();
  const costs = new SumTable(2);
  [diff.old, diff.new].forEach(({ profile, event, rowOfFunction }, side) => {
    const { stacks, samples } = profile;
    const { first, function: functionBySite } = inlineChains(profile);
    const getRow = (site: number) => rowOfFunction[functionBySite[site]!]!;
    const nodeByStack = new Int32Array(stacks.length);
    for (let stack = 0; stack < stacks.length; stack++) {
      const location = stacks.location[stack]!;
      let node = nodeByStack[stacks.parent[stack]!] ?? NONE;
      for (let site = first[location]!; site < first[location + 1]!; site++) {
        const row = getRow(site);
        if (isRegressed[row] && (node === NONE || nodes.key(node, 1) !== row)) node = nodes.intern(node, row, 0);
      }
      nodeByStack[stack] = node;
    }
    samples.stack.forEach((stack, sample) => {
      if (samples.event[sample] !== event || nodeByStack[stack] === NONE) return;
      const leaf = getRow(first[stacks.location[stack]! + 1]! - 1);
      const cost = samples.period[sample]! * (side === 0 ? diff.scale : 1);
      costs.add(costs.row(nodeByStack[stack]!, groups.has(leaf) ? leaf : NONE, 0), side, cost);
    });
  });
  return Array.from({ length: costs.length }, (_, index) => {
    // Under recursion, a row's innermost frame counts.
    const rows = new Set<number>();
    for (let node = costs.keys.key(index, 0); node !== NONE; node = nodes.key(node, 0)) rows.add(nodes.key(node, 1));
    const cause = costs.keys.key(index, 1);
    return { rows: [...rows].reverse(), cause, old: costs.sum(index, 0), new: costs.sum(index, 1) };
  });
}
