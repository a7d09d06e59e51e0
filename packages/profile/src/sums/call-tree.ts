import { checkOption, TripleIndex } from "@perfloom/bytes";
import { NONE, type Profile } from "@perfloom/records";
import { type GroupingOptions, isSampleKey, type Partition, partitionProfile } from "./partitions.ts";
import { compareSubjects, eventTotals } from "./summarize.ts";
import type { Subject, Summary, TreeRow } from "./types.ts";

export interface CallTreeOptions extends GroupingOptions {
  /** `top-down`, the default, leads from callers to callees. `bottom-up` leads from self cost to its callers. */
  readonly direction?: "top-down" | "bottom-up";
  /** Paths with less than this fraction of their event's cost are left out. */
  readonly minFraction?: number;
}

interface TreeNode {
  subject: Subject;
  samples: number;
  self: number;
  total: number;
  children: TreeNode[];
}

/** Where a row of `samples` is on its way to the bottom of its stack. */
interface Cursor {
  readonly sample: number;
  stack: number;
  site: number;
}

/** For a root that is no code, such as that of truncated stacks, where the groups have no subject for it. */
const MARKER: Subject = { name: "[root]" };

/**
 * Each event's call tree, in preorder. Keys of code make the nodes, keys of samples make a root for each of their
 * values, and `only` chooses the code that paths start at.
 */
export function summarizeCallTree(profile: Profile, options: CallTreeOptions = {}): Summary<TreeRow> {
  const { by = "function", direction = "top-down", minFraction = 0 } = options;
  checkOption("direction", direction, ["top-down", "bottom-up"]);
  const getPartitions = partitionProfile(profile, options, "tree");
  // Calls within a binary or a file are no steps of a path through binaries or files.
  const codeKeys = [by].flat().filter((key) => !isSampleKey(key));
  const mergesRepeats =
    (codeKeys.length > 0 && codeKeys.every((key) => key === "dso" || key === "file")) || codeKeys.join() === "address";
  const build = direction === "top-down" ? buildTopDown : buildBottomUp;
  const events = eventTotals(profile).map((totals, event) => {
    const minCost = minFraction * Math.abs(totals.period);
    const roots = getPartitions(event).flatMap((partition) => {
      const children = build(partition, minCost, mergesRepeats);
      if (!partition.subject) return children;
      const total = partition.profile.samples.period.reduce((sum, period) => sum + period, 0);
      return children.length > 0 || (total >= minCost && !partition.isIncluded)
        ? [{ ...createNode(partition.subject), total, children }]
        : [];
    });
    return { ...totals, rows: flattenTree(roots.toArray()) };
  });
  return { by, events };
}

function createNode(subject: Subject): TreeNode {
  return { subject, samples: 0, self: 0, total: 0, children: [] };
}

function buildTopDown({ profile, groups, isIncluded }: Partition, minCost: number, mergesRepeats: boolean): TreeNode[] {
  const { stacks, samples } = profile;
  const paths = new TripleIndex();
  const pathByStack = new Int32Array(stacks.length);
  for (let stack = 0; stack < stacks.length; stack++) {
    let path = pathByStack[stacks.parent[stack]!] ?? NONE;
    const location = stacks.location[stack]!;
    for (let site = groups.first[location]!; site < groups.first[location + 1]!; site++) {
      const key = groups.key[site]!;
      const isSkipped = path === NONE ? isIncluded?.[site] === 0 : mergesRepeats && paths.key(path, 1) === key;
      if (!isSkipped) path = paths.intern(path, key, 0);
    }
    pathByStack[stack] = path;
  }
  const [counts, self] = [new Float64Array(paths.size), new Float64Array(paths.size)];
  for (let row = 0; row < samples.length; row++) {
    const path = pathByStack[samples.stack[row]!]!;
    if (path === NONE) continue;
    counts[path]! += samples.count[row]!;
    self[path]! += samples.period[row]!;
  }
  const parents = paths.column(0);
  const total = self.slice();
  for (let path = paths.size - 1; path >= 0; path--) if (parents[path] !== NONE) total[parents[path]!]! += total[path]!;

  const roots: TreeNode[] = [];
  const siblings = new Map([[NONE as number, roots]]);
  for (let path = 0; path < paths.size; path++) {
    if (total[path] === 0 || Math.abs(total[path]!) < minCost) continue;
    const subject = groups.subject(paths.key(path, 1)) ?? MARKER;
    const node = { ...createNode(subject), samples: counts[path]!, self: self[path]!, total: total[path]! };
    siblings.get(parents[path]!)?.push(node);
    siblings.set(path, node.children);
  }
  return roots;
}

/** The whole inverted tree has a node for each sample and frame, so only nodes that reach `minCost` are expanded. */
function buildBottomUp(
  { profile, groups, isIncluded }: Partition,
  minCost: number,
  mergesRepeats: boolean,
): TreeNode[] {
  const { stacks, samples } = profile;
  const { first, key } = groups;
  const getInnermostSite = (stack: number) => first[stacks.location[stack]! + 1]! - 1;
  const moveToCaller = (cursor: Cursor): boolean => {
    const calleeKey = key[cursor.site];
    do {
      if (cursor.site-- > first[stacks.location[cursor.stack]!]!) continue;
      cursor.stack = stacks.parent[cursor.stack]!;
      if (cursor.stack === NONE) return false;
      cursor.site = getInnermostSite(cursor.stack);
    } while (mergesRepeats && key[cursor.site] === calleeKey);
    return true;
  };

  const roots: TreeNode[] = [];
  const leaves = Array.from(samples.stack, (stack, sample) => ({ sample, stack, site: getInnermostSite(stack) }));
  const pending = [{ siblings: roots, cursors: leaves.filter(({ site }) => isIncluded?.[site] !== 0) }];
  for (let level = pending.pop(); level; level = pending.pop()) {
    for (const [groupKey, cursors] of Map.groupBy(level.cursors, ({ site }) => key[site]!)) {
      const sum = (column: Float64Array) => cursors.reduce((sum, { sample }) => sum + column[sample]!, 0);
      const total = sum(samples.period);
      if (total === 0 || Math.abs(total) < minCost) continue;
      const own = level.siblings === roots && { samples: sum(samples.count), self: total };
      const node = { ...createNode(groups.subject(groupKey) ?? MARKER), ...own, total };
      level.siblings.push(node);
      pending.push({ siblings: node.children, cursors: cursors.filter(moveToCaller) });
    }
  }
  return roots;
}

function flattenTree(roots: TreeNode[]): TreeRow[] {
  const rows: TreeRow[] = [];
  const pending: [TreeNode, number][] = [];
  const pushNodes = (nodes: TreeNode[], depth: number) => {
    nodes.sort((a, b) => a.total - b.total || compareSubjects(b.subject, a.subject));
    for (const node of nodes) pending.push([node, depth]);
  };
  pushNodes(roots, 0);
  for (let entry = pending.pop(); entry; entry = pending.pop()) {
    const [{ subject, children, ...costs }, depth] = entry;
    rows.push({ ...subject, ...costs, depth });
    pushNodes(children, depth + 1);
  }
  return rows;
}
