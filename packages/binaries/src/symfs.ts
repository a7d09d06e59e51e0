import { lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";

/** As many as Linux follows. */
const MAX_SYMLINKS = 40;

/**
 * Where `path` candidates for a process whose root is `root`: absolute symbolic links and `..` stay inside it.
 * Undefined if it is not there.
 */
export function resolveInRoot(root: string, path: string): string | undefined {
  const pending = path.split("/").reverse();
  const resolved: string[] = [];
  let linkCount = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === "..") resolved.pop();
    if (name === "" || name === "." || name === "..") continue;
    const candidate = join(root, ...resolved, name);
    try {
      // Most paths that are tried do not exist, and an exception for each would dominate the search.
      const stats = lstatSync(candidate, { throwIfNoEntry: false });
      if (!stats) return undefined;
      if (!stats.isSymbolicLink()) {
        resolved.push(name);
        continue;
      }
      const target = readlinkSync(candidate);
      if (++linkCount > MAX_SYMLINKS) return undefined;
      if (target.startsWith("/")) resolved.length = 0;
      pending.push(...target.split("/").reverse());
    } catch {
      return undefined;
    }
  }
  return join(root, ...resolved);
}
