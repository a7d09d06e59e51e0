import { type InlineChains, inlineChains, numbered, splitByEvent, totalByStack, walkCalls } from "@perfloom/profile";
import { NONE, type Profile, type StackTable } from "@perfloom/records";
import { CostTable } from "./cost-table.ts";

/** A profile reduced to what callgrind holds: costs at sites, and calls from sites to functions. */
export interface CallGraph {
  readonly chains: InlineChains;
  /** Keyed by site, callee (`NONE` for the site's self cost), and 1 if the callee was on the stack already. */
  readonly costs: CostTable;
  /** The names of the roots, one for each process. */
  readonly processes: readonly string[];
  /** Keyed by process and the outermost function of its stacks. */
  readonly entries: CostTable;
}

export function buildCallGraph(profile: Profile): CallGraph {
  const chains = inlineChains(profile);
  const processRows = new Map<string, number>();
  const processOfThread = profile.threads.map(({ processName, pid }) =>
    numbered(processRows, `${processName} (pid ${pid})`.trim()),
  );
  const graph = { chains, costs: new CostTable(), processes: [...processRows.keys()], entries: new CostTable() };
  // Most sites only ever call one function, so each caches its last call and the row of that.
  const lastCalls = new Int32Array(2 * chains.function.length).fill(NONE);
  const getEventProfile = splitByEvent(profile);
  for (const event of profile.events.keys()) {
    const eventProfile = getEventProfile(event);
    addSelfCosts(graph, eventProfile, event);
    addCalls(graph, eventProfile, event, lastCalls);
    addProcessEntries(graph, eventProfile, event, processOfThread);
  }
  return graph;
}

function addSelfCosts({ chains, costs }: CallGraph, { samples, stacks }: Profile, event: number): void {
  for (let sample = 0; sample < samples.length; sample++) {
    const innermost = chains.first[stacks.location[samples.stack[sample]!]! + 1]! - 1;
    costs.addCost(costs.internRow(innermost, NONE, 0), event, samples.period[sample]!, samples.count[sample]!);
  }
}

function addCalls({ chains, costs }: CallGraph, profile: Profile, event: number, lastCalls: Int32Array): void {
  const periods = totalByStack(profile, profile.samples.period);
  const counts = totalByStack(profile, profile.samples.count);
  const { function: functionAt } = chains;
  walkCalls(profile, chains, (stack, caller, site, depth) => {
    // Deeper recursion would count a sample again, as the second entry's cost includes it.
    if (caller === NONE || depth > 2 || (counts[stack] === 0 && periods[stack] === 0)) return;
    const call = 2 * functionAt[site]! + depth - 1;
    if (lastCalls[2 * caller] !== call) {
      lastCalls[2 * caller] = call;
      lastCalls[2 * caller + 1] = costs.internRow(caller, functionAt[site]!, depth - 1);
    }
    costs.addCost(lastCalls[2 * caller + 1]!, event, periods[stack]!, counts[stack]!);
  });
}

/** For each stack, its outermost location. */
function getRootLocations({ length, parent, location }: StackTable): Int32Array {
  const roots = new Int32Array(length);
  for (let stack = 0; stack < length; stack++) {
    roots[stack] = parent[stack] === NONE ? location[stack]! : roots[parent[stack]!]!;
  }
  return roots;
}

function addProcessEntries(
  { chains, entries }: CallGraph,
  { samples, stacks }: Profile,
  event: number,
  processOfThread: readonly number[],
): void {
  const rootLocations = getRootLocations(stacks);
  for (let sample = 0; sample < samples.length; sample++) {
    const outermost = chains.function[chains.first[rootLocations[samples.stack[sample]!]!]!]!;
    const row = entries.internRow(processOfThread[samples.thread[sample]!]!, outermost, 0);
    entries.addCost(row, event, samples.period[sample]!, samples.count[sample]!);
  }
}
