import { existsSync, realpathSync } from "node:fs";
import { type ByteStore, orError, PerfloomError } from "@perfloom/bytes";
import { openRegularFile, type RegularFile } from "@perfloom/bytes/node";
import { ElfFile, readNotes } from "@perfloom/elf";
import { buildIdInNotes } from "@perfloom/elf-buildid";
import type { IndexCache } from "../cache/index-cache.ts";
import { isProblem, problem } from "../problems.ts";
import type { Problem } from "../types.ts";

/** An ELF file that may or may not be the recorded one. */
export interface FoundFile {
  readonly path: string;
  readonly elf: ElfFile;
  readonly buildId: string | undefined;
  /** In milliseconds since 1970; 0 for one that is only in memory. */
  readonly modifiedAt: number;
  /** The root of the file system that holds it, if that is not this process's. Its debug files may be there too. */
  readonly root?: string | undefined;
}

export const NO_FILE = problem("missing", "the file is not there");

/** Throws `not-elf` or `spoiled-elf`. */
export function createFoundFile(path: string, data: RegularFile | Uint8Array, root?: string): FoundFile {
  const elf = new ElfFile(data);
  const modifiedAt = data instanceof Uint8Array ? 0 : data.stats.mtimeMs;
  return { path, elf, buildId: buildIdInNotes(readNotes(elf)), modifiedAt, root };
}

/** Opens a regular file as ELF, or returns the reason why that fails. */
export function openElf(path: string | undefined, root?: string): FoundFile | Problem {
  // Most paths that are tried do not exist, and checking first is much cheaper than an exception.
  if (path === undefined || !existsSync(path)) return NO_FILE;
  const file = orError(() => createFoundFile(path, openRegularFile(path), root));
  if (!(file instanceof PerfloomError)) return file;
  if (file.code === "not-elf" && path.endsWith(".dll")) {
    return problem("jit-no-dump", `${path} holds precompiled .NET code, which only a jitdump names`);
  }
  return file.code.endsWith("-elf") ? problem("spoiled", `${path}: ${file.message}`) : problem("missing", file.message);
}

/** Those of `paths` that are ELF files. */
export function* openElfFiles(paths: Iterable<string | undefined>, root?: string): Generator<FoundFile> {
  for (const path of paths) {
    const file = openElf(path, root);
    if (!isProblem(file)) yield file;
  }
}

/** Opens a file that the caller named, which therefore has to be there. */
export function openNamedElf(path: string, expected: string): FoundFile {
  const store = openRegularFile(path);
  const file = orError(() => createFoundFile(path, store));
  if (!(file instanceof PerfloomError)) return file;
  if (!file.code.endsWith("-elf")) throw file;
  throw new PerfloomError(file.code, `cannot use ${path}: ${file.message}; name ${expected}`, { cause: file });
}

export function hasDwarf({ elf }: FoundFile): boolean {
  return [".debug_info", ".zdebug_info", ".debug_line", ".zdebug_line"].some((name) => elf.section(name));
}

export function hasSymbolTable({ elf }: FoundFile): boolean {
  return elf.section(".symtab") !== undefined;
}

/** Its path with links resolved. Files that belong with it are named relative to this one. */
export function getRealPath({ path }: FoundFile): string {
  // Under /proc, links candidate into other processes' file systems, where their text means something else.
  return path.startsWith("/proc/") || !existsSync(path) ? path : realpathSync.native(path);
}

/** Tells a file from the one that replaces it. */
export function getFileKey({ path, buildId, modifiedAt }: FoundFile): string {
  return `${path}\0${buildId}\0${modifiedAt}`;
}

export function isRegularFile(store: ByteStore): store is RegularFile {
  return "stats" in store;
}

/** Changes with every write to the file, including one that restores its modification time. */
export function getFileVersion({ stats }: RegularFile): string {
  return `${stats.dev} ${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

/** The cache for what is computed from these files. Undefined if one of them is only in memory. */
export function getFileCache(
  cache: IndexCache | undefined,
  ...files: (FoundFile | undefined)[]
): IndexCache | undefined {
  return files.reduce((narrowed, file) => {
    if (!file) return narrowed;
    const { store } = file.elf;
    return isRegularFile(store) ? narrowed?.narrow(`${file.buildId} ${getFileVersion(store)}`) : undefined;
  }, cache);
}
