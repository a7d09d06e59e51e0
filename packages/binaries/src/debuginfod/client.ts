import { randomUUID } from "node:crypto";
import { existsSync, openSync } from "node:fs";
import { open, rename } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { decodeText } from "@perfloom/bytes";
import { registerTemporaryPath } from "@perfloom/bytes/node";
import { type DebuginfodArtifact, debuginfodUrl, sameBuildId } from "@perfloom/elf-buildid";
import { type FoundFile, openElf } from "../find/found-file.ts";
import type { LocalBinariesOptions } from "../options.ts";
import { isProblem, problem } from "../problems.ts";
import type { Problem } from "../types.ts";
import type { DebuginfodCache } from "./cache.ts";
import { type DebuginfodConfig, readConfig } from "./config.ts";
import { openUrl } from "./transport.ts";

const MAX_PARALLEL_DOWNLOADS = 6;
/** What a server must deliver within each timeout period. */
const MIN_PROGRESS_BYTES = 100 * 1024;
/** Timers hold 31 bits of milliseconds. */
const MAX_TIMER_MS = 2 ** 31 - 1;
const STATUS_NOT_FOUND = 404;
/** A server's response to a file that exceeds `X-DEBUGINFOD-MAXSIZE`. */
const STATUS_NOT_ACCEPTABLE = 406;
const MAX_SOURCE_SIZE = 2 ** 24;

/** One file to fetch from the first server that has it. */
interface FileRequest<Result extends object> {
  getUrl(server: string): string;
  readonly maxBytes: number;
  consume(body: AsyncIterable<Uint8Array>): Promise<Result>;
}

/** Any other error is a connection failure, which is retried, and then disables the server. */
class DownloadError extends Error {
  readonly action: "retry" | "skip-file" | "skip-server";

  constructor(message: string, action: DownloadError["action"]) {
    super(message);
    this.action = action;
  }
}

/** Downloads files by build id into the shared cache. */
export class DebuginfodClient {
  readonly #servers: readonly string[];
  readonly #cache: DebuginfodCache;
  readonly #options: LocalBinariesOptions;
  #config: DebuginfodConfig | undefined;
  /** Servers that could not be reached, and why. They are not tried again in this run. */
  readonly #unreachable = new Map<string, string>();
  readonly #queues: Promise<unknown>[] = [];
  #downloadCount = 0;

  constructor(servers: readonly string[], cache: DebuginfodCache, options: LocalBinariesOptions) {
    this.#servers = servers;
    this.#cache = cache;
    this.#options = options;
  }

  download(buildId: string, artifact: DebuginfodArtifact): Promise<FoundFile | Problem | undefined> {
    return this.#enqueue(() => this.#downloadArtifact(buildId, artifact));
  }

  /** The text of the source file at the absolute `path`. Undefined if no server delivers it. */
  async downloadSource(buildId: string, path: string): Promise<string | undefined> {
    const encodedPath = path.split("/").map(encodeURIComponent).join("/");
    const request = {
      getUrl: (server: string) => `${debuginfodUrl(buildId, server, "source")}${encodedPath}`,
      maxBytes: MAX_SOURCE_SIZE,
      consume: async (body: AsyncIterable<Uint8Array>) => Buffer.concat(await Array.fromAsync(body)),
    };
    const result = await this.#enqueue(() => this.#queryServers(request));
    return result instanceof Uint8Array ? decodeText(result) : undefined;
  }

  #enqueue<Result>(start: () => Promise<Result>): Promise<Result> {
    const queue = this.#downloadCount++ % MAX_PARALLEL_DOWNLOADS;
    const result = Promise.resolve(this.#queues[queue]).then(start);
    this.#queues[queue] = result;
    return result;
  }

  async #downloadArtifact(buildId: string, artifact: DebuginfodArtifact): Promise<FoundFile | Problem | undefined> {
    if (this.#cache.hasRecentMiss(buildId, artifact)) return undefined;
    // A caller that rejects the cached file for its layout would only get the same one again from a server.
    const cached = openElf(this.#cache.findFile(buildId, artifact));
    if (!isProblem(cached) && sameBuildId(cached.buildId, buildId) && isIntact(cached)) return cached;
    const result = await this.#queryServers({
      getUrl: (server) => debuginfodUrl(buildId, server, artifact),
      maxBytes: Infinity,
      consume: (body) => saveFile(body, buildId, this.#cache.preparePath(buildId, artifact)),
    });
    if (!result) this.#cache.recordMiss(buildId, artifact);
    return result;
  }

  async #queryServers<Result extends object>(request: FileRequest<Result>): Promise<Result | Problem | undefined> {
    let failure: Problem | undefined;
    for (const server of this.#servers) {
      const result = this.#unreachable.get(server) ?? (await this.#queryWithRetries(server, request));
      if (typeof result === "object") return result;
      if (result) failure ??= problem("missing", redactCredentials(`debuginfod at ${server} failed: ${result}`));
    }
    return failure;
  }

  /** The file; undefined if the server does not have it; or the reason for the failure. */
  async #queryWithRetries<Result extends object>(server: string, request: FileRequest<Result>) {
    for (let retryCount = 0; ; retryCount++) {
      try {
        this.#config ??= readConfig(this.#options);
        return await this.#query(server, request, this.#config);
      } catch (error) {
        const action = error instanceof DownloadError ? error.action : undefined;
        if ((action ?? "retry") === "retry" && retryCount < (this.#config?.retryLimit ?? 0)) continue;
        const reason = describeError(error);
        if ((action ?? "skip-server") === "skip-server") this.#unreachable.set(server, reason);
        return reason;
      }
    }
  }

  async #query<Result extends object>(server: string, request: FileRequest<Result>, config: DebuginfodConfig) {
    const { timeoutSeconds, maxSeconds } = config;
    const maxBytes = Math.min(config.maxBytes, request.maxBytes);
    const controller = new AbortController();
    const abortAfter = (seconds: number, message: string, action: DownloadError["action"]) =>
      setTimeout(() => controller.abort(new DownloadError(message, action)), Math.min(seconds * 1000, MAX_TIMER_MS));
    const stallTimer = abortAfter(
      timeoutSeconds,
      `it sent less than 100 KiB in ${timeoutSeconds} s (DEBUGINFOD_TIMEOUT)`,
      "skip-server",
    );
    const totalTimer = abortAfter(maxSeconds, `it took more than ${maxSeconds} s (DEBUGINFOD_MAXTIME)`, "skip-file");
    const tooLarge = new DownloadError(`the file exceeds ${maxBytes} bytes (DEBUGINFOD_MAXSIZE)`, "skip-file");

    async function* enforceLimits(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
      let size = 0;
      let sizeAtRefresh = 0;
      for await (const chunk of body) {
        size += chunk.length;
        if (size > maxBytes) throw tooLarge;
        if (size - sizeAtRefresh >= MIN_PROGRESS_BYTES) {
          stallTimer.refresh();
          sizeAtRefresh = size;
        }
        yield chunk;
      }
    }

    try {
      const headers = { ...(maxBytes < Infinity && { "x-debuginfod-maxsize": `${maxBytes}` }), ...config.headers };
      const { status, size, body } = await openUrl(request.getUrl(server), headers, controller.signal);
      if (status === STATUS_NOT_FOUND) return undefined;
      if (status === STATUS_NOT_ACCEPTABLE || (status === 200 && size > maxBytes)) throw tooLarge;
      if (status !== 200 || !body) throw new DownloadError(`it responded with status ${status}`, "retry");
      return await request.consume(enforceLimits(body));
    } catch (error) {
      throw controller.signal.reason ?? error;
    } finally {
      clearTimeout(stallTimer);
      clearTimeout(totalTimer);
      controller.abort();
    }
  }
}

/** Other clients see the file at `cachePath` only once it is complete and its id is verified. */
async function saveFile(body: AsyncIterable<Uint8Array>, buildId: string, cachePath: string | undefined) {
  const partialPath = `${cachePath ?? join(tmpdir(), "perfloom-debuginfod")}.${randomUUID()}`;
  const removePartial = registerTemporaryPath(partialPath);
  let isPartialInUse = false;
  try {
    await using output = await open(partialPath, "wx", 0o600);
    for await (const chunk of body) await output.writeFile(chunk);
    const file = openVerified(partialPath, buildId);
    if (cachePath) {
      await rename(partialPath, cachePath);
      return openVerified(cachePath, buildId);
    }
    // With no writable cache, an open descriptor keeps the file for as long as this process runs.
    isPartialInUse = !existsSync("/proc/self/fd");
    return isPartialInUse ? file : openVerified(`/proc/self/fd/${openSync(partialPath, "r")}`, buildId);
  } finally {
    if (!isPartialInUse) removePartial();
  }
}

function isIntact({ elf }: FoundFile): boolean {
  return elf.segments.length + elf.sections.length > 0 && elf.damage.size === 0;
}

function openVerified(path: string, buildId: string): FoundFile {
  const file = openElf(path);
  if (!isProblem(file) && sameBuildId(file.buildId, buildId)) return file;
  throw new DownloadError("it sent a file that does not have the requested build id", "skip-file");
}

/** A connection attempt to several addresses fails with an `AggregateError` that has no message. */
function describeError(error: unknown): string {
  return ((error instanceof AggregateError ? error.errors[0] : error) as Error).message;
}

function redactCredentials(text: string): string {
  return text.replace(/[^\s/]*@/g, "");
}
