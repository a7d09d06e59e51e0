import { isUtf8 } from "node:buffer";
import { accessSync, constants, lstatSync, readlinkSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, isAbsolute } from "node:path";
import { PerfloomError } from "../errors.ts";
import { createFileError } from "./errors.ts";

/** What an output path refers to. `stats` is undefined if it does not exist yet. */
export type OutputTarget =
  /** A regular file. The last component of `path` is not a symbolic link. */
  | { readonly kind: "file"; readonly path: string; readonly stats: Stats | undefined }
  /** An open file, such as `/dev/stdout`. `descriptor` is undefined if it belongs to another process. */
  | { readonly kind: "descriptor"; readonly descriptor: number | undefined; readonly stats: Stats }
  /** A device or FIFO. */
  | { readonly kind: "stream"; readonly stats: Stats };

const DESCRIPTOR_DIRECTORY = /^\/proc\/\d+(?=(\/task\/\d+)?\/fd$)/;

/** Classifies an output path, and throws if it cannot be written. It opens and changes nothing. */
export function resolveOutputTarget(path: string): OutputTarget {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory() || path.endsWith("/")) {
      throw new PerfloomError("EISDIR", `cannot write ${path}: it is a directory; name a file`);
    }
    // `statSync` has thrown ELOOP if the links form a cycle.
    let target = path;
    while (lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink()) {
      const processDirectory = DESCRIPTOR_DIRECTORY.exec(realpathSync.native(dirname(target)))?.[0];
      if (processDirectory && stats) {
        const isOwn = processDirectory === realpathSync.native("/proc/self");
        return { kind: "descriptor", descriptor: isOwn ? Number(basename(target)) : undefined, stats };
      }
      target = followLink(target);
    }
    if (stats && !stats.isFile()) return { kind: "stream", stats };
    if (stats) checkWritable(path, stats);
    accessSync(dirname(target), constants.W_OK);
    return { kind: "file", path: target, stats };
  } catch (error) {
    throw createFileError(error, "write", path);
  }
}

/** The result is not normalized: `..` after a symbolic link is for the kernel to resolve. */
function followLink(link: string): string {
  const bytes = readlinkSync(link, "buffer");
  if (!isUtf8(bytes)) {
    throw new PerfloomError("EILSEQ", `cannot write ${link}: its target is not valid UTF-8; choose another name`);
  }
  const target = bytes.toString();
  return isAbsolute(target) ? target : `${dirname(link)}/${target}`;
}

/** A rename ignores the mode of the file that it replaces, and so does `access` for root. */
function checkWritable(path: string, { mode }: Stats): void {
  if ((mode & 0o222) === 0) {
    throw new PerfloomError("EACCES", `cannot write ${path}: it is read-only; choose another name, or use chmod u+w`);
  }
  accessSync(path, constants.W_OK);
}
