import { NONE } from "@perfloom/records";
import { listAncestors, type TreeNode } from "../model/call-tree.ts";
import type { Box } from "../model/flame-layout.ts";
import type { Label } from "../model/labels.ts";
import { getPathCosts, isInlined } from "./facts.ts";
import { formatPlural } from "./format.ts";
import { getChangeColor, getFrameColor } from "./palette.ts";
import type { Store } from "./store.ts";

export const FRAME_HEIGHT = 20;
const FONT = "12px system-ui, sans-serif";
const TEXT_PADDING = 4;
const MIN_LABEL_WIDTH = 28;
const MIN_MATCH_WIDTH = 3;
const STRIPE_PERIOD = 4;
/** A change of this fraction of the larger cost gets the strongest colour. */
const FULL_CHANGE = 0.4;

/** Draws one row of the flame graph at `y`. */
export function paintRow(context: CanvasRenderingContext2D, store: Store, boxes: readonly Box[], y: number): void {
  const { explorer, palette, matches } = store;
  const narrowMatches: Box[] = [];
  for (const box of boxes) {
    const { node, role, x, width } = box;
    const isFunction = node.func !== NONE && (role === "frame" || role === "ancestor");
    const isMatch = matchesBox(store, box);
    if (isMatch && width < MIN_MATCH_WIDTH + 1) narrowMatches.push(box);
    const isItalic = isFunction && isInlined(explorer, node);
    context.globalAlpha = role === "ancestor" || (matches && !isMatch) ? 0.45 : 1;
    context.fillStyle = isMatch ? palette.match : isFunction ? getNodeColor(store, node, isItalic) : palette.neutral;
    context.fillRect(x, y, width > 3 ? width - 1 : width, FRAME_HEIGHT - 1);
    if (role === "bundle") {
      context.fillStyle = palette.muted;
      context.globalAlpha = 0.3;
      for (let offset = 1; offset < width - 2; offset += STRIPE_PERIOD)
        context.fillRect(x + offset, y, 1, FRAME_HEIGHT - 1);
    } else if (width >= MIN_LABEL_WIDTH) {
      context.globalAlpha = context.globalAlpha < 1 ? 0.75 : 1;
      context.fillStyle = palette.text;
      context.font = isItalic ? `italic ${FONT}` : FONT;
      const maxWidth = width - 2 * TEXT_PADDING;
      const plainText = role === "elision" ? `⋯ ${formatPlural(node.depth, "frame")}` : "all";
      const text = isFunction ? fitLabel(context, explorer.labels.get(node.func), maxWidth) : plainText;
      context.fillText(text, x + TEXT_PADDING, y + FRAME_HEIGHT / 2);
    }
  }
  context.globalAlpha = 1;
  context.fillStyle = palette.match;
  for (const { x } of narrowMatches) context.fillRect(Math.max(x - 1, 0), y, MIN_MATCH_WIDTH, FRAME_HEIGHT - 1);
}

/** A bundle matches if any frame that it hides does. */
export function matchesBox({ matches, explorer }: Store, { role, node, firstChild }: Box): boolean {
  if (!matches || role === "elision") return false;
  if (role !== "bundle") return matches.isMatch[node.func] === 1;
  const { tree, periods } = explorer.graph;
  return node.children!.some((child, index) => index >= firstChild && matches.hasMatchWithin(tree, child, periods));
}

function getNodeColor({ explorer, palette }: Store, node: TreeNode, isPale: boolean): string {
  const { labels, data, graph } = explorer;
  if (!data.comparison) return getFrameColor(palette, labels.getKind(node.func), labels.get(node.func).name, isPale);
  // A path is coloured if it changed in the direction in which its function did. If inverted, that is its first function.
  const row = data.comparison.rows[graph.tree.isInverted ? listAncestors(node)[1]!.func : node.func]!;
  const [old, now] = getPathCosts(explorer, node);
  if (old === now || ![row.self.verdict, row.total.verdict].includes(now > old ? "slower" : "faster"))
    return palette.neutral;
  return getChangeColor(palette, now > old, Math.min(Math.abs(now - old) / Math.max(old, now) / FULL_CHANGE, 1));
}

/** Drops leading scopes first, since the end of a name says the most. An ellipsis marks whatever is dropped. */
function fitLabel(context: CanvasRenderingContext2D, { scopes, name, qualifier }: Label, maxWidth: number): string {
  const measure = (text: string) => context.measureText(text).width;
  const ending = name + qualifier;
  const shortest = scopes.length > 0 ? `…${ending}` : ending;
  const shortestWidth = measure(shortest);
  if (shortestWidth > maxWidth) {
    let length = Math.min(Math.ceil((shortest.length * maxWidth) / shortestWidth), ending.length);
    while (length > 0 && measure(`${ending.slice(0, length)}…`) > maxWidth) length--;
    return `${ending.slice(0, length).trimEnd()}…`;
  }
  for (let dropped = 0; dropped < scopes.length; dropped++) {
    const text = `${dropped > 0 ? "…" : ""}${scopes.slice(dropped).join("")}${ending}`;
    if (measure(text) <= maxWidth) return text;
  }
  return shortest;
}
