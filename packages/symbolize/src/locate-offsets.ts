import type { Image, Symbols } from "@perfloom/binaries";
import type { FunctionSymbol } from "@perfloom/elf";
import { isStub } from "./symbol-names.ts";

export interface LocatedOffsets {
  /** For each offset, its ELF address; NaN outside the segments. */
  readonly addresses: Float64Array;
  /** For each offset, the symbol that covers it. */
  readonly addressSymbols: (FunctionSymbol | undefined)[];
  /** The addresses that DWARF may describe. */
  readonly sourceAddresses: Float64Array;
}

export function locateOffsets(image: Image, symbols: Symbols, offsets: ArrayLike<number>): LocatedOffsets {
  const addresses = new Float64Array(offsets.length);
  const addressSymbols: (FunctionSymbol | undefined)[] = [];
  const sourceAddresses = new Float64Array(offsets.length);
  let sourceCount = 0;
  for (let index = 0; index < offsets.length; index++) {
    const address = image.addressOf(offsets[index]!);
    // A nested symbol can start at any address, so the last one is no shortcut.
    const symbol = address === undefined ? undefined : symbols.at(address);
    addresses[index] = address ?? Number.NaN;
    addressSymbols.push(symbol);
    if (address !== undefined && !isStub(symbol)) sourceAddresses[sourceCount++] = address;
  }
  return { addresses, addressSymbols, sourceAddresses: sourceAddresses.subarray(0, sourceCount) };
}
