import type { CodeSource, PageData } from "../data/page-data.ts";

/** The page's access to source text and disassembly. Each answer is requested once. */
export function createCodeSource({ code, comparison }: PageData): CodeSource {
  if (code === "server") {
    const responses = new Map<string, Promise<never>>();
    const fetchJson = (url: string) =>
      responses.getOrInsertComputed(url, async () => {
        try {
          return (await (await fetch(url)).json()) as never;
        } catch {
          responses.delete(url);
          return { problem: "perfloom view is no longer running" } as never;
        }
      });
    return {
      readSource: (binary, file) => fetchJson(`source?binary=${binary}&file=${file}`),
      disassemble: (symbol) => fetchJson(`disassembly?symbol=${symbol}`),
    };
  }
  const missing = { problem: explainMissingCode({ code, comparison }) };
  return {
    readSource: async (binary, file) => code?.sources[`${binary}/${file}`] ?? missing,
    disassemble: async (symbol) => code?.disassembly[symbol] ?? missing,
  };
}

export function explainMissingCode({ code, comparison }: Pick<PageData, "code" | "comparison">): string {
  if (comparison) return "a comparison holds no code; open one run with perfloom view";
  if (!code) return "this page holds no code; use perfloom view, or convert with --embed-source";
  return "this page holds the code of the heaviest functions only; use perfloom view";
}
