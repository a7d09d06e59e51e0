import {
  createPrivateDirectory,
  getCacheDirectory,
  getCodeCacheDirectory,
  isPrivateDirectory,
} from "@perfloom/bytes/node";

/** The commands that are run often, and whose time is mostly their own. */
const CACHED_COMMAND = /^(convert|report|diff|doctor|annotate|script|timeline|export|query|branches|view|info)$/;

/**
 * Makes V8 keep its compiled code between runs. Node verifies an entry's checksum and source, and ignores a bad one.
 * An entry holds only the functions that its first run called, so each command has its own.
 */
export function enableCodeCache([command = "", ...flags]: readonly string[]): void {
  if (!CACHED_COMMAND.test(command)) return;
  try {
    const directory = `${getCodeCacheDirectory()}/${command}`;
    const prepare = flags.includes("--no-cache") ? isPrivateDirectory : createPrivateDirectory;
    if (prepare(getCacheDirectory()) && prepare(directory))
      process.getBuiltinModule("node:module").enableCompileCache(directory);
  } catch {
    // A cache that cannot be written costs only time.
  }
}
