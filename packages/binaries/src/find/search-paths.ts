import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  buildIdPath,
  type DebuginfodArtifact,
  debugFilePath,
  getBuildIdVariants,
  sameBuildId,
} from "@perfloom/elf-buildid";
import { DebuginfodCache } from "../debuginfod/cache.ts";
import { once } from "../memo.ts";
import { type LocalBinariesOptions, resolveDirectoryOption } from "../options.ts";
import { resolveInRoot } from "../symfs.ts";
import type { Problem } from "../types.ts";
import { getCacheHome, getHomeDirectory } from "../user-directories.ts";
import { DirectoryIndex } from "./directory-index.ts";
import { type FoundFile, openElfFiles, openNamedElf } from "./found-file.ts";
import { OverwriteEvidence } from "./overwrite-evidence.ts";

export const SYSTEM_DEBUG_DIRECTORY = "/usr/lib/debug";
const ARTIFACTS = ["executable", "debuginfo"] as const;
/** What perf calls the files in a directory of its cache. Old versions link straight to the binary. */
const PERF_CACHE_NAMES = ["/elf", "/debug", "/vdso", ""];

/** The locations, other than its recorded path, where a file may be found. */
export class SearchPaths {
  readonly symfs: string | undefined;
  readonly namedFiles: readonly FoundFile[];
  readonly debugDirs: DirectoryIndex;
  readonly overwriteEvidence: OverwriteEvidence;
  readonly #debugDirPaths: readonly string[];
  readonly #perfCache: string;
  readonly #servers: readonly string[];
  readonly #options: LocalBinariesOptions;
  readonly #downloads = new Map<string, Promise<FoundFile | Problem | undefined>>();

  constructor(options: LocalBinariesOptions) {
    const { env } = process;
    this.symfs = options.symfs === undefined ? undefined : resolveDirectoryOption(options.symfs, "a root file system");
    this.namedFiles = (options.files ?? []).map((path) => openNamedElf(path, "an executable, library or debug file"));
    this.#debugDirPaths = (options.debugDirs ?? []).map((path) =>
      resolveDirectoryOption(path, "a directory of debug files"),
    );
    this.debugDirs = new DirectoryIndex(this.#debugDirPaths);
    this.#perfCache = options.perfCache ?? (env.PERF_BUILDID_DIR || join(getHomeDirectory(), ".debug"));
    this.overwriteEvidence = new OverwriteEvidence(this.#perfCache);
    // `ima:` words select a signature policy for the URLs after them. No signatures are verified here.
    const words = options.debuginfodUrls ?? env.DEBUGINFOD_URLS?.match(/\S+/g) ?? [];
    this.#servers = [...new Set(words.filter((word) => !/^ima:[a-z]*$/.test(word)))];
    this.#options = options;
  }

  /**
   * The binaries and debug files on this machine that have a build id, those that are cheap to find first.
   */
  *findById(buildId: string, { recordingDirectory, root }: SearchContext = {}): Generator<FoundFile> {
    const matches = (file: FoundFile) => sameBuildId(file.buildId, buildId);
    yield* this.namedFiles.filter(matches);
    for (const file of openElfFiles(this.#getPathsById(buildId, { recordingDirectory, root }), root))
      if (matches(file)) yield file;
  }

  /** The directories that perf's caches may have for a build id. */
  findPerfCacheEntries(buildId: string, recordingDirectory: string | undefined): string[] {
    const nearRecording =
      recordingDirectory === undefined ? [] : [recordingDirectory, join(recordingDirectory, ".debug")];
    const inSymfs = this.symfs === undefined ? [] : [join(this.symfs, ".debug")];
    const caches = [this.#perfCache, ...this.#debugDirPaths, ...nearRecording, ...inSymfs];
    return getBuildIdVariants(buildId)
      .flatMap((id) => caches.map((cache) => buildIdPath(id, cache)))
      .filter(existsSync);
  }

  /** What an absolute path may mean: in `root`, under `symfs`, and on this machine. */
  *resolveInRoots(path: string, root?: string): Generator<string | undefined> {
    for (const other of new Set([root, this.symfs])) if (other !== undefined) yield resolveInRoot(other, path);
    yield path;
  }

  /** Queries the debuginfod servers. Undefined if none has the file; a problem if a query failed. */
  download(buildId: string, artifact: DebuginfodArtifact): Promise<FoundFile | Problem | undefined> | undefined {
    if (this.#servers.length === 0) return undefined;
    const id = getBuildIdVariants(buildId).at(-1)!;
    return this.#downloads.getOrInsertComputed(`${id}/${artifact}`, async () =>
      (await this.#getClient()).download(id, artifact),
    );
  }

  /** Queries the debuginfod servers for a source file of the binary with `buildId`. */
  async downloadSource(buildId: string, path: string): Promise<string | undefined> {
    // A URL parser would resolve `..`, and so request something other than a source file.
    if (this.#servers.length === 0 || !path.startsWith("/") || path.split("/").includes("..")) return undefined;
    return (await this.#getClient()).downloadSource(buildId, path);
  }

  readonly #getClient = once(async () => {
    const { DebuginfodClient } = await import("../debuginfod/client.ts");
    return new DebuginfodClient(this.#servers, this.#getDebuginfodCache(), this.#options);
  });

  /** Cleaning precedes the first lookup, so that it removes no file in use, and needs a server to restore files from. */
  readonly #getDebuginfodCache = once(() => {
    const cache = new DebuginfodCache(this.#options.debuginfodCache ?? getDebuginfodCacheDirectory());
    if (this.#servers.length > 0) cache.clean();
    return cache;
  });

  *#getPathsById(buildId: string, { recordingDirectory, root }: SearchContext): Generator<string | undefined> {
    for (const id of getBuildIdVariants(buildId)) {
      for (const directory of this.#debugDirPaths) yield debugFilePath(id, directory);
      yield* this.resolveInRoots(debugFilePath(id, SYSTEM_DEBUG_DIRECTORY), root);
      for (const directory of [SYSTEM_DEBUG_DIRECTORY, "/usr/lib"])
        yield* this.resolveInRoots(buildIdPath(id, directory), root);
      for (const artifact of ARTIFACTS) yield this.#getDebuginfodCache().findFile(id, artifact);
    }
    for (const entry of this.findPerfCacheEntries(buildId, recordingDirectory))
      yield* PERF_CACHE_NAMES.map((name) => entry + name);
    yield* this.debugDirs.findById(buildId);
  }
}

export interface SearchContext {
  /** Where a `perf archive` may have been extracted. */
  readonly recordingDirectory?: string | undefined;
  /** The root of another file system to search. */
  readonly root?: string | undefined;
}

function getDebuginfodCacheDirectory(): string {
  const { DEBUGINFOD_CACHE_PATH } = process.env;
  if (DEBUGINFOD_CACHE_PATH) return DEBUGINFOD_CACHE_PATH;
  const former = join(getHomeDirectory(), ".debuginfod_client_cache");
  return existsSync(former) ? former : join(getCacheHome(), "debuginfod_client");
}
