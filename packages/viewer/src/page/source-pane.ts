import { printable } from "@perfloom/bytes";
import { NONE } from "@perfloom/records";
import type { CodeSource, SourceText } from "../data/page-data.ts";
import type { LineCost } from "../model/selection.ts";
import { createCodeCells, findMaxCost, renderChoices } from "./code-cells.ts";
import { createSpan, getElement } from "./dom.ts";
import type { Store } from "./store.ts";
import { VirtualList } from "./virtual-list.ts";

interface SourceRow {
  readonly line: number;
  readonly text: string;
  readonly cost: LineCost | undefined;
}

/** The builds whose text of a file is compared. A script may be in the dumps of thousands of processes. */
const MAX_BINARY_COUNT = 8;
const TAB_WIDTH = 4;

/** A function's source file, with the cost of each of its lines. */
export class SourcePane {
  readonly #store: Store;
  readonly #code: CodeSource;
  readonly #list: VirtualList<SourceRow>;
  #rows: SourceRow[] = [];
  #maxCost = findMaxCost([]);
  #file = NONE;
  #subject = "";

  constructor(store: Store, code: CodeSource) {
    this.#store = store;
    this.#code = code;
    this.#list = new VirtualList<SourceRow>("source-lines", {
      renderRow: ({ line, text, cost }, element) =>
        element.append(
          ...createCodeCells(store.explorer, cost, this.#maxCost),
          createSpan("number", String(line || "?")),
          createSpan("code", text),
        ),
      onSelect: ({ line }) => store.update({ file: this.#file, line }, "replace"),
    });
    getElement("source-file").onchange = ({ target }) =>
      store.update({ file: Number((target as HTMLSelectElement).value), line: undefined });
  }

  /** Returns a function that shows what was loaded. */
  async load(func: number): Promise<() => void> {
    const { explorer, state } = this.#store;
    const { files } = explorer.profile;
    const linesByFile = Map.groupBy(explorer.selection.listLines(func), ({ file }) => file);
    const knownFiles = [...linesByFile.keys()].filter((file) => file !== NONE);
    const file = linesByFile.has(state.file!) ? state.file! : (knownFiles[0] ?? NONE);
    const lines = linesByFile.get(file) ?? [];
    const source = file === NONE ? { problem: "the code has no line information" } : await this.#readSource(func, file);

    return () => {
      const choices = Array.from(linesByFile.keys(), (row): [number, string] => [
        row,
        files[row] ?? "(no line information)",
      ]);
      renderChoices("source-file", choices, file);
      getElement("source-problem").textContent = printable(describeSource(source));
      this.#file = file;
      this.#maxCost = findMaxCost(lines);
      this.#rows = createRows(lines, "text" in source ? source.text.replace(/\r?\n$/, "").split(/\r?\n/) : []);
      this.#list.update(this.#rows, -1);
      const subject = `${func} ${file}`;
      const line = state.line ?? lines[0]?.line;
      if (subject !== this.#subject)
        this.#list.scrollToRow(
          this.#rows.findIndex((row) => row.line === line),
          "center",
        );
      this.#subject = subject;
    };
  }

  renderCursor(line: number | undefined): void {
    const index = this.#rows.findIndex((row) => row.line === line);
    this.#list.update(this.#rows, index);
    if (index >= 0) this.#list.scrollToRow(index);
  }

  async #readSource(func: number, file: number): Promise<SourceText> {
    const { index, profile } = this.#store.explorer;
    const sites = index.listSites(func).filter((site) => profile.frames.file[index.chains.frame[site]!] === file);
    const binaries = new Set(sites.map((site) => profile.locations.binary[index.chains.location[site]!]!));
    const sources = await Promise.all(
      [...binaries].slice(0, MAX_BINARY_COUNT).map((binary) => this.#code.readSource(binary, file)),
    );
    const texts = new Set(sources.map((source) => ("text" in source ? source.text : undefined)));
    return texts.size > 1 ? { problem: "the profile has several builds, whose text may differ" } : sources[0]!;
  }
}

function describeSource(source: SourceText): string {
  if ("problem" in source) return `No source text: ${source.problem}.`;
  return source.caveat ? `This text may not be what was compiled: ${source.caveat}.` : "";
}

/** Every line of the text, and the lines with a cost that it lacks. */
function createRows(lines: readonly LineCost[], texts: readonly string[]): SourceRow[] {
  const costs = new Map(lines.map((cost) => [cost.line, cost]));
  const numbers = new Set([...texts.map((_, index) => index + 1), ...costs.keys()]);
  return [...numbers]
    .sort((a, b) => a - b)
    .map((line) => ({ line, text: printable(expandTabs(texts[line - 1] ?? "")), cost: costs.get(line) }));
}

function expandTabs(text: string): string {
  return text.split("\t").reduce((before, part) => before + " ".repeat(TAB_WIDTH - (before.length % TAB_WIDTH)) + part);
}
