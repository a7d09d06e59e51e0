import { writeFile } from "node:fs/promises";
import { PerfloomError } from "@perfloom/bytes";
import { writeAtomically } from "@perfloom/bytes/node";
import type { WriteOptions } from "../write/types.ts";
import { encodeChunks, type Records } from "../write/writer.ts";
import { toPath } from "./path.ts";

/** As perf has it: a recording shows what ran, and may hold pieces of memory. */
const OWNER_ONLY = 0o600;

/** Writes a recording to `path` as its records come. The file appears whole or not at all. */
export async function writePerfData(target: string | URL, records: Records, options: WriteOptions = {}): Promise<void> {
  const path = toPath(target);
  return writeAtomically(
    path,
    async (file) => {
      const stats = await file.stat();
      if (options.layout !== "pipe" && (stats.isFIFO() || stats.isSocket())) {
        throw new PerfloomError(
          "not-seekable",
          `cannot write ${path}: the file layout needs a regular file; choose the pipe layout`,
        );
      }
      let head: Uint8Array | undefined;
      await writeFile(
        file,
        encodeChunks(records, options, (bytes) => {
          head = bytes;
        }),
      );
      if (head?.length) await file.write(head, 0, head.length, 0);
    },
    OWNER_ONLY,
  );
}
