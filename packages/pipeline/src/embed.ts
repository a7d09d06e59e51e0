import { getRecordedArchitecture, readMachineCode, SourceReader } from "@perfloom/annotate/node";
import type { Binaries } from "@perfloom/binaries";
import { appendRows, createTable } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";

/**
 * Adds the source text and machine code of the locations that had no frames in `addresses`. Only their file names
 * come from verified binaries: those in a saved or imported profile could name any file of this machine.
 */
export async function embedSources(profile: Profile, addresses: Profile, binaries: Binaries): Promise<Profile> {
  const { locations, frames, nativeSymbols } = profile;
  /** For each binary and file, an address of code from that file. */
  const filesByBinary = new Map<number, Map<number, number>>();
  const symbols = new Set<number>();
  for (let row = 0; row < locations.length; row++) {
    if ((addresses.locations.frame[row] ?? NONE) !== NONE) continue;
    const files = filesByBinary.getOrInsertComputed(locations.binary[row]!, () => new Map());
    for (let frame = locations.frame[row]!; frame !== NONE; frame = frames.inlinedAt[frame]!)
      files.getOrInsert(frames.file[frame]!, locations.address[row]!);
    files.delete(NONE);
    symbols.add(locations.nativeSymbol[row]!);
  }
  symbols.delete(NONE);

  const sources = { binary: [] as number[], file: [] as number[], text: [] as string[] };
  const reader = new SourceReader(binaries);
  for (const [binary, files] of filesByBinary) {
    for (const [file, address] of files) {
      const { text } = await reader.read({ binary: profile.binaries[binary]!, path: profile.files[file]!, address });
      if (text === undefined) continue;
      sources.binary.push(binary);
      sources.file.push(file);
      sources.text.push(text);
    }
  }
  const code = new Map<number, Uint8Array>();
  for (const symbol of symbols) {
    const binary = profile.binaries[nativeSymbols.binary[symbol]!]!;
    const found = await readMachineCode(binary, nativeSymbols.start[symbol]!, nativeSymbols.size[symbol]!, binaries);
    if ("problem" in found) continue;
    // Embedded code is decoded as that of the recording's machine, which a 32-bit process's is not.
    if (found.architecture === (getRecordedArchitecture(binary) ?? found.architecture)) code.set(symbol, found.bytes);
  }

  return {
    ...profile,
    sources: appendRows("sources", profile.sources ?? createTable("sources", 0), sources.text.length, {
      binary: Int32Array.from(sources.binary),
      file: Int32Array.from(sources.file),
      text: sources.text,
    }),
    machineCode: appendRows("machineCode", profile.machineCode ?? createTable("machineCode", 0), code.size, {
      nativeSymbol: Int32Array.from(code.keys()),
      bytes: [...code.values()],
    }),
  };
}
