import { lastAtOrBelow, printable } from "@perfloom/bytes";
import { NONE } from "@perfloom/records";
import type { CodeSource, Instruction } from "../data/page-data.ts";
import { listSymbols, sumByInstruction } from "../model/instructions.ts";
import { createCodeCells, findMaxCost, renderChoices } from "./code-cells.ts";
import { explainMissingCode } from "./code-source.ts";
import { createSpan, getElement } from "./dom.ts";
import { formatRatio, getBaseName } from "./format.ts";
import type { Store } from "./store.ts";
import { VirtualList } from "./virtual-list.ts";

interface InstructionRow extends Instruction {
  readonly self: number;
  readonly total: number;
  /** Its position in the shown function, through any inlined calls. `file` is a row of `files`. */
  readonly position: { readonly file: number; readonly line: number } | undefined;
}

/** The machine code that holds a function, with the cost of each instruction. */
export class AssemblyPane {
  readonly #store: Store;
  readonly #code: CodeSource;
  readonly #list: VirtualList<InstructionRow>;
  #rows: InstructionRow[] = [];
  #maxCost = findMaxCost([]);
  #cursor = -1;
  #subject = "";

  constructor(store: Store, code: CodeSource) {
    this.#store = store;
    this.#code = code;
    this.#list = new VirtualList<InstructionRow>("assembly-lines", {
      renderRow: (row, element) => this.#renderRow(row, element),
      onSelect: (row) => this.#select(this.#rows.indexOf(row)),
      onActivate: ({ target = NONE }) => {
        const index = this.#rows.findIndex(({ address }) => address === target);
        if (index >= 0) this.#select(index);
      },
    });
    getElement("assembly-symbol").onchange = ({ target }) =>
      store.update({ symbol: Number((target as HTMLSelectElement).value) });
  }

  /** Returns a function that shows what was loaded. */
  async load(func: number): Promise<() => void> {
    const { explorer, state } = this.#store;
    const { index, selection, labels, data } = explorer;
    const symbols = listSymbols(index, selection, func);
    const symbol = (symbols.find((row) => row.symbol === state.symbol) ?? symbols[0])?.symbol ?? NONE;
    const problem = data.code
      ? "the profile does not tell where the function's machine code is"
      : explainMissingCode(data);
    const disassembly = symbol === NONE ? { problem } : await this.#code.disassemble(symbol);

    return () => {
      const choices = symbols.map(({ symbol: row, owner, self }): [number, string] => {
        const name = `${owner === func ? "" : "inlined in "}${labels.get(owner).text}`;
        return [row, `${name} · ${formatRatio(self, selection.cost)} self`];
      });
      renderChoices("assembly-symbol", choices, symbol);
      getElement("assembly-problem").textContent =
        "problem" in disassembly ? `No assembly: ${printable(disassembly.problem)}.` : "";
      const instructions = "problem" in disassembly ? [] : disassembly.instructions;
      const { self, total } = sumByInstruction(index, selection, symbol, instructions);
      const positions = this.#findPositions(func, symbol, instructions);
      this.#rows = instructions.map((row, at) => ({
        ...row,
        self: self[at]!,
        total: total[at]!,
        position: positions[at],
      }));
      this.#maxCost = findMaxCost(this.#rows);
      const subject = `${func} ${symbol}`;
      if (subject !== this.#subject) this.#cursor = -1;
      this.#list.update(this.#rows, this.#cursor);
      if (subject !== this.#subject)
        this.#list.scrollToRow(
          this.#findHottest(({ position }) => position !== undefined),
          "center",
        );
      this.#subject = subject;
    };
  }

  /** Marks the instructions of the selected source line. */
  renderCursor(): void {
    const isAtCursor = this.#rows[this.#cursor] && this.#isOnSelectedLine(this.#rows[this.#cursor]!);
    const index = isAtCursor ? NONE : this.#findHottest((row) => this.#isOnSelectedLine(row));
    this.#list.update(this.#rows, this.#cursor);
    if (index >= 0) this.#list.scrollToRow(index, "center");
  }

  /** Sampled instructions have the profile's inline frames. The others have only their innermost line. */
  #findPositions(func: number, symbol: number, instructions: readonly Instruction[]): InstructionRow["position"][] {
    const { index, profile } = this.#store.explorer;
    const fileRows = new Map(profile.files.map((path, row) => [path, row]));
    const ownFiles = new Set<number>();
    const positions: InstructionRow["position"][] = [];
    const addresses = instructions.map(({ address }) => address);
    for (const site of index.listSites(func)) {
      const [location, frame] = [index.chains.location[site]!, index.chains.frame[site]!];
      ownFiles.add(profile.frames.file[frame]!);
      if (profile.locations.nativeSymbol[location] !== symbol) continue;
      const position = { file: profile.frames.file[frame]!, line: profile.frames.line[frame]! };
      positions[lastAtOrBelow(addresses, profile.locations.address[location]!)] = position;
    }
    return instructions.map(({ file: path = "", line }, at) => {
      const file = fileRows.get(path);
      return positions[at] ?? (line && file !== undefined && ownFiles.has(file) ? { file, line } : undefined);
    });
  }

  #isOnSelectedLine({ position }: InstructionRow): boolean {
    const { file, line } = this.#store.state;
    return position !== undefined && position.line === line && position.file === file;
  }

  #findHottest(isCandidate: (row: InstructionRow) => boolean): number {
    const [hottest] = this.#rows.filter(isCandidate).sort((a, b) => b.self - a.self || b.total - a.total);
    return this.#rows.indexOf(hottest!);
  }

  #select(index: number): void {
    const { file = this.#store.state.file, line } = this.#rows[index]!.position ?? {};
    this.#cursor = index;
    this.#store.update({ file, line }, "replace");
    this.#list.update(this.#rows, index);
    this.#list.scrollToRow(index);
  }

  #renderRow(row: InstructionRow, element: HTMLElement): void {
    const { address, label, target, text, file, line } = row;
    element.classList.toggle("related", this.#isOnSelectedLine(row));
    element.classList.toggle("jump-target", address === this.#rows[this.#cursor]?.target);
    element.append(
      ...createCodeCells(this.#store.explorer, row, this.#maxCost),
      createSpan("number", label),
      createSpan("jump", target === undefined ? "" : target > address ? "↓" : "↑"),
      createSpan("code", printable(text)),
      createSpan("position", file && line ? `${printable(getBaseName(file))}:${line}` : ""),
    );
  }
}
