import type { JitCompiler } from "../jit-compiler.ts";
import { getBaselines } from "./baselines.ts";
import { qualifyV8Function } from "./functions.ts";
import { parseV8Name, V8_DUMP_SIGNATURE } from "./names.ts";
import { V8Origins } from "./origins.ts";
import { parseRegExpName } from "./regexp-names.ts";

/** The JavaScript and WebAssembly engine of Node and Deno. */
export const v8: JitCompiler = {
  name: "v8",
  dumpQuirks: {
    signature: V8_DUMP_SIGNATURE,
    shiftsLineAddresses: true,
    // V8 adds up a debug record's size from each entry's script name, but writes the names one entry late. So the
    // size is wrong when the last entry is inlined from a script whose name has another length than the first's.
    miscountsDebugRecords: true,
  },
  parseName: (codeName) => parseV8Name(codeName) ?? parseRegExpName(codeName),
  qualifyFunction: qualifyV8Function,
  correctLines(func, list, lines) {
    const origins = new V8Origins(getBaselines(list), func, lines);
    return (row) => {
      const { owner, file } = origins.at(row);
      return { file, line: owner === "misplaced" ? 0 : lines.line(row) };
    };
  },
  loadFrameResolver: async () => (await import("./frames.ts")).resolveV8Frames,
};
