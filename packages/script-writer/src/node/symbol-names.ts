import type { Binaries } from "@perfloom/binaries";
import { IMAGE_KINDS, NONE, type Profile } from "@perfloom/records";
import { demangleAll } from "@perfloom/symbolize";

/**
 * The ELF symbol of each row of `nativeSymbols`. perf prints that, and `symoff` counts from it,
 * whereas a profile's function also stands for its `.cold` and `.isra` pieces.
 */
export async function findSymbolNames(profile: Profile, binaries: Binaries): Promise<(string | undefined)[]> {
  const { nativeSymbols, locations, frames, functions } = profile;
  const names = Array.from(nativeSymbols.start, () => "");
  for (const [binaryRow, rows] of Map.groupBy(names.keys(), (row) => nativeSymbols.binary[row]!)) {
    const binary = profile.binaries[binaryRow]!;
    const image = IMAGE_KINDS.has(binary.kind) ? await binaries.image(binary) : undefined;
    if (!image || "problem" in image) continue;
    const symbols = await image.symbols();
    for (const row of rows) {
      const symbol = symbols.at(nativeSymbols.start[row]!);
      if (symbol && symbol.address === nativeSymbols.start[row]) names[row] = symbol.name;
    }
  }
  // Code that the linker folded has the names of all its functions, as any one of them could be wrong.
  for (const [location, symbol] of locations.nativeSymbol.entries()) {
    const linkageName = functions.linkageName[frames.function[locations.frame[location]!]!]!;
    if (symbol !== NONE && linkageName.includes("|")) names[symbol] = "";
  }
  return (await demangleAll(names)).map((name) => name || undefined);
}
