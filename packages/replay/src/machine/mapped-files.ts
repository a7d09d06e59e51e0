import type { ProfileBuilder } from "@perfloom/profile";
import {
  type Binary,
  type BuildIdEntry,
  CpuMode,
  type FileMapping,
  IMAGE_KINDS,
  type Mmap2Record,
  NONE,
  type PerfHeader,
} from "@perfloom/records";
import { getFileMapping, type MapRecord } from "./evidence.ts";

/** The file behind a mapping. Most of what processes map is never sampled, so it has no row until it is. */
export interface MappedFile {
  binary: Binary;
  /** In `Profile.binaries`, or `NONE`. */
  row: number;
  /** Whether a JIT may be using it for memory, and so map it again over live code. */
  readonly isJitMemory: boolean;
  /** Whether it is one of `COPY_PROGRAMS`. */
  readonly isCopyProgram?: boolean;
}

/** The files that have had one path and inode number, by inode generation. */
interface InodeHistory {
  readonly byGeneration: Map<bigint, MappedFile>;
  latest: MappedFile;
}

const DELETED = / \(deleted\)$/;
/** Programs that can overwrite a file in place and preserve the source's timestamp. */
const COPY_PROGRAMS = /\/(?:(?:gnu)?cp|scp|rsync|coreutils|busybox|toybox)$/;
/** A loader maps a few code segments per file. More mappings are the program's own, and tell nothing new. */
const MAX_MAPPINGS = 16;
const TEMPORARY_FILE = /^\/dev\/shm\/| \(deleted\)$/;

/** Gives each distinct file one `Binary`, however many processes map it. */
export class MappedFiles {
  /** The time of a recent sample. */
  now = 0;
  readonly #builder: ProfileBuilder;
  readonly #header: PerfHeader;
  readonly #origin: Binary["origin"];
  readonly #onFirstUse: ((binary: Binary) => void) | undefined;
  readonly #named = new Map<string, MappedFile>();
  /** By path, and then by `getInodeKey`. */
  readonly #histories = new Map<string, Map<string, InodeHistory>>();
  readonly #latestByDeviceAndPath = new Map<string, MappedFile>();
  readonly #layoutVariants = new Map<string, MappedFile[]>();
  readonly #mappedSinceCopy: MappedFile[] = [];
  readonly #buildIds = new Map<string, Set<string>>();
  #buildIdsSeen = 0;

  constructor(
    builder: ProfileBuilder,
    header: PerfHeader,
    origin: Binary["origin"],
    onFirstUse?: (binary: Binary) => void,
  ) {
    this.#builder = builder;
    this.#header = header;
    this.#origin = origin;
    this.#onFirstUse = onFirstUse;
  }

  /** A file of its own, shared with nothing. */
  create(binary: Binary): MappedFile {
    const isJitMemory = binary.kind === "anonymous" || (!binary.buildId && TEMPORARY_FILE.test(binary.path));
    const isCopyProgram = COPY_PROGRAMS.test(binary.path);
    return { binary: { ...binary, origin: this.#origin }, row: NONE, isJitMemory, isCopyProgram };
  }

  /** A file that is known by its kind, path and build id, and by `variant`. */
  named(binary: Binary, variant = ""): MappedFile {
    const key = `${binary.kind} ${variant} ${binary.buildId} ${binary.anchor?.address} ${binary.path}`;
    const file = this.#named.get(key) ?? this.create(binary);
    this.#named.set(key, file);
    return file;
  }

  /** A file that is known by its path and build id. A tool such as patchelf may give those another layout. */
  withBuildId(binary: Binary, record: MapRecord): MappedFile {
    const mapping = getFileMapping(record);
    const variants = this.#layoutVariants.getOrInsert(`${binary.buildId} ${binary.path}`, []);
    const file =
      variants.find((variant) => hasMapping(variant.binary, mapping)) ??
      variants.findLast(
        ({ binary: { pid, mappings } }) => pid === record.pid || mappings?.[0]?.length !== mapping.length,
      );
    if (file) return file;
    if (variants.length < MAX_MAPPINGS) variants.push(this.create(binary));
    return variants.at(-1)!;
  }

  /** Notes what a mapping tells about its file's layout, and about the files that were mapped before it. */
  addMapping(file: MappedFile, record: MapRecord): void {
    const { pid, mappings = [] } = file.binary;
    // A loader has mapped all segments before any code runs, so the binary of a sampled file need not change.
    if (record.pid === pid && file.row === NONE && mappings.length < MAX_MAPPINGS) {
      const mapping = getFileMapping(record);
      if (!hasMapping(file.binary, mapping)) file.binary = { ...file.binary, mappings: [...mappings, mapping] };
    }
    if (file.isCopyProgram) {
      for (const earlier of this.#mappedSinceCopy.splice(0)) this.#update(earlier, { precedesCopy: true });
    }
  }

  /** The file that `withInode` has given for an earlier record with this path and inode. */
  known(record: MapRecord): MappedFile | undefined {
    if (record.kind !== "mmap2") return undefined;
    const history = this.#histories.get(record.path)?.get(getInodeKey(record));
    // What perf reads from /proc has no generation.
    if (!history || !record.inodeGeneration) return history?.latest;
    return history.byGeneration.get(record.inodeGeneration) ?? history.byGeneration.get(0n);
  }

  /** A new file that is known by its inode, so that one rebuilt during the recording is told from its successor. */
  withInode(binary: Binary, record: Mmap2Record): MappedFile {
    const pathKey = `${record.major}:${record.minor} ${record.path}`;
    const earlier = this.#latestByDeviceAndPath.get(pathKey);
    // perf reads build ids from the disk when it ends, so the one that it lists is the successor's.
    if (earlier) this.#update(earlier, { buildId: undefined, replaced: true });
    const file = this.create(binary);
    this.#latestByDeviceAndPath.set(pathKey, file);
    const history = this.#histories
      .getOrInsert(record.path, new Map())
      .getOrInsert(getInodeKey(record), { byGeneration: new Map(), latest: file });
    history.byGeneration.set(record.inodeGeneration ?? 0n, file);
    history.latest = file;
    if (!file.isCopyProgram) this.#mappedSinceCopy.push(file);
    return file;
  }

  /** Gives the file a row. Only now is its build id looked up, as a pipe sends that after the mapping. */
  use(file: MappedFile): number {
    if (file.row === NONE) {
      const buildId = file.binary.buildId ?? this.#findListedBuildId(file.binary);
      if (buildId) file.binary = { ...file.binary, buildId };
      // The kernel's mapping has no time, but one is needed to tell which boot a killed recording is from.
      if (file.binary.anchor) file.binary = { ...file.binary, mappedAt: this.now };
      file.row = this.#builder.binaries.push(file.binary) - 1;
      this.#onFirstUse?.(file.binary);
    }
    return file.row;
  }

  #update(file: MappedFile, changes: Partial<Binary>): void {
    file.binary = { ...file.binary, ...changes };
    if (file.row !== NONE) this.#builder.binaries[file.row] = file.binary;
  }

  #findListedBuildId({ kind, path, replaced }: Binary): string | undefined {
    const { buildIds } = this.#header;
    for (const entry of buildIds.slice(this.#buildIdsSeen)) {
      const isGuest = entry.cpuMode === CpuMode.GUEST_KERNEL || entry.cpuMode === CpuMode.GUEST_USER;
      if (isGuest || /^0*$/.test(entry.id)) continue;
      const key = listedKind(entry) === "kernel" ? KERNEL_PATH : entry.path;
      this.#buildIds.getOrInsert(key, new Set()).add(entry.id);
    }
    this.#buildIdsSeen = buildIds.length;
    if (replaced || DELETED.test(path) || !IMAGE_KINDS.has(kind)) return undefined;

    // Containers can have different files at one path, and the list does not tell which process had which.
    const ids = this.#buildIds.get(path);
    return ids?.size === 1 ? [...ids][0] : undefined;
  }
}

function getInodeKey({ major, minor, inode }: Mmap2Record): string {
  return `${major}:${minor} ${inode}`;
}

function hasMapping({ mappings = [] }: Binary, { length, fileOffset }: FileMapping): boolean {
  return mappings.some((known) => known.length === length && known.fileOffset === fileOffset);
}

export const KERNEL_PATH = "[kernel.kallsyms]";

/** What an entry of a recording's list of build ids stands for. The kernel may go by the path of a vmlinux. */
export function listedKind({ path, cpuMode }: BuildIdEntry): Binary["kind"] {
  if (path.startsWith("[kernel.kallsyms")) return "kernel";
  if (cpuMode === CpuMode.KERNEL) return /\/vmlinux[^/]*$/.test(path) ? "kernel" : "module";
  return path.startsWith("[vdso") ? "vdso" : "elf";
}
