import { constants } from "node:fs";
import { type FileHandle, open, writeFile } from "node:fs/promises";
import { writeAtomically } from "@perfloom/bytes/node";

/** Other users may be able to write to its directory, so this follows no link and does not block on a FIFO. */
export function openSideFile(path: string): Promise<FileHandle> {
  return open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
}

/** Copies and closes `source`. The copy keeps its mtime, by which readers detect a stale file. */
export async function saveCopy(source: FileHandle, path: string): Promise<void> {
  const write = async (copy: FileHandle) => {
    await writeFile(copy, source.createReadStream({ autoClose: false }));
    const { atime, mtime } = await source.stat();
    await copy.utimes(atime, mtime);
  };
  await writeAtomically(path, write, 0o600).finally(() => source.close());
}
