import { rmSync } from "node:fs";
import { clearCache, getCacheUsage } from "@perfloom/binaries";
import { printable } from "@perfloom/bytes";
import { getCodeCacheDirectory } from "@perfloom/bytes/node";
import { formatBytes, formatPlural } from "../../format.ts";
import { print, printJson } from "../../output.ts";
import type { CacheAction, CacheFlags } from "./flags.ts";

/** For `clear`, the figures are those of what it removed. */
export async function runCache(action: CacheAction, { json }: CacheFlags): Promise<void> {
  const usage = getCacheUsage();
  if (action === "clear") {
    clearCache();
    rmSync(getCodeCacheDirectory(), { recursive: true, force: true });
  }
  if (json) return printJson(usage);
  const contents = `${formatPlural(usage.entryCount, "entry", "entries")} (${formatBytes(usage.size)})`;
  const directory = printable(usage.directory);
  await print(
    action === "clear"
      ? `Removed ${contents} from ${directory}\n`
      : `${contents} in ${directory}\nThe limit is ${formatBytes(usage.maxSize)}. Clear it with: perfloom cache clear\n`,
  );
}
