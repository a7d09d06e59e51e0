import { closeSync, constants, ftruncateSync, openSync, readSync, type Stats, writeFileSync } from "node:fs";
import { type FileHandle, open, rename } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname } from "node:path";
import { createFileError } from "./errors.ts";
import { resolveOutputTarget } from "./output-target.ts";
import { registerTemporaryPath } from "./temporary-paths.ts";

type WriteContent = (file: FileHandle) => Promise<void>;

const OWNER_ONLY = 0o600;
const COPY_BUFFER_SIZE = 2 ** 20;

/**
 * Lets `write` fill a temporary file and then renames it to `path`, so that a failure leaves no partial file
 * and keeps the previous one. A new file gets `mode`; a replaced one keeps its mode, owner and group.
 * Devices and FIFOs are written directly. A file behind `/dev/stdout` or `/dev/fd/N` is written at its offset.
 */
export async function writeAtomically(path: string, write: WriteContent, mode = 0o666): Promise<void> {
  const target = resolveOutputTarget(path);
  try {
    if (target.kind === "file") {
      await replaceFile(target.path, target.stats, write, mode);
    } else if (target.kind === "descriptor" && target.stats.isFile()) {
      // `write` may seek, which a shared or append-only descriptor does not allow.
      await withTemporaryFile(`${tmpdir()}/perfloom`, OWNER_ONLY, async (file) => {
        await write(file);
        if (target.descriptor !== undefined) copyContent(file, target.descriptor);
        else withDescriptor(path, "a", (descriptor) => copyContent(file, descriptor));
      });
    } else {
      await using file = await open(path, "w");
      await write(file);
    }
  } catch (error) {
    throw createFileError(error, "write", path);
  }
}

function replaceFile(path: string, previous: Stats | undefined, write: WriteContent, mode: number): Promise<void> {
  return withTemporaryFile(path, previous ? OWNER_ONLY : mode, async (file, temporary) => {
    await write(file);
    if (previous && !(await copyOwnerAndMode(previous, file))) {
      // Only root can create a file for another user. The copy is synchronous, so no signal listener interrupts it.
      return withDescriptor(path, constants.O_WRONLY, (descriptor) =>
        ftruncateSync(descriptor, copyContent(file, descriptor)),
      );
    }
    await file.close();
    await rename(temporary, path);
  });
}

/** Returns false if the process may not give `file` that owner and group. */
async function copyOwnerAndMode({ uid, gid, mode }: Stats, file: FileHandle): Promise<boolean> {
  const current = await file.stat();
  try {
    if (current.uid !== uid || current.gid !== gid) await file.chown(uid, gid);
    if (current.mode !== mode) await file.chmod(mode & 0o777);
    return true;
  } catch (error) {
    // EINVAL: the id has no mapping in this user namespace.
    if (["EPERM", "EINVAL", "ENOTSUP"].includes((error as NodeJS.ErrnoException).code ?? "")) return false;
    throw error;
  }
}

/** Creates a hidden file beside `sibling`, and removes it after `use` unless that has renamed it. */
async function withTemporaryFile(
  sibling: string,
  mode: number,
  use: (file: FileHandle, path: string) => Promise<void>,
): Promise<void> {
  // Containers that share a directory also share pids, so the suffix is random.
  const path = `${dirname(sibling)}/.${basename(sibling).slice(0, 48)}.${Math.random().toString(36).slice(2)}.tmp`;
  const remove = registerTemporaryPath(path);
  try {
    await using file = await open(path, "wx+", mode);
    await use(file, path);
  } finally {
    remove();
  }
}

function withDescriptor(path: string, flags: string | number, use: (descriptor: number) => void): void {
  const descriptor = openSync(path, flags);
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Writes all of `source` at the current offset of `descriptor`, and returns the byte count. */
function copyContent(source: FileHandle, descriptor: number): number {
  const buffer = Buffer.allocUnsafe(COPY_BUFFER_SIZE);
  for (let offset = 0; ;) {
    const count = readSync(source.fd, buffer, 0, buffer.length, offset);
    if (count === 0) return offset;
    writeFileSync(descriptor, buffer.subarray(0, count));
    offset += count;
  }
}
