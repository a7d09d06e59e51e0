import { printable } from "@perfloom/bytes";

export interface Column {
  readonly title: string;
  readonly align?: "left" | "right";
  /** Whether long cells may be truncated so that the table fits the terminal. */
  readonly shrinks?: boolean;
}

const GAP = "  ";
const MIN_SHRUNK_WIDTH = 12;
const ELLIPSIS = "…";
const ASCII_ONLY = /^[ -~]*$/;
const ZERO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/gu;
/** East Asian wide and fullwidth characters, and emoji. */
const DOUBLE_WIDTH =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}\p{Emoji_Presentation}]/gu;

/** Aligns rows under their titles. On a terminal it fits the width; elsewhere nothing is truncated. */
export function formatTable(columns: readonly Column[], rows: readonly (readonly string[])[]): string {
  return Array.from(formatTableLines(columns, rows)).join("");
}

/** `formatTable` line by line, for a table that may exceed V8's max string length. */
export function* formatTableLines(columns: readonly Column[], rows: readonly (readonly string[])[]): Generator<string> {
  const cells = [columns.map((column) => column.title), ...rows.map((row) => row.map(printable))];
  const widths = fitWidths(columns, cells);
  for (const row of cells) {
    const line = columns.map(({ align }, index) => {
      const text = truncateText(row[index] ?? "", widths[index]!);
      const isPadded = align === "right" || index < columns.length - 1;
      const padding = isPadded ? " ".repeat(widths[index]! - getDisplayWidth(text)) : "";
      return align === "right" ? padding + text : text + padding;
    });
    yield `${line.join(GAP).trimEnd()}\n`;
  }
}

function fitWidths(columns: readonly Column[], cells: readonly (readonly string[])[]): number[] {
  const widths = columns.map((_, index) =>
    cells.reduce((max, row) => Math.max(max, getDisplayWidth(row[index] ?? "")), 1),
  );
  const maxWidth = (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;
  let excess = widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length) - maxWidth;
  const shrinking = columns.flatMap((column, index) => (column.shrinks ? [index] : []));
  for (; excess > 0 && shrinking.length > 0; excess--) {
    const widest = shrinking.reduce((a, b) => (widths[a]! >= widths[b]! ? a : b));
    if (widths[widest]! <= MIN_SHRUNK_WIDTH) break;
    widths[widest]!--;
  }
  return widths;
}

function truncateText(text: string, maxWidth: number): string {
  if (getDisplayWidth(text) <= maxWidth) return text;
  let prefix = "";
  let width = ELLIPSIS.length;
  for (const character of text) {
    width += getDisplayWidth(character);
    if (width > maxWidth) break;
    prefix += character;
  }
  return prefix + ELLIPSIS;
}

/** The number of terminal columns that `text` occupies. */
function getDisplayWidth(text: string): number {
  if (ASCII_ONLY.test(text)) return text.length;
  const visible = text.replace(ZERO_WIDTH, "");
  return [...visible].length + (visible.match(DOUBLE_WIDTH)?.length ?? 0);
}
