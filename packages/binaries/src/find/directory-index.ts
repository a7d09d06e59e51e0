import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename } from "node:path";
import { supplementaryLink } from "@perfloom/elf";
import { buildIdKey } from "@perfloom/elf-buildid";
import { once } from "../memo.ts";
import { openElfFiles } from "./found-file.ts";

/** The files under some directories, by name and by build id. They are listed, and their ids read, once and on first use. */
export class DirectoryIndex {
  readonly #files: () => string[];

  constructor(directories: readonly string[]) {
    this.#files = once(() => listFiles(directories));
  }

  findByName(name: string): readonly string[] {
    return this.#getNameIndex().get(name) ?? [];
  }

  /** A file that dwz made is known by its checksum, if it has no build id. */
  findById(buildId: string): readonly string[] {
    return this.#getContentIndex().byId.get(buildIdKey(buildId)) ?? [];
  }

  /** `.dwp` files, which have no build id to be known by. */
  listDwarfPackages(): readonly string[] {
    return this.#getContentIndex().packages;
  }

  readonly #getNameIndex = once(() => {
    const byName = new Map<string, string[]>();
    for (const path of this.#files()) byName.getOrInsert(basename(path), []).push(path);
    return byName;
  });

  readonly #getContentIndex = once(() => indexContents(this.#files()));
}

function indexContents(paths: string[]): { byId: Map<string, string[]>; packages: string[] } {
  const packages: string[] = [];
  const byId = new Map<string, string[]>();
  for (const { path, elf, buildId } of openElfFiles(paths)) {
    const id = buildId ?? supplementaryLink(elf)?.id;
    if (id) byId.getOrInsert(buildIdKey(id), []).push(path);
    else if (elf.section(".debug_cu_index")) packages.push(path);
  }
  return { byId, packages };
}

/** Follows symbolic links, and enters no directory twice. What cannot be read is skipped. */
function listFiles(roots: readonly string[]): string[] {
  const files: string[] = [];
  const entered = new Set<string>();
  const pending = [...roots];
  for (const path of pending) {
    let entries: Dirent[];
    try {
      const stats = statSync(path, { bigint: true });
      const identity = `${stats.dev}:${stats.ino}`;
      if (stats.isFile()) files.push(path);
      if (!stats.isDirectory() || entered.has(identity)) continue;
      entered.add(identity);
      entries = readdirSync(path, { withFileTypes: true });
    } catch {
      continue;
    }
    for (const entry of entries) (entry.isFile() ? files : pending).push(`${path}/${entry.name}`);
  }
  return files;
}
