import { countingSort, withRoom } from "@perfloom/bytes";
import type { CallTable } from "./call-table.ts";

/**
 * With the samples ordered by their innermost call, those under any call are one range. So a total is a difference of
 * two prefix sums, and a new selection costs a pass over the samples rather than over the far more numerous calls.
 */
export class SampleRanges {
  readonly #calls: CallTable;
  readonly #functionCount: number;
  readonly #order: Int32Array;
  /** For each call, the position in `#order` of the first sample at or after it. */
  readonly #starts: Int32Array;
  /** Triples of a function, and the start and the end of a range of samples that its total includes. */
  readonly #functionRanges: Int32Array;
  readonly #prefixSums = new WeakMap<Float64Array, Float64Array>();

  constructor(calls: CallTable, functionCount: number) {
    const { order, starts } = countingSort(calls.leaf, calls.length);
    this.#calls = calls;
    this.#functionCount = functionCount;
    this.#order = order;
    this.#starts = starts;
    this.#functionRanges = listFunctionRanges(calls, starts, functionCount);
  }

  /** Returns a function that gives the sum of `amounts`, which is by row of `samples`, under a call. */
  createWeigher(amounts: Float64Array): (call: number) => number {
    const [sums, starts, { end }] = [this.#getPrefixSums(amounts), this.#starts, this.#calls];
    return (call) => sums[starts[end[call]!]!]! - sums[starts[call]!]!;
  }

  totalByFunction(amounts: Float64Array): Float64Array {
    const [sums, ranges] = [this.#getPrefixSums(amounts), this.#functionRanges];
    const totals = new Float64Array(this.#functionCount);
    for (let index = 0; index < ranges.length; index += 3) {
      totals[ranges[index]!]! += sums[ranges[index + 2]!]! - sums[ranges[index + 1]!]!;
    }
    return totals;
  }

  #getPrefixSums(amounts: Float64Array): Float64Array {
    return this.#prefixSums.getOrInsertComputed(amounts, () => {
      const order = this.#order;
      const sums = new Float64Array(order.length + 1);
      for (let position = 0; position < order.length; position++)
        sums[position + 1] = sums[position]! + amounts[order[position]!]!;
      return sums;
    });
  }
}

/** The ranges of each function's outermost calls, joined where they are adjacent. */
function listFunctionRanges(calls: CallTable, starts: Int32Array, functionCount: number): Int32Array {
  const { isOutermost, function: functions, end } = calls;
  let ranges = new Int32Array(3 * 1024);
  /** For each function, the index of the end of its last range, or 0. */
  const lastEnds = new Int32Array(functionCount);
  let length = 0;
  for (let call = 0; call < isOutermost.length; call++) {
    if (!isOutermost[call]) continue;
    const func = functions[call]!;
    if (lastEnds[func] === 0 || ranges[lastEnds[func]!] !== starts[call]) {
      if (length === ranges.length) ranges = withRoom(ranges, length + 3);
      ranges[length++] = func;
      ranges[length++] = starts[call]!;
      lastEnds[func] = length++;
    }
    ranges[lastEnds[func]!] = starts[end[call]!]!;
  }
  return ranges.subarray(0, length);
}
