import { zeros } from "@perfloom/bytes";
import { NONE, type Profile } from "@perfloom/records";

/** The `count` or `period` of each row of `samples`, and 0 in the rows of other events. Do not change the result. */
export function amountsOf({ samples, events }: Profile, measure: "count" | "period", event: number): Float64Array {
  if (events.length === 1 && event === 0) return samples[measure];
  return samples[measure].map((weight, row) => (samples.event[row] === event ? weight : 0));
}

/** For each stack, the weights of the samples that end there or in a stack that it leads to. */
export function totalByStack({ samples, stacks }: Profile, weights: Float64Array): Float64Array {
  const { stack: stackRows, length } = samples;
  const total = zeros(Float64Array, stacks.length);
  for (let row = 0; row < length; row++) total[stackRows[row]!]! += weights[row]!;
  return addToCallers(total, stacks.parent);
}

/** Callees follow their callers, so one pass backwards sums the subtrees. */
function addToCallers(total: Float64Array, parents: Int32Array): Float64Array {
  for (let stack = total.length - 1; stack >= 0; stack--) {
    const parent = parents[stack]!;
    if (parent !== NONE) total[parent]! += total[stack]!;
  }
  return total;
}
