export interface Jump {
  readonly from: number;
  readonly to: number;
}

const MAX_LANES = 6;
/** A longer line cannot be followed by eye. */
const MAX_SPAN = 200;
const [UP, DOWN, LEFT, RIGHT] = [1, 2, 4, 8];
/** By the sum of the directions that a cell connects. */
const BOX_CHARACTERS = " │││─┘┐┤─└┌├─┴┬┼";

/**
 * A gutter for each of `rowCount` rows, in which lines join jumps to their targets, the shorter ones inside.
 * A jump that gets no lane has `↑` or `↓`.
 */
export function drawArrows(rowCount: number, jumps: readonly Jump[]): string[] {
  const lanes: Uint8Array[] = [];
  const heads = new Array<string>(rowCount).fill(" ");
  const horizontals: { row: number; lane: number }[] = [];
  const getSpan = ({ from, to }: Jump) => Math.abs(from - to);
  for (const jump of jumps.toSorted((a, b) => getSpan(a) - getSpan(b))) {
    const { from, to } = jump;
    const [top, bottom] = [Math.min(from, to), Math.max(from, to)];
    const isDrawable = top < bottom && bottom - top <= MAX_SPAN;
    let lane = isDrawable
      ? lanes.findIndex((cells) => cells.subarray(top, bottom + 1).every((cell) => cell === 0))
      : -1;
    if (lane < 0 && isDrawable && lanes.length < MAX_LANES) lane = lanes.push(new Uint8Array(rowCount)) - 1;
    if (heads[from] !== ">" || lane < 0) heads[from] = lane >= 0 ? "─" : to > from ? "↓" : "↑";
    if (!"↑↓".includes(heads[to]!)) heads[to] = ">";
    if (lane < 0) continue;
    lanes[lane]!.fill(UP | DOWN, top + 1, bottom);
    lanes[lane]![top] = DOWN | RIGHT;
    lanes[lane]![bottom] = UP | RIGHT;
    horizontals.push({ row: top, lane }, { row: bottom, lane });
  }
  for (const { row, lane } of horizontals) {
    for (const cells of lanes.slice(0, lane)) cells[row]! |= LEFT | RIGHT;
  }
  const outermostFirst = lanes.toReversed();
  return heads.map((head, row) => outermostFirst.map((cells) => BOX_CHARACTERS[cells[row]!]).join("") + head);
}
