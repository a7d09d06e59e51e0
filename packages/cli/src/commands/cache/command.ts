import { Argument, type Command } from "commander";
import type { CacheAction, CacheFlags } from "./flags.ts";

export function defineCache(program: Command): void {
  program
    .command("cache")
    .summary("show or clear the cached indexes of binaries")
    .description(
      "Show or clear the cache of symbol and debug data indexes, which speeds up later runs on the same binaries. " +
        "It is in $PERFLOOM_CACHE_DIR, or else under $XDG_CACHE_HOME or ~/.cache.",
    )
    .addArgument(new Argument("[action]", "what to do").choices(["show", "clear"]).default("show"))
    .option("--json", "print JSON")
    .action(async (action: CacheAction, flags: CacheFlags) => (await import("./run.ts")).runCache(action, flags));
}
