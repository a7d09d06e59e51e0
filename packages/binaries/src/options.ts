import { accessSync, constants, statSync } from "node:fs";
import { resolve } from "node:path";
import { PerfloomError } from "@perfloom/bytes";
import { createFileError } from "@perfloom/bytes/node";
import type { CacheOptions } from "./cache/directory.ts";

export interface LocalBinariesOptions {
  /** A copy of the recorded machine's root. Where the recording has no build id, its files are trusted. */
  readonly symfs?: string | undefined;
  /** Directories of binaries and debug files, in any layout and under any names. */
  readonly debugDirs?: readonly string[] | undefined;
  /** Binaries or debug files, matched by build id, or by base name where the recording has no id. */
  readonly files?: readonly string[] | undefined;
  /** A copy of the recorded machine's `/proc/kallsyms`, or its `System.map`. It is trusted. */
  readonly kallsyms?: string | undefined;
  /** The recorded kernel as an ELF file. With DWARF, it gives lines and inline frames too. */
  readonly vmlinux?: string | undefined;
  /** perf's build-id cache. The default is `PERF_BUILDID_DIR`, or else `~/.debug`. */
  readonly perfCache?: string | undefined;
  /** Servers to query for missing files. The default is `DEBUGINFOD_URLS`; with none, no request is made. */
  readonly debuginfodUrls?: readonly string[] | undefined;
  /** The default is the cache that all debuginfod clients share. */
  readonly debuginfodCache?: string | undefined;
  /** The seconds in which a server must send 100 KiB; 0 disables it. The default is `DEBUGINFOD_TIMEOUT`, or else 90. */
  readonly debuginfodTimeout?: number | undefined;
  /** Whether to keep the indexes of binaries on disk for later runs, and where. The default is false. */
  readonly cache?: boolean | CacheOptions | undefined;
}

/** The absolute path of a directory that an option names. Throws if it is none, or cannot be entered. */
export function resolveDirectoryOption(path: string, role: string): string {
  try {
    if (statSync(path).isDirectory()) {
      accessSync(path, constants.X_OK);
      return resolve(path);
    }
  } catch (error) {
    throw createFileError(error, "read", path);
  }
  throw new PerfloomError("not-a-folder", `cannot use ${path} as ${role}: it is not a directory; name a directory`);
}
