import type { Profile } from "@perfloom/records";
import { amountsOf, totalByStack } from "../stack-costs.ts";
import { type CallVisitor, type Keys, type Preorder, preorder, walkSites } from "./walk.ts";

export { type Keys, type Preorder, preorder } from "./walk.ts";

/** For each key, the weights of the samples that end in it. */
export function sumSelfByKey(
  { samples, stacks }: Profile,
  { count, first, key }: Keys,
  weights: Float64Array,
): Float64Array {
  const sums = new Float64Array(count);
  for (let row = 0; row < samples.length; row++) {
    sums[key[first[stacks.location[samples.stack[row]!]! + 1]! - 1]!]! += weights[row]!;
  }
  return sums;
}

/** For each key, the weights of the samples that have it on their stack, each once however often it does. */
export function sumTotalByKey(profile: Profile, keys: Keys, order: Preorder, weights: Float64Array): Float64Array {
  const totals = totalByStack(profile, weights);
  const sums = new Float64Array(keys.count);
  const addOutermost: CallVisitor = (stack, _caller, site, depth) => {
    if (depth === 1) sums[keys.key[site]!]! += totals[stack]!;
  };
  // Negative costs, which an imported profile may have, can cancel out above stacks that still count.
  walkSites(profile.stacks, order, keys, addOutermost, weights.some((weight) => weight < 0) ? undefined : totals);
  return sums;
}

export interface KeySums {
  readonly samples: Float64Array;
  readonly self: Float64Array;
  readonly total: Float64Array;
}

/** The sample count, self cost and total cost of each key in one event. */
export function sumByKey(profile: Profile, keys: Keys, event: number, order = preorder(profile.stacks)): KeySums {
  const costs = amountsOf(profile, "period", event);
  return {
    samples: sumSelfByKey(profile, keys, amountsOf(profile, "count", event)),
    self: sumSelfByKey(profile, keys, costs),
    total: sumTotalByKey(profile, keys, order, costs),
  };
}

/** Keys from the lists of some locations, each outermost first. All other locations have the key `keyCount`. */
export function createKeys(
  locationCount: number,
  keyCount: number,
  lists: ReadonlyMap<number, readonly number[]>,
): Keys {
  const first = new Int32Array(locationCount + 1);
  for (let row = 0; row < locationCount; row++) first[row + 1] = first[row]! + (lists.get(row)?.length ?? 1);
  const key = new Int32Array(first[locationCount]!).fill(keyCount);
  for (const [location, list] of lists) key.set(list, first[location]);
  return { count: keyCount + 1, first, key };
}
