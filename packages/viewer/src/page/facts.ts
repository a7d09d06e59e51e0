// What the tooltip and the details say of a function and of a path.
import { NONE } from "@perfloom/records";
import type { ComparisonRow } from "../data/page-data.ts";
import type { TreeNode } from "../model/call-tree.ts";
import type { Explorer } from "../model/explorer.ts";
import type { CodeKind } from "../model/labels.ts";
import { describeChange, describeCost } from "./cells.ts";
import { createElement } from "./dom.ts";
import { formatPlural } from "./format.ts";

export type Fact = [label: string, text: string];

const KIND_NAMES: Record<CodeKind, string> = { native: "Native", jit: "JIT", kernel: "Kernel", unknown: "" };

export function renderFacts(facts: readonly Fact[]): HTMLElement {
  const items = facts.flatMap(([label, text]) => [createElement("dt", {}, label), createElement("dd", {}, text)]);
  return createElement("dl", {}, ...items);
}

export function describeOrigin({ labels }: Explorer, func: number, isInlined = false): string {
  const parts = [
    KIND_NAMES[labels.getKind(func)],
    isInlined && "inlined",
    labels.getBinary(func),
    labels.getDeclaration(func),
  ];
  return parts.filter(Boolean).join(" · ");
}

/** Whether most of a node's cost is in inlined copies of its function. */
export function isInlined({ graph, index }: Explorer, node: TreeNode): boolean {
  const { isInlined } = index.calls;
  return graph.tree.sumCalls(node, (call) => isInlined[call] === 1) > node.total / 2;
}

/** Of a comparison: a node's scaled old cost, and its new cost. */
export function getPathCosts({ graph, data }: Explorer, node: TreeNode): [old: number, now: number] {
  const [old, now] = graph.periodsBySide.map((periods) => graph.tree.weigh(node, periods));
  return [old! * data.comparison!.scale, now!];
}

export function listPathFacts(explorer: Explorer, node: TreeNode): Fact[] {
  const { tree, counts } = explorer.graph;
  const sampleCount = explorer.event.lacksSampleCounts ? "" : ` · ${formatPlural(tree.weigh(node, counts), "sample")}`;
  const facts: Fact[] = [["Total", describeCost(explorer, node.total) + sampleCount]];
  if (node.func !== NONE) facts.push(["Self", describeCost(explorer, tree.getSelf(node))]);
  // `diffProfiles` tests functions, so a path has no verdict of its own.
  if (explorer.data.comparison)
    facts.push(["Change", `${describeChange(explorer, ...getPathCosts(explorer, node))} · not tested`]);
  return facts;
}

export function listFunctionFacts(explorer: Explorer, func: number): Fact[] {
  const row = explorer.data.comparison?.rows[func];
  const describeVerdict = ({ old, new: now, verdict }: ComparisonRow["self"]) =>
    `${describeChange(explorer, old, now)} · ${verdict === "noise" ? "within noise" : verdict}`;
  const describe = (kind: "self" | "total") =>
    row ? describeVerdict(row[kind]) : describeCost(explorer, explorer.selection.functionCosts[kind][func]!);
  return [
    ["Total", describe("total")],
    ["Self", describe("self")],
  ];
}
