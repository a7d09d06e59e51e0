const DIGIT_BITS = 13;
const DIGIT_MASK = 2 ** DIGIT_BITS - 1;
/** Two digits of this many bits make a word. */
const WORD_SIZE = 2 ** (2 * DIGIT_BITS);

/**
 * The distinct values in ascending order, and each value's index among them. They are whole numbers
 * that are not negative. A radix sort gives both at once, where searching for each index would
 * miss the cache at every step.
 */
export function rank(values: Float64Array): { distinct: Float64Array; ranks: Int32Array } {
  let order = new Int32Array(values.length);
  let spare = new Int32Array(values.length);
  const words = new Int32Array(values.length);
  const [min, max] = initializeOrder(values, order);
  for (let scale = 1; scale <= max - min; scale *= WORD_SIZE) {
    fillWords(words, values, min, scale);
    for (const shift of [0, DIGIT_BITS]) if (sortByDigit(order, spare, words, shift)) [order, spare] = [spare, order];
  }
  return { distinct: fillRanks(words, values, order), ranks: words };
}

/** Returns the min and the max value. */
function initializeOrder(values: Float64Array, order: Int32Array): [number, number] {
  let min = Infinity;
  let max = 0;
  for (let index = 0; index < values.length; index++) {
    order[index] = index;
    min = Math.min(min, values[index]!);
    max = Math.max(max, values[index]!);
  }
  return [min, max];
}

function fillWords(words: Int32Array, values: Float64Array, min: number, scale: number): void {
  for (let index = 0; index < values.length; index++) words[index] = (values[index]! - min) / scale;
}

/** Returns false, having written nothing, if all have the same digit. */
function sortByDigit(from: Int32Array, to: Int32Array, words: Int32Array, shift: number): boolean {
  const ends = new Int32Array(DIGIT_MASK + 1);
  for (let index = 0; index < words.length; index++) ends[(words[index]! >>> shift) & DIGIT_MASK]!++;
  if (ends.includes(words.length)) return false;
  for (let digit = 1; digit <= DIGIT_MASK; digit++) ends[digit]! += ends[digit - 1]!;
  for (let index = from.length - 1; index >= 0; index--)
    to[--ends[(words[from[index]!]! >>> shift) & DIGIT_MASK]!] = from[index]!;
  return true;
}

function fillRanks(ranks: Int32Array, values: Float64Array, order: Int32Array): Float64Array {
  const distinct = new Float64Array(values.length);
  let count = 0;
  for (let index = 0; index < order.length; index++) {
    const value = values[order[index]!]!;
    if (count === 0 || value !== distinct[count - 1]) distinct[count++] = value;
    ranks[order[index]!] = count - 1;
  }
  return distinct.subarray(0, count);
}
