import { Annotator, type AnnotatorOptions } from "@perfloom/annotate/node";
import type { Profile } from "@perfloom/records";
import type { CodeSource } from "../data/page-data.ts";

/** Reads the code that `profile` embeds, or that its verified binaries name, and nothing else. */
export function createCodeSource(profile: Profile, options?: AnnotatorOptions): CodeSource {
  let annotator: Annotator | undefined;
  const getAnnotator = () => {
    annotator ??= new Annotator(profile, options);
    return annotator;
  };
  return {
    async readSource(binary, file) {
      const {
        status,
        text,
        detail = `it is ${status}`,
      } = await getAnnotator().readSource(binary, profile.files[file]!);
      return text === undefined ? { problem: detail } : { text, caveat: status === "current" ? undefined : detail };
    },
    async disassemble(symbol) {
      const result = await getAnnotator().disassembleSymbol(symbol);
      if ("problem" in result) return result;
      const start = profile.nativeSymbols.start[symbol]!;
      const addresses = new Map(result.instructions.map(({ address, offset }) => [address, start + offset]));
      const instructions = result.instructions.map(({ address, offset, text, flow, target, file, line }) => ({
        address: start + offset,
        label: address.replace(/^0x/, ""),
        text,
        target: target && flow !== "call" ? addresses.get(target.address) : undefined,
        file,
        line,
      }));
      return { instructions };
    },
  };
}
