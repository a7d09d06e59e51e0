// Clang packs three numbers into a DWARF discriminator, lowest first: the base, which tells the blocks
// of one line apart, the duplication factor of an unrolled or vectorized loop, and a copy's number.
// A lone 1 bit stands for 0. Otherwise a 0 bit leads 6 bits, or 13 if the sixth of them is set.

const IS_LONG = 0x40;

export function getBaseDiscriminator(packed: number): number {
  if (packed & 1) return 0;
  const low = (packed >>> 1) & 0x1f;
  return packed & IS_LONG ? low | ((packed >>> 2) & 0xfe0) : low;
}

/** How many rounds of the source's loop one run of the instruction stands for. */
export function getDuplicationFactor(packed: number): number {
  const baseBits = packed & 1 ? 1 : packed & IS_LONG ? 14 : 7;
  return getBaseDiscriminator(packed >>> baseBits) || 1;
}
