import type { Profile } from "@perfloom/records";
import type { InlineChains } from "./inline-chains.ts";
import { type CallVisitor, preorder, walkSites } from "./sums/walk.ts";

export type { CallVisitor };

/** Visits the tree of stacks depth first, callers before callees. */
export function walkCalls({ stacks, functions }: Profile, chains: InlineChains, visit: CallVisitor): void {
  walkSites(stacks, preorder(stacks), { count: functions.length, first: chains.first, key: chains.function }, visit);
}
