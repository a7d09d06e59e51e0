import { orderBy } from "@perfloom/bytes";
import { NONE, type Profile } from "@perfloom/records";
import type { CodeSource, Disassembly, EmbeddedCode, SourceText } from "./page-data.ts";

/** About 250,000 instructions, which take 15 MB of the page. */
const MAX_MACHINE_CODE_SIZE = 2 ** 20;

/** The source files of a reduced profile's frames, and the disassembly of its symbols, the heaviest first. */
export async function embedCode(profile: Profile, code: CodeSource): Promise<EmbeddedCode> {
  const { frames, locations, stacks, samples, nativeSymbols, files } = profile;
  const sources: Record<string, SourceText> = {};
  const sampledSymbols = new Set<number>();
  for (const location of new Set(stacks.location)) {
    const binary = locations.binary[location]!;
    sampledSymbols.add(locations.nativeSymbol[location]!);
    for (let frame = locations.frame[location]!; frame !== NONE; frame = frames.inlinedAt[frame]!) {
      const file = frames.file[frame]!;
      if (!files[file] || `${binary}/${file}` in sources) continue;
      const source = await code.readSource(binary, file);
      // The details of a problem or a caveat may name paths of this machine.
      sources[`${binary}/${file}`] =
        "text" in source
          ? { text: source.text, caveat: source.caveat && "it could not be verified" }
          : { problem: "it was missing or had changed" };
    }
  }

  const negatedCounts = new Float64Array(nativeSymbols.length);
  for (let row = 0; row < samples.length; row++) {
    const symbol = locations.nativeSymbol[stacks.location[samples.stack[row]!]!]!;
    if (symbol !== NONE) negatedCounts[symbol]! -= samples.count[row]!;
  }
  const disassembly: Record<number, Disassembly> = {};
  let embeddedSize = 0;
  for (const symbol of orderBy(negatedCounts)) {
    const size = nativeSymbols.size[symbol]!;
    if (!sampledSymbols.has(symbol) || embeddedSize + size > MAX_MACHINE_CODE_SIZE) continue;
    const result = await code.disassemble(symbol);
    if ("instructions" in result) embeddedSize += size;
    disassembly[symbol] = "instructions" in result ? result : { problem: "its machine code was not found" };
  }
  return { sources, disassembly };
}
