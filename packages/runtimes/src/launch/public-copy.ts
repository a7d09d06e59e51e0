import { createHash } from "node:crypto";
import { constants, realpathSync, statSync } from "node:fs";
import { chmod, lstat, mkdir, readFile, utimes } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { writeAtomically } from "@perfloom/bytes/node";
import { canAccess } from "./system.ts";

/** Sandboxes replace /var/tmp less often than /tmp. */
const PUBLIC_ROOTS = ["/var/tmp", "/tmp"];

/**
 * `path`, if every user can read it, or else a copy that they can, so that a program still starts after a change
 * of user. The copy outlives the recording, as a daemon's environment does. `accessMode` is `X_OK` for a library,
 * which excludes `noexec` file systems. Without a suitable directory the result is `path`.
 */
export async function getPublicPath(path: string, accessMode: number): Promise<string> {
  if (isPublic(path) && canAccess(path, accessMode)) return path;
  const contents = await readFile(path).catch(() => undefined);
  return (contents && (await createPublicFile(`-${basename(path)}`, contents, accessMode))) ?? path;
}

/**
 * Writes a file that every user can read, whose path ends in a hash of `contents` and then `suffix`. Undefined
 * without a suitable directory.
 */
export async function createPublicFile(
  suffix: string,
  contents: Uint8Array | string,
  accessMode: number,
): Promise<string | undefined> {
  const name = createHash("sha256").update(contents).digest("hex").slice(0, 16) + suffix;
  for (const root of PUBLIC_ROOTS) {
    const directory = join(root, `perfloom-${process.geteuid?.()}`);
    const path = await writeOwnedFile(directory, name, contents).catch(() => undefined);
    if (path && isPublic(path) && canAccess(path, accessMode)) return path;
  }
  return undefined;
}

function isPublic(path: string): boolean {
  if (!canAccess(path, constants.R_OK) || !(statSync(path).mode & constants.S_IROTH)) return false;
  return [path, realpathSync.native(path)].every((start) => {
    for (let directory = dirname(start); directory !== "/"; directory = dirname(directory)) {
      if (!canAccess(directory, constants.X_OK) || !(statSync(directory).mode & constants.S_IXOTH)) return false;
    }
    return true;
  });
}

/** Undefined if another user controls `directory`, and so could replace the code in it. */
async function writeOwnedFile(
  directory: string,
  name: string,
  contents: Uint8Array | string,
): Promise<string | undefined> {
  await mkdir(directory, 0o755).catch(() => {});
  const stats = await lstat(directory);
  if (!stats.isDirectory() || stats.uid !== process.geteuid?.() || stats.mode & 0o022) return undefined;

  const path = join(directory, name);
  await mkdir(dirname(path), { recursive: true, mode: 0o755 });
  if (!canAccess(path, constants.F_OK)) await writeAtomically(path, (file) => file.writeFile(contents), 0o755);
  // The umask may have cleared bits, and temporary files are deleted by age.
  await Promise.all([directory, dirname(path), path].map((entry) => chmod(entry, 0o755)));
  await utimes(path, new Date(), new Date());
  return path;
}
