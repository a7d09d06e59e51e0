// The cache's directory: its permissions and its size. Processes share it without locks, as an entry appears by an
// atomic rename, and a reader recomputes one that disappears.
import {
  appendFileSync,
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { PerfloomError } from "@perfloom/bytes";
import { createFileError } from "@perfloom/bytes/node";
import { getCacheHome } from "../user-directories.ts";

export interface CacheOptions {
  /** The default is `PERFLOOM_CACHE_DIR`, or else `perfloom/indexes` in `XDG_CACHE_HOME` or `~/.cache`. */
  readonly directory?: string | undefined;
  /** In bytes. The default is 1 GiB. */
  readonly maxSize?: number | undefined;
}

export interface CacheUsage {
  readonly directory: string;
  readonly entryCount: number;
  /** In bytes. */
  readonly size: number;
  readonly maxSize: number;
}

const DEFAULT_MAX_SIZE = 2 ** 30;
/** Eviction frees more than it must, so that few runs pay for listing the directory. */
const SIZE_FRACTION_AFTER_EVICTION = 0.75;
const MAX_ENTRY_FRACTION = 0.5;
/** An entry, or the temporary file of a writer that may have been killed. No other file is ever removed. */
const ENTRY_NAME = /^[0-9a-f]{8}-[0-9a-f]{8}\.index(?:\.\w+\.tmp)?$/;
/** Its length counts the entries' size in `LEDGER_UNIT`s. An append is atomic, so writers need no lock to update it. */
const LEDGER_NAME = "size.ledger";
const LEDGER_UNIT = 16 * 1024;
const PRIVATE_FILE = { mode: 0o600 };

export class CacheDirectory {
  readonly path: string;
  readonly maxSize: number;
  #isTrusted = false;

  constructor({ directory, maxSize = DEFAULT_MAX_SIZE }: CacheOptions = {}) {
    if (!(maxSize >= 0)) throw new PerfloomError("bad-option", `cache.maxSize is ${maxSize}; expected a byte count`);
    this.path = resolve(directory || process.env.PERFLOOM_CACHE_DIR || join(getCacheHome(), "perfloom/indexes"));
    this.maxSize = maxSize;
  }

  /** Whether it exists, and no other user can have put entries in it. */
  isTrusted(): boolean {
    if (!this.#isTrusted) {
      const stats = statSync(this.path, { throwIfNoEntry: false });
      this.#isTrusted = stats !== undefined && stats.uid === process.geteuid?.() && (stats.mode & 0o022) === 0;
    }
    return this.#isTrusted;
  }

  /** Adds or replaces an entry of `size` bytes, unless it is too large or the directory is another user's. */
  add(name: string, size: number, serialize: () => readonly Uint8Array[]): void {
    if (size > this.maxSize * MAX_ENTRY_FRACTION || !(this.isTrusted() || this.#create())) return;
    this.#reserve(size);
    const temporaryPath = join(this.path, `${name}.${Math.random().toString(36).slice(2)}.tmp`);
    try {
      const descriptor = openSync(temporaryPath, "wx", PRIVATE_FILE.mode);
      try {
        for (const part of serialize()) writeFileSync(descriptor, part);
      } finally {
        closeSync(descriptor);
      }
      renameSync(temporaryPath, join(this.path, name));
    } catch (error) {
      rmSync(temporaryPath, { force: true });
      throw error;
    }
  }

  getUsage(): CacheUsage {
    const entries = this.#listEntries();
    const size = entries.reduce((sum, { stats }) => sum + stats.size, 0);
    return { directory: this.path, entryCount: entries.length, size, maxSize: this.maxSize };
  }

  clear(): void {
    for (const { path } of this.#listEntries()) rmSync(path, { force: true });
    rmSync(join(this.path, LEDGER_NAME), { force: true });
  }

  /** Under `sudo -E`, directories that root created in the user's home would lock that user out. */
  #create(): boolean {
    let ancestor = this.path;
    while (!existsSync(ancestor)) ancestor = dirname(ancestor);
    if (![0, process.geteuid?.()].includes(statSync(ancestor).uid)) return false;
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    return this.isTrusted();
  }

  /** Accounts for a new entry, and evicts the least recently used ones if it does not fit. */
  #reserve(size: number): void {
    const ledger = join(this.path, LEDGER_NAME);
    appendFileSync(ledger, new Uint8Array(countUnits(size)), PRIVATE_FILE);
    const recordedUnits = statSync(ledger).size;
    // A new ledger may replace a lost one, so the entries are counted.
    if (recordedUnits * LEDGER_UNIT <= this.maxSize && recordedUnits > countUnits(size)) return;
    let keptUnits = countUnits(size);
    for (const { path, stats } of this.#listEntries().sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
      const units = keptUnits + countUnits(stats.size);
      if (units * LEDGER_UNIT <= this.maxSize * SIZE_FRACTION_AFTER_EVICTION) keptUnits = units;
      else rmSync(path, { force: true });
    }
    // What other processes have appended meanwhile stays counted.
    truncateSync(ledger, keptUnits + Math.max(0, statSync(ledger).size - recordedUnits));
  }

  #listEntries(): { path: string; stats: Stats }[] {
    const names = existsSync(this.path) ? readdirSync(this.path).filter((name) => ENTRY_NAME.test(name)) : [];
    return names.flatMap((name) => {
      const path = join(this.path, name);
      const stats = lstatSync(path, { throwIfNoEntry: false });
      return stats?.isFile() ? [{ path, stats }] : [];
    });
  }
}

function countUnits(size: number): number {
  return Math.ceil(size / LEDGER_UNIT);
}

/** Where the index cache is, and how much it holds. */
export function getCacheUsage(options?: CacheOptions): CacheUsage {
  const directory = new CacheDirectory(options);
  try {
    return directory.getUsage();
  } catch (error) {
    throw createFileError(error, "read", directory.path);
  }
}

/** Removes every entry of the index cache. Runs in progress are not disturbed. */
export function clearCache(options?: CacheOptions): void {
  const directory = new CacheDirectory(options);
  try {
    directory.clear();
  } catch (error) {
    throw createFileError(error, "write", directory.path);
  }
}
