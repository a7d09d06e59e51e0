import type { Address } from "@perfloom/bytes";
import type { GoTable } from "@perfloom/elf";
import type { ResolvedFrame, ResolvedFunction } from "./resolver.ts";

/** Returns a lookup of the innermost frame at an ELF address, for Go code that has no DWARF. */
export function createGoFrameFinder(
  loadTable: () => GoTable | undefined,
): (address: Address) => ResolvedFrame | undefined {
  const functions = new Map<string, ResolvedFunction>();
  return (address) =>
    loadTable()
      ?.findFrames(address)
      ?.reduceRight<ResolvedFrame | undefined>((inlinedAt, { name, startLine, file, line }) => {
        // The table has no declaration file, but a function's own lines are in it.
        const func = functions.getOrInsertComputed(`${name}\0${file}\0${startLine}`, () => ({
          name,
          linkageName: name,
          file,
          line: startLine,
        }));
        return { function: func, file, line, inlinedAt };
      }, undefined);
}
