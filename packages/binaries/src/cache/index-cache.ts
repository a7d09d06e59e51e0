import { existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { type ByteStore, readAll } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";
import { type Columns, packColumns, unpackColumns } from "./columns.ts";
import { CacheDirectory, type CacheOptions } from "./directory.ts";
import { createEntryHeader, getEntryName, getEntrySize, openEntryPayload } from "./entry.ts";

/** Increment it when the format of an entry changes, or the content of any index: here, in `elf` or in `dwarf`. */
const INDEX_VERSION = 1;
/** An entry's modification time is that of its last use, to within this. */
const USE_TIME_RESOLUTION_MS = 60_000;

/** A plain description of an `IndexCache`, from which another thread can create one. */
export interface CacheScope extends CacheOptions {
  /** Identifies all that the entries are computed from, so that a stale entry is never found. */
  readonly prefix: string;
}

/** Keeps what is computed from a binary on disk. No method throws: any failure is a cache miss. */
export class IndexCache {
  readonly #directory: CacheDirectory;
  readonly #prefix: string;

  private constructor(directory: CacheDirectory, prefix: string) {
    this.#directory = directory;
    this.#prefix = prefix;
  }

  static open({ prefix = `${INDEX_VERSION} ${process.arch}`, ...options }: Partial<CacheScope>): IndexCache {
    return new IndexCache(new CacheDirectory(options), prefix);
  }

  get scope(): CacheScope {
    return { directory: this.#directory.path, maxSize: this.#directory.maxSize, prefix: this.#prefix };
  }

  /** The cache for what also depends on `identity`. */
  narrow(identity: string): IndexCache {
    return new IndexCache(this.#directory, this.#getKey(identity));
  }

  /** An entry that is read in pieces. A read throws a `PerfloomError` if it is corrupt, or has been evicted. */
  openStore(name: string): ByteStore | undefined {
    const key = this.#getKey(name);
    const path = join(this.#directory.path, getEntryName(key));
    return ignoreFailure(() => {
      if (!existsSync(path) || !this.#directory.isTrusted()) return undefined;
      const file = openRegularFile(path);
      if (Date.now() - file.stats.mtimeMs > USE_TIME_RESOLUTION_MS)
        ignoreFailure(() => utimesSync(path, new Date(), new Date()));
      return openEntryPayload(file, key);
    });
  }

  readBytes(name: string): Uint8Array | undefined {
    const store = this.openStore(name);
    return store && ignoreFailure(() => readAll(store));
  }

  writeBytes(name: string, payload: Uint8Array): void {
    const key = this.#getKey(name);
    const serialize = () => [createEntryHeader(key, payload), payload];
    ignoreFailure(() => this.#directory.add(getEntryName(key), getEntrySize(key, payload.length), serialize));
  }

  readColumns(name: string): Columns | undefined {
    const payload = this.readBytes(name);
    return payload && unpackColumns(payload);
  }

  writeColumns(name: string, columns: Columns): void {
    this.writeBytes(name, packColumns(columns));
  }

  #getKey(name: string): string {
    return `${this.#prefix}\n${name}`;
  }
}

/** Undefined after a failed system call or a corrupt entry, whose errors have codes. Bugs are thrown on. */
function ignoreFailure<T>(run: () => T): T | undefined {
  try {
    return run();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === undefined) throw error;
    return undefined;
  }
}
