/**
 * The low 53 bits of a machine address, which a number holds exactly. Loops that run per sample
 * or per DWARF entry use these, as a bigint would be an allocation each. No binary and no half of
 * an address space spans more, so order and differences within one are kept.
 */
export type Address = number;

export function addressFromHalves(high: number, low: number): Address {
  return (high & 0x1fffff) * 2 ** 32 + (low >>> 0);
}

export function addressFromBigInt(address: bigint): Address {
  return Number(BigInt.asUintN(53, address));
}

/** Restores the leading ones of a kernel address. */
export function addressToBigInt(address: Address): bigint {
  return BigInt.asUintN(64, BigInt.asIntN(53, BigInt(address)));
}
