// The cache that gdb, perf and elfutils share, and its control files, as debuginfod-client-config(7) describes them.
import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  statSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { type DebuginfodArtifact, debuginfodCachePath, isBuildId } from "@perfloom/elf-buildid";

const DEFAULT_SECONDS = { cache_clean_interval_s: 86_400, max_unused_age_s: 604_800, cache_miss_s: 600 } as const;
/** The files that clients write under a build id. Cleaning removes no others. */
const CLIENT_FILE = /^(?:debuginfo|executable|source|section|hdr)/;

export class DebuginfodCache {
  readonly #directory: string;

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** The path of a cached file. Its access time is updated, which a `noatime` mount would not do. */
  findFile(buildId: string, artifact: DebuginfodArtifact): string | undefined {
    const path = debuginfodCachePath(buildId, this.#directory, artifact);
    if (!existsSync(path)) return undefined;
    ignoreErrors(() => {
      const { size, atimeMs, mtimeMs } = statSync(path);
      if (size > 0 && Date.now() - atimeMs > 60_000) utimesSync(path, new Date(), mtimeMs / 1000);
    });
    return path;
  }

  /** The path to download a file to, with its directory created. Undefined if the cache is not writable. */
  preparePath(buildId: string, artifact: DebuginfodArtifact): string | undefined {
    return ignoreErrors(() => {
      const path = debuginfodCachePath(buildId, this.#directory, artifact);
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      accessSync(dirname(path), constants.W_OK);
      return path;
    });
  }

  /** An empty file records that no server had the artifact at that time. */
  recordMiss(buildId: string, artifact: DebuginfodArtifact): void {
    const path = this.preparePath(buildId, artifact);
    if (path) ignoreErrors(() => writeFileSync(path, "", { flag: "wx", mode: 0o600 }));
  }

  hasRecentMiss(buildId: string, artifact: DebuginfodArtifact): boolean {
    const path = debuginfodCachePath(buildId, this.#directory, artifact);
    const stats = ignoreErrors(() => statSync(path, { throwIfNoEntry: false }));
    if (!stats || stats.size > 0) return false;
    if (!hasExpired(stats.mtimeMs, this.#readSeconds("cache_miss_s"))) return true;
    ignoreErrors(() => unlinkSync(path));
    return false;
  }

  /** Removes unused files if that is due. The interval file's modification time is that of the last cleaning. */
  clean(): void {
    ignoreErrors(() => {
      mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
      const interval = this.#readSeconds("cache_clean_interval_s");
      const maxUnusedAge = this.#readSeconds("max_unused_age_s");
      const intervalPath = join(this.#directory, "cache_clean_interval_s");
      if (!hasExpired(statSync(intervalPath).mtimeMs, interval)) return;
      utimesSync(intervalPath, new Date(), new Date());
      for (const entry of readdirSync(this.#directory, { withFileTypes: true })) {
        if (entry.isDirectory() && isBuildId(entry.name)) {
          ignoreErrors(() => cleanEntry(join(this.#directory, entry.name), maxUnusedAge));
        }
      }
    });
  }

  /** Creates a control file that does not exist, with its default value. */
  #readSeconds(name: keyof typeof DEFAULT_SECONDS): number {
    const path = join(this.#directory, name);
    if (!existsSync(path)) ignoreErrors(() => writeFileSync(path, `${DEFAULT_SECONDS[name]}`, { flag: "wx" }));
    const seconds = Number.parseInt(ignoreErrors(() => readFileSync(path, "utf8").trim()) ?? "", 10);
    return seconds >= 0 ? seconds : DEFAULT_SECONDS[name];
  }
}

function cleanEntry(directory: string, maxUnusedAge: number): void {
  // A recently modified directory may be about to receive another client's download.
  const isIdle = hasExpired(lstatSync(directory).mtimeMs, maxUnusedAge);
  for (const name of readdirSync(directory).filter((name) => CLIENT_FILE.test(name))) {
    const stats = lstatSync(join(directory, name));
    if (stats.isFile() && hasExpired(stats.atimeMs, maxUnusedAge)) unlinkSync(join(directory, name));
  }
  if (isIdle && readdirSync(directory).length === 0) rmdirSync(directory);
}

function hasExpired(time: number, maxAgeSeconds: number): boolean {
  return maxAgeSeconds === 0 || Date.now() - time >= 1000 * maxAgeSeconds;
}

/** Other clients modify the cache concurrently, and it may be read-only. At worst, a request is repeated. */
function ignoreErrors<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}
