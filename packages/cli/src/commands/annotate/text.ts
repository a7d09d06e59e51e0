import type { AnnotatedFunction, AnnotatedInstruction, AnnotatedLine, Annotation, Costs } from "@perfloom/annotate";
import { printable } from "@perfloom/bytes";
import { createPathShortener } from "@perfloom/profile";
import { formatCount, formatPercent, formatPlural } from "../../format.ts";
import { type Field, formatCost, formatHeading, formatRowLines } from "../report/fields.ts";
import { drawArrows } from "./arrows.ts";
import type { Layout } from "./flags.ts";

export interface TextOptions {
  layout: Layout;
  percent: "event" | "function";
}

const TAB_WIDTH = 8;
/** A minified script has one line. */
const MAX_LINE_LENGTH = 240;
/** Beside the source, one long target name must not widen every row. */
const MAX_INSTRUCTION_WIDTH = 48;

/** An instruction, or a source line between instructions. */
interface Row {
  readonly instruction?: AnnotatedInstruction;
  readonly source?: string;
}

export function* formatAnnotation({ event, functions }: Annotation, options: TextOptions): Generator<string> {
  yield formatHeading(event);
  for (const func of functions) yield* new FunctionFormatter(func, event, options).format();
}

class FunctionFormatter {
  readonly #function: AnnotatedFunction;
  readonly #event: Annotation["event"];
  readonly #options: TextOptions;
  readonly #shortenPath: (path: string) => string;

  constructor(func: AnnotatedFunction, event: Annotation["event"], options: TextOptions) {
    this.#function = func;
    this.#event = event;
    this.#options = options;
    this.#shortenPath = createPathShortener(func.sources.map(({ path }) => path));
  }

  *format(): Generator<string> {
    const { lines, blocks, instructions } = this.#function;
    const { layout } = this.#options;
    yield* this.#formatTitle();
    const hasLines = lines.some(({ line }) => line > 0);
    if (!hasLines && (layout === "source" || blocks.length === 0)) yield "\nNo source lines are known.\n";
    if (hasLines && layout !== "assembly") yield* this.#formatSource();
    if (layout === "source") return;
    for (const [blockIndex, indices] of Map.groupBy(instructions.keys(), (index) => instructions[index]!.blockIndex)) {
      const { name, isInlined, address, size, problem } = blocks[blockIndex]!;
      const extent = size > 0 ? `, ${formatPlural(size, "byte")}` : "";
      yield `\n${isInlined ? "Inlined in " : ""}${printable(name)} at ${address}${extent}\n`;
      if (problem) yield `  no disassembly: ${printable(problem)}\n`;
      yield* this.#formatInstructions(indices, hasLines ? layout : "assembly");
    }
  }

  *#formatTitle(): Generator<string> {
    const { name, binary, file, line, self, inlined, total, sources } = this.#function;
    const format = (cost: number) => formatPercent(this.#event.period && cost / this.#event.period);
    yield `\n${printable(name)}\n  ${printable(binary + (file ? `, ${file}${line ? `:${line}` : ""}` : ""))}\n`;
    yield `  self ${format(self)}, ${inlined ? `inlined code ${format(inlined)}, ` : ""}total ${format(total)}\n`;
    const problems = sources.filter(({ status }) => status !== "current");
    for (const [detail, group] of Map.groupBy(problems, ({ detail }) => detail)) {
      const label = group[0]!.status === "unverified" ? "unverified source" : "no source";
      yield `  ${label} for ${printable(`${group.map(({ path }) => this.#shortenPath(path)).join(", ")}: ${detail}`)}\n`;
    }
  }

  *#formatSource(): Generator<string> {
    const { lines } = this.#function;
    // Inlined lines that cost nothing would bury the function's own.
    const shown = lines.filter(({ depth, line, total }) => (depth === 0 && line > 0) || total !== 0);
    const fields: Field<AnnotatedLine>[] = [
      ...this.#createCostFields<AnnotatedLine>((line) => line),
      { title: "Line", align: "right", cell: (line) => this.#formatPosition(line) },
      { title: "Source", shrinks: true, cell: formatLineText },
    ];
    yield "\n";
    yield* formatRowLines(fields, shown, Number.POSITIVE_INFINITY);
  }

  #formatInstructions(indices: readonly number[], layout: Layout): Generator<string> {
    const { instructions } = this.#function;
    const rows: Row[] = [];
    const rowIndices = new Map<number | undefined, number>();
    let previousChain: AnnotatedLine[] = [];
    for (const index of indices) {
      const instruction = instructions[index]!;
      const chain = layout === "assembly" ? [] : this.#getChain(instruction.lineIndex);
      const isReturnToCaller = chain.length < previousChain.length && chain.at(-1) === previousChain[chain.length - 1];
      const changed = isReturnToCaller ? chain.slice(-1) : chain.filter((line, depth) => line !== previousChain[depth]);
      const sources = changed.map((line) => `${this.#formatPosition(line)}: ${formatLineText(line, true)}`);
      const source = layout === "side-by-side" ? sources.pop() : undefined;
      for (const source of sources) rows.push({ source });
      rowIndices.set(index, rows.push({ instruction, source }) - 1);
      previousChain = chain;
    }
    const jumps = indices.flatMap((index) => {
      const to = rowIndices.get(instructions[index]!.targetIndex);
      return to === undefined ? [] : [{ from: rowIndices.get(index)!, to }];
    });
    const arrows = drawArrows(rows.length, jumps);
    const drawn = rows.map((row, index) => ({ ...row, arrow: arrows[index]! }));

    type DrawnRow = (typeof drawn)[number];
    const fields: Field<DrawnRow>[] = this.#createCostFields<DrawnRow>((row) => row.instruction);
    if (rows.some(({ instruction }) => instruction?.runs || instruction?.branch)) {
      fields.push(
        {
          title: "Runs",
          align: "right",
          cell: ({ instruction }) => (instruction?.runs ? formatCount(instruction.runs) : ""),
        },
        { title: "Branch", cell: ({ instruction }) => formatBranch(instruction?.branch) },
      );
    }
    const isBeside = layout === "side-by-side";
    fields.push(
      { title: "Address", align: "right", cell: ({ instruction }) => instruction?.address ?? "" },
      {
        title: "Instruction",
        shrinks: true,
        cell({ instruction, source, arrow }) {
          if (!instruction) return isBeside ? arrow : `${arrow} ${source}`;
          const text = instruction.text + (instruction.callees ? `  # calls ${instruction.callees.join(", ")}` : "");
          return isBeside
            ? `${arrow} ${truncate(text, MAX_INSTRUCTION_WIDTH)}`
            : `${arrow} ${layout === "assembly" ? "" : "    "}${text}`;
        },
      },
    );
    if (isBeside) fields.push({ title: "Source", shrinks: true, cell: ({ source }) => source ?? "" });
    return formatRowLines(fields, drawn, Number.POSITIVE_INFINITY);
  }

  /** A line after the calls that it was inlined at. */
  #getChain(lineIndex: number | undefined): AnnotatedLine[] {
    const { lines } = this.#function;
    const chain: AnnotatedLine[] = [];
    for (let index = lineIndex; index !== undefined; index = lines[index]!.parentIndex) chain.push(lines[index]!);
    return chain.reverse();
  }

  #formatPosition({ file, line }: AnnotatedLine): string {
    const number = line > 0 ? String(line) : "?";
    return !file || file === this.#function.file ? number : `${this.#shortenPath(file)}:${number}`;
  }

  #createCostFields<Item>(getCosts: (row: Item) => Costs | undefined): Field<Item>[] {
    const { period, lacksSampleCounts, unit } = this.#event;
    const base = this.#options.percent === "function" ? this.#function.total : period;
    const createField = (title: string, key: keyof Costs, format: (value: number) => string): Field<Item> => ({
      title,
      align: "right",
      cell: (row) => (getCosts(row)?.[key] ? format(getCosts(row)![key]) : ""),
    });
    const formatFraction = (cost: number) => formatPercent(base && cost / base);
    return [
      createField("Self", "self", formatFraction),
      createField("Total", "total", formatFraction),
      lacksSampleCounts
        ? createField("Self cost", "self", (cost) => formatCost(cost, unit))
        : createField("Samples", "samples", formatCount),
    ];
  }
}

function formatLineText({ text = "", depth, function: name }: AnnotatedLine, isTrimmed = false): string {
  const expanded = truncate(text, MAX_LINE_LENGTH).replace(/([^\t]*)\t/g, (_, run: string) =>
    run.padEnd(run.length + TAB_WIDTH - (run.length % TAB_WIDTH)),
  );
  if (depth === 0) return isTrimmed ? expanded.trim() : expanded;
  return `${"  ".repeat(depth)}↳ ${text && `${expanded.trim()}  `}[${name}]`;
}

function formatBranch(branch: AnnotatedInstruction["branch"]): string {
  if (!branch) return "";
  const { taken, notTaken, mispredicted } = branch;
  const counts = `taken ${formatCount(taken)} of ${formatCount(taken + notTaken)}`;
  return mispredicted ? `${counts}, ${formatCount(mispredicted)} mispredicted` : counts;
}

function truncate(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength - 1).toWellFormed()}…` : text;
}
