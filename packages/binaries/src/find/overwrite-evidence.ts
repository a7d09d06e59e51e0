// `cp -p` over a file preserves its inode and birth time, and backdates its modification time. Only the change time
// records it, and perf overwrites that when it hard-links the file into its cache. These are the traces that remain.
import { type BigIntStats, lstatSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { sameBuildId } from "@perfloom/elf-buildid";
import { statIfExists } from "../host.ts";
import { type FoundFile, openElfFiles } from "./found-file.ts";

/** Bounds the search for the source of a copy, per directory tree. */
const MAX_SCANNED_ENTRIES = 4096;

type FilesByVersion = Map<string, { readonly path: string; readonly stats: BigIntStats }[]>;

export interface CacheLinks {
  /** Hard links to the file that perf filed under the build id that it has now. */
  readonly currentCount: number;
  /** Those filed under another id, which prove that the file was overwritten in place since. */
  readonly staleCount: number;
}

export class OverwriteEvidence {
  readonly #perfCache: string;
  readonly #scans = new Map<string, FilesByVersion>();

  constructor(perfCache: string) {
    this.#perfCache = perfCache;
  }

  /** perf caches a file as `CACHE/RECORDED_PATH/BUILD_ID/elf`. */
  countCacheLinks({ buildId }: FoundFile, stats: BigIntStats, recordedPath: string): CacheLinks {
    const directory = join(this.#perfCache, recordedPath);
    const linkedIds = (stats.nlink > 1n ? listDirectory(directory) : []).filter((id) =>
      [join(directory, id, "elf"), join(directory, id)].some((path) => isSameInode(statIfExists(path), stats)),
    );
    const currentCount = linkedIds.filter((id) => sameBuildId(id, buildId)).length;
    return { currentCount, staleCount: linkedIds.length - currentCount };
  }

  /** A file under the directory of `file` or of the recording that `file` is a timestamp-preserving copy of. */
  findCopySource(file: FoundFile, stats: BigIntStats, recordingDirectory: string | undefined): string | undefined {
    const isBackdated = stats.mtimeNs < stats.birthtimeNs;
    for (const directory of new Set([dirname(file.path), recordingDirectory ?? dirname(file.path)])) {
      const twins = this.#scans.getOrInsertComputed(directory, scanDirectory).get(getVersionKey(stats)) ?? [];
      // If only the twin is backdated, then it is the copy.
      const sources = twins.filter(
        (twin) => !isSameInode(twin.stats, stats) && (isBackdated || twin.stats.birthtimeNs <= stats.mtimeNs),
      );
      for (const source of openElfFiles(sources.map(({ path }) => path))) {
        if (source.buildId === file.buildId) return source.path;
      }
    }
    return undefined;
  }
}

/** Breadth first, without following symbolic links or entering another file system. */
function scanDirectory(root: string): FilesByVersion {
  const files: FilesByVersion = new Map();
  const device = statIfExists(root)?.dev;
  const directories = [root];
  let entryCount = 0;
  for (const directory of directories) {
    for (const name of listDirectory(directory)) {
      if (++entryCount > MAX_SCANNED_ENTRIES) return files;
      const path = join(directory, name);
      const stats = lstatIfReadable(path);
      if (stats?.isFile()) files.getOrInsert(getVersionKey(stats), []).push({ path, stats });
      else if (stats?.isDirectory() && stats.dev === device && !name.startsWith(".")) directories.push(path);
    }
  }
  return files;
}

function getVersionKey({ size, mtimeNs }: BigIntStats): string {
  return `${size} ${mtimeNs}`;
}

function isSameInode(a: BigIntStats | undefined, b: BigIntStats): boolean {
  return a?.ino === b.ino && a.dev === b.dev;
}

function listDirectory(path: string): string[] {
  try {
    return readdirSync(path);
  } catch {
    return [];
  }
}

function lstatIfReadable(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}
