import { readSync } from "node:fs";
import { type FileHandle, mkdtemp, open, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import type { ByteSource } from "@perfloom/bytes";
import { createFileError } from "@perfloom/bytes/node";
import type { Platform } from "../open.ts";

export const node: Platform = {
  connectDecompressor: async (settings) => (await import("./decompress-thread.ts")).linkToThread(settings),

  async spool(pieces, name) {
    let file: FileHandle | undefined;
    try {
      const directory = await mkdtemp(`${tmpdir()}/perfloom-`);
      // Without a name, it is gone however the process ends.
      file = await open(`${directory}/spool`, "wx+", 0o600).finally(() => rm(directory, { recursive: true }));
      await writeFile(file, pieces);
      const { size } = await file.stat();
      return { ...withYielding(createDescriptorSource(file.fd, name, size)), close: file.close.bind(file) };
    } catch (error) {
      await file?.close();
      throw createFileError(error, "write", `a copy of ${name} to ${tmpdir()} (set by TMPDIR)`);
    }
  },

  async *gunzip(pieces) {
    const [{ pipeline }, { constants, createGunzip }] = await Promise.all([import("node:stream"), import("node:zlib")]);
    // With this flush, a truncated file gives all that it holds. The recording inside shows that it is truncated.
    yield* pipeline(pieces, createGunzip({ finishFlush: constants.Z_SYNC_FLUSH, chunkSize: 2 ** 18 }), () => {});
  },
};

/** An open regular file. */
export function createDescriptorSource(descriptor: number, name: string, byteLength: number): ByteSource {
  return {
    name,
    byteLength,
    async readInto(target, position) {
      try {
        let filled = 0;
        for (let count = -1; count !== 0 && filled < target.length; filled += count) {
          count = readSync(descriptor, target, filled, target.length - filled, position + filled);
        }
        return filled;
      } catch (error) {
        throw createFileError(error, "read", name);
      }
    },
  };
}

const MAX_BUSY_MS = 50;

/** Files are read without waiting, which is fastest. This yields to the event loop periodically, for timers and signal handlers. */
export function withYielding(source: ByteSource): ByteSource {
  let lastYieldTime = Date.now();
  return {
    name: source.name,
    byteLength: source.byteLength,
    async readInto(target, position) {
      if (Date.now() - lastYieldTime > MAX_BUSY_MS) {
        await new Promise(setImmediate);
        lastYieldTime = Date.now();
      }
      return source.readInto(target, position);
    },
  };
}
