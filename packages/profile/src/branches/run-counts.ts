import type { Profile } from "@perfloom/records";

/** How often the instruction at each location ran, as far as the executed ranges tell. */
export interface RunCounts {
  /** The locations by binary and offset. */
  readonly order: Int32Array;
  /** For each location: the ranges that cover it. */
  readonly runs: Float64Array;
  /** For each location: those of them that go on past it. For a branch, that is how often it was not taken. */
  readonly passes: Float64Array;
}

export function runCounts({ locations, ranges }: Profile): RunCounts {
  const { length, binary, offset } = locations;
  const order = new Int32Array(length).map((_, row) => row);
  order.sort((a, b) => binary[a]! - binary[b]! || offset[a]! - offset[b]!);

  const starts = new Float64Array(length);
  const ends = new Float64Array(length);
  for (let row = 0; row < ranges.length; row++) {
    starts[ranges.first[row]!]! += ranges.count[row]!;
    ends[ranges.last[row]!]! += ranges.count[row]!;
  }

  const runs = new Float64Array(length);
  const passes = new Float64Array(length);
  let open = 0;
  for (const location of order) {
    runs[location] = open + starts[location]!;
    open = passes[location] = runs[location]! - ends[location]!;
  }
  return { order, runs, passes };
}

/** For each row of the branches: how often its instruction ran, whether it went there, elsewhere or straight on. */
export function executedCounts(profile: Profile): Float64Array {
  const { branches } = profile;
  if (branches.length === 0) return new Float64Array();
  const executed = runCounts(profile).passes;
  for (let row = 0; row < branches.length; row++) executed[branches.from[row]!]! += branches.count[row]!;
  return Float64Array.from(branches.from, (from) => executed[from]!);
}
