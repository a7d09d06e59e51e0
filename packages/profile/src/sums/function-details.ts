import { PerfloomError } from "@perfloom/bytes";
import { NONE, type Profile } from "@perfloom/records";
import { splitByEvent } from "../event-profiles.ts";
import { type InlineChains, inlineChains } from "../inline-chains.ts";
import { matchFunctions, type Pattern } from "../shaping/patterns.ts";
import { amountsOf, totalByStack } from "../stack-costs.ts";
import { SumTable } from "../sum-table.ts";
import { getFunctionSubject, groupByFunction, groupByLine } from "./groups.ts";
import { compareSubjects, compareText, createRowLookup, eventTotals } from "./summarize.ts";
import type { CallRow, FunctionDetail, FunctionDetails } from "./types.ts";
import { type Preorder, preorder, RecursionTracker, walkSites } from "./walk.ts";

const NAMES_SUGGESTED = 3;

/** One function's callers, callees and source lines. `pattern` is as for `shapeProfile`, and must leave one name. */
export function describeFunction(profile: Profile, pattern: Pattern): FunctionDetails {
  const chains = inlineChains(profile);
  const chosen = chooseFunctions(profile, chains, pattern);
  const getEventProfile = splitByEvent(profile);
  const [functions, lines] = [groupByFunction(profile, chains), groupByLine(profile, chains)];

  const detailsIn = (event: number): FunctionDetail[] => {
    const eventProfile = getEventProfile(event);
    const order = preorder(eventProfile.stacks);
    const functionAt = createRowLookup(eventProfile, functions, order, 0);
    const lineAt = createRowLookup(eventProfile, lines, order, 0);
    const details = new Map<number, FunctionDetail>();
    for (const func of chosen) {
      const row = functionAt(func);
      if (row) details.set(func, { ...row, callers: [], callees: [], lines: [] });
    }
    for (let key = 0; key < lines.count; key++) {
      const detail = details.get(lines.getFunction(key));
      const row = detail && lineAt(key);
      if (row) detail.lines.push(row);
    }
    const calls = sumCalls(eventProfile, chains, order, chosen, 0);
    for (let call = 0; call < calls.length; call++) {
      const [caller, callee, total] = [calls.keys.key(call, 0), calls.keys.key(call, 1), calls.sum(call, 0)];
      details.get(callee)?.callers.push({ ...getFunctionSubject(profile, caller), total });
      details.get(caller)?.callees.push({ ...getFunctionSubject(profile, callee), total });
    }
    for (const detail of details.values()) {
      detail.callers.sort(heaviestFirst);
      detail.callees.sort(heaviestFirst);
      detail.lines.sort((a, b) => compareText(a.file ?? "", b.file ?? "") || (a.line ?? 0) - (b.line ?? 0));
    }
    return [...details.values()].sort(heaviestFirst);
  };
  return {
    events: eventTotals(profile).map((totals, event) => ({ ...totals, rows: totals.samples ? detailsIn(event) : [] })),
  };
}

function heaviestFirst(a: CallRow, b: CallRow): number {
  return b.total - a.total || compareSubjects(a, b);
}

/** Functions that only branches lead to are on no stack, and so are no candidates. */
export function chooseFunctions(profile: Profile, chains: InlineChains, pattern: Pattern): Set<number> {
  const { functions, stacks, locations } = profile;
  const onStack = new Uint8Array(locations.length);
  for (let stack = 0; stack < stacks.length; stack++) onStack[stacks.location[stack]!] = 1;
  const candidates = [...new Set(chains.function.filter((_, site) => onStack[chains.location[site]!]))];
  const found = matchFunctions(
    pattern,
    candidates.map((row) => functions.name[row]!),
    candidates.map((row) => functions.linkageName[row]!),
  ).map((index) => candidates[index]!);

  const exact = found.filter((row) => functions.name[row] === String(pattern).trim());
  const chosen = exact.length > 0 ? exact : found;
  const names = [...new Set(chosen.map((row) => functions.name[row]!))].sort((a, b) => a.length - b.length);
  if (names.length > 1) {
    const some = names.slice(0, NAMES_SUGGESTED).join('", "');
    throw new PerfloomError(
      "ambiguous-function",
      `"${pattern}" matches ${names.length} functions, such as "${some}"; give one of them in full`,
    );
  }
  return new Set(chosen);
}

/** The cost of each call from or to a chosen function, keyed by caller and callee. */
export function sumCalls(profile: Profile, chains: InlineChains, order: Preorder, chosen: Set<number>, event: number) {
  const { function: functions } = chains;
  const isChosen = new Uint8Array(profile.functions.length).map((_, func) => Number(chosen.has(func)));
  const totals = totalByStack(profile, amountsOf(profile, "period", event));
  const positions = new Int32Array(order.stack.length);
  for (let position = 0; position < positions.length; position++) positions[order.stack[position]!] = position;
  const calls = new SumTable(1);
  const tracker = new RecursionTracker(0);
  walkSites(profile.stacks, order, groupByFunction(profile, chains), (stack, callerSite, site) => {
    const [caller, callee] = [functions[callerSite] ?? NONE, functions[site]!];
    if (totals[stack] === 0 || caller === NONE || !(isChosen[caller] || isChosen[callee])) return;
    const call = calls.row(caller, callee, 0);
    tracker.moveTo(positions[stack]!);
    if (tracker.enter(call, order.end[positions[stack]!]!) === 1) calls.add(call, 0, totals[stack]!);
  });
  return calls;
}
