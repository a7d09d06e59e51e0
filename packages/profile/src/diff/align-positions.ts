// Functions that differ only by a position, such as the anonymous functions of one script, cannot be paired by it:
// one inserted line gives a function the position of its neighbour. An edit preserves their order, and shifts
// consecutive functions by the same offset, so they are aligned as two sequences.

export interface PositionedFunction {
  /** A line and a column, or the ordinals that a compiler assigned. */
  readonly position: readonly number[];
  /** Its samples, with those of its callees, at a run length that is common to both sides. */
  readonly sampleCount: number;
}

interface Match<T> {
  readonly pair: [T, T];
  readonly score: number;
  readonly previous: Match<T> | undefined;
}

/** Alignment takes quadratic time, so only this many of a side's heaviest functions take part. */
const MAX_ALIGNED_FUNCTIONS = 400;
/** Penalties, on the scale of a match's score, which is the logarithm of its sample count. */
const OFFSET_CHANGE_PENALTY = 1.5;
const COLUMN_CHANGE_PENALTY = 1;
const MAX_COST_CHANGE_PENALTY = 2;
const MIN_MATCH_SCORE = 0.5;

/** The order-preserving pairs of old and new functions with the highest total score. */
export function alignPositions<T extends PositionedFunction>(oldItems: readonly T[], newItems: readonly T[]): [T, T][] {
  const [before, after] = [sortHeaviestByPosition(oldItems), sortHeaviestByPosition(newItems)];
  // At index j: the best alignment of the old functions so far with the first j new ones.
  let bestByPrefix: (Match<T> | undefined)[] = [];
  const lastByOffset = new Map<string, Match<T>>();
  for (const old of before) {
    const nextBest: typeof bestByPrefix = [undefined];
    after.forEach((now, newIndex) => {
      const offsets = now.position.map((value, index) => value - (old.position[index] ?? 0));
      const offsetKey = offsets.join();
      const sameOffset = lastByOffset.get(offsetKey);
      // An alignment starts at offset 0.
      const continued = sameOffset?.score ?? (offsets.every((offset) => offset === 0) ? 0 : -Infinity);
      const shifted = (bestByPrefix[newIndex]?.score ?? 0) - OFFSET_CHANGE_PENALTY;
      const score = Math.max(continued, shifted) + scoreMatch(old, now) - (offsets[1] ? COLUMN_CHANGE_PENALTY : 0);
      const previous = continued >= shifted ? sameOffset : bestByPrefix[newIndex];
      const match: Match<T> = { pair: [old, now], score, previous };
      lastByOffset.set(offsetKey, match);
      nextBest.push(selectBetter(selectBetter(nextBest[newIndex], bestByPrefix[newIndex + 1]), match));
    });
    bestByPrefix = nextBest;
  }
  const pairs: [T, T][] = [];
  for (let match = bestByPrefix.at(-1); match; match = match.previous) pairs.push(match.pair);
  return pairs.reverse();
}

function scoreMatch(old: PositionedFunction, now: PositionedFunction): number {
  const [oldLog, newLog] = [Math.log1p(old.sampleCount), Math.log1p(now.sampleCount)];
  const penalty = Math.min(Math.abs(newLog - oldLog), MAX_COST_CHANGE_PENALTY);
  return Math.max(Math.min(oldLog, newLog) - penalty, MIN_MATCH_SCORE);
}

function selectBetter<T>(first: Match<T> | undefined, second: Match<T> | undefined): Match<T> | undefined {
  return (second?.score ?? 0) > (first?.score ?? 0) ? second : first;
}

function sortHeaviestByPosition<T extends PositionedFunction>(items: readonly T[]): T[] {
  const comparePositions = ({ position: a }: T, { position: b }: T) =>
    a.reduce((order, value, index) => order || value - (b[index] ?? 0), 0);
  return items
    .toSorted((a, b) => b.sampleCount - a.sampleCount)
    .slice(0, MAX_ALIGNED_FUNCTIONS)
    .sort(comparePositions);
}
