import { type OutputBuffer, TripleIndex, withRoom } from "@perfloom/bytes";
import { NONE } from "@perfloom/records";
import { formatInteger } from "./header.ts";

const INITIAL_CAPACITY = 16;

/**
 * Rows keyed by three integers, each with a sample count and a cost per event. A row is a linked list of cells, one
 * for each event that it occurs in, so memory does not grow with rows times events. Add events in ascending order.
 */
export class CostTable {
  readonly keys = new TripleIndex();
  #sampleCounts = new Float64Array(INITIAL_CAPACITY);
  /** For each row, its cells of the lowest and the highest event. Cell 0 is the end of every list. */
  #firstCells = new Int32Array(INITIAL_CAPACITY);
  #lastCells = new Int32Array(INITIAL_CAPACITY);
  #nextCells = new Int32Array(INITIAL_CAPACITY);
  #cellEvents = new Int32Array(INITIAL_CAPACITY).fill(NONE, 0, 1);
  #cellCosts = new Float64Array(INITIAL_CAPACITY);
  #cellCount = 1;

  internRow(first: number, second: number, third: number): number {
    const row = this.keys.intern(first, second, third);
    if (row === this.#lastCells.length) {
      this.#firstCells = withRoom(this.#firstCells, row + 1);
      this.#lastCells = withRoom(this.#lastCells, row + 1);
      this.#sampleCounts = withRoom(this.#sampleCounts, row + 1);
    }
    return row;
  }

  addCost(row: number, event: number, cost: number, sampleCount: number): void {
    if (this.#cellEvents[this.#lastCells[row]!] !== event) this.#appendCell(row, event);
    this.#cellCosts[this.#lastCells[row]!]! += cost;
    this.#sampleCounts[row]! += sampleCount;
  }

  getSampleCount(row: number): number {
    return this.#sampleCounts[row]!;
  }

  /** Ends a line with a cost for each event. Trailing events with no cost are omitted, as the format allows. */
  writeCosts(output: OutputBuffer, row: number): void {
    let event = 0;
    for (let cell = this.#firstCells[row]!; cell !== 0; cell = this.#nextCells[cell]!, event++) {
      for (; event < this.#cellEvents[cell]!; event++) output.writeAscii(" 0");
      output.writeAscii(" ");
      writeCount(output, this.#cellCosts[cell]!);
    }
    output.writeAscii("\n");
  }

  #appendCell(row: number, event: number): void {
    const cell = this.#cellCount++;
    if (cell === this.#cellEvents.length) {
      this.#nextCells = withRoom(this.#nextCells, cell + 1);
      this.#cellEvents = withRoom(this.#cellEvents, cell + 1);
      this.#cellCosts = withRoom(this.#cellCosts, cell + 1);
    }
    if (this.#lastCells[row] === 0) this.#firstCells[row] = cell;
    else this.#nextCells[this.#lastCells[row]!] = cell;
    this.#cellEvents[cell] = event;
    this.#lastCells[row] = cell;
  }
}

export function writeCount(output: OutputBuffer, count: number): void {
  if (count >= 0 && Number.isSafeInteger(count)) output.writeInteger(count);
  else output.writeAscii(formatInteger(count));
}
