import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Address, orError, type PerfloomError, readAll } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";
import { sameBuildId } from "@perfloom/elf-buildid";
import type { Binary } from "@perfloom/records";
import type { IndexCache } from "../cache/index-cache.ts";
import { withRecordedId } from "../find/candidates.ts";
import { type FoundFile, getFileKey, hasSymbolTable, openElfFiles } from "../find/found-file.ts";
import type { SearchPaths } from "../find/search-paths.ts";
import { getRecordingDirectory } from "../host.ts";
import { ElfImage, type Placement } from "../image/elf-image.ts";
import { once } from "../memo.ts";
import type { LocalBinariesOptions } from "../options.ts";
import { isProblem, problem, selectMoreSpecific } from "../problems.ts";
import type { Image, Problem, Symbols } from "../types.ts";
import { Kallsyms } from "./kallsyms.ts";
import { findModuleFile, getModuleName, MODULE_PLACEMENT } from "./modules.ts";
import { findSymbolValue, openNamedVmlinux, readNamedList } from "./named-files.ts";
import { isRunning, readRunningKallsyms, readRunningKernelId, readRunningModuleId } from "./running-kernel.ts";

const LIVE_LIST = "/proc/kallsyms";
const HIDDEN_WHEN_RECORDED = problem("kernel-hidden", "its address was hidden from the user who recorded");

interface SymbolList {
  readonly path: string;
  readonly list: Kallsyms;
}

/** Finds names for the kernel and its modules. */
export class Kernel {
  readonly #searchPaths: SearchPaths;
  readonly #cache: IndexCache | undefined;
  readonly #vmlinux: FoundFile | undefined;
  readonly #namedList: SymbolList | undefined;
  readonly #getRunningId = once(readRunningKernelId);
  readonly #getRunningList = once(() => readRunningKallsyms(this.#cache));
  readonly #copiedLists = new Map<string, Kallsyms | PerfloomError>();
  readonly #elfImages = new Map<string, Image>();

  constructor(searchPaths: SearchPaths, { vmlinux, kallsyms }: LocalBinariesOptions, cache?: IndexCache) {
    this.#cache = cache;
    this.#searchPaths = searchPaths;
    this.#vmlinux = vmlinux === undefined ? undefined : openNamedVmlinux(vmlinux);
    this.#namedList = kallsyms === undefined ? undefined : { path: kallsyms, list: readNamedList(kallsyms) };
  }

  async image(binary: Binary): Promise<Image | Problem> {
    let failure: Problem | undefined;
    for await (const image of this.#findImages(binary)) {
      if (!isProblem(image)) return image;
      // Using other names silently would hide from the caller that the file they named is wrong.
      if (this.#vmlinux && image.problem === "changed") return image;
      failure = selectMoreSpecific(failure, image);
    }
    if (failure) return failure;
    return binary.buildId
      ? problem("missing", "it is not the kernel that runs here, and neither its vmlinux nor its kallsyms was found")
      : problem("unverified", "the recording has no build id for it, and does not say that it is from this kernel");
  }

  async findModuleImage(binary: Binary): Promise<Image | Problem> {
    const name = getModuleName(binary.path);
    const start = binary.anchor?.address;
    if (start === 0) return HIDDEN_WHEN_RECORDED;
    const running = isRunning(binary, readRunningModuleId(name)) ? await this.#getRunningList() : undefined;
    const liveList = running && !isProblem(running) ? { path: LIVE_LIST, list: running } : undefined;
    for (const source of [this.#namedList, this.#findRecordedList(binary), liveList]) {
      const symbols = start && source?.list.findModuleSymbols(name, start);
      if (source && symbols) return createKallsymsImage(source.path, binary, start, symbols);
    }
    const file = await findModuleFile(binary, this.#searchPaths);
    if (isProblem(file)) return isProblem(running) ? selectMoreSpecific(file, running) : file;
    return this.#getElfImage(file, binary, MODULE_PLACEMENT);
  }

  /** What the caller named comes first, then a vmlinux for its lines, then lists, and last a large download. */
  async *#findImages(binary: Binary): AsyncGenerator<Image | Problem> {
    const { buildId } = binary;
    if (this.#vmlinux) {
      const file = buildId ? withRecordedId(this.#vmlinux, buildId) : this.#vmlinux;
      yield isProblem(file) ? file : this.#openVmlinuxImage(file, binary);
    }
    if (this.#namedList) yield openKallsymsImage(this.#namedList, binary);
    const isHidden = binary.anchor?.address === 0;

    const running = isRunning(binary, this.#getRunningId());
    const id = buildId ?? (running ? this.#getRunningId() : undefined);
    for (const file of id && !isHidden ? this.#findVmlinuxFiles(binary, id) : []) {
      yield this.#openVmlinuxImage(file, binary);
    }
    const recordedList = this.#findRecordedList(binary);
    if (recordedList) yield openKallsymsImage(recordedList, binary);
    if (isHidden) return yield HIDDEN_WHEN_RECORDED;
    if (running) {
      const list = await this.#getRunningList();
      yield isProblem(list) ? list : openKallsymsImage({ path: LIVE_LIST, list }, binary);
    }
    if (!id) return;
    for (const list of this.#findCopiedLists(binary, id)) yield openKallsymsImage(list, binary);
    const downloaded = await this.#searchPaths.download(id, "debuginfo");
    if (downloaded) yield isProblem(downloaded) ? downloaded : this.#openVmlinuxImage(downloaded, binary);
  }

  *#findVmlinuxFiles(binary: Binary, buildId: string): Generator<FoundFile> {
    const release = binary.origin?.osRelease ?? "";
    const usual = [
      `/usr/lib/debug/boot/vmlinux-${release}`,
      `/usr/lib/debug/lib/modules/${release}/vmlinux`,
      `/lib/modules/${release}/build/vmlinux`,
      `/boot/vmlinux-${release}`,
      ...(binary.path.startsWith("/") ? [binary.path] : []),
    ];
    const files = [
      ...openElfFiles(usual.flatMap((path) => [...this.#searchPaths.resolveInRoots(path)])),
      ...this.#searchPaths.findById(buildId, { recordingDirectory: getRecordingDirectory(binary) }),
    ];
    yield* files.filter((file) => sameBuildId(file.buildId, buildId) && hasSymbolTable(file));
  }

  /** perf keeps a copy of the list under the kernel's id. */
  *#findCopiedLists(binary: Binary, buildId: string): Generator<SymbolList> {
    for (const entry of this.#searchPaths.findPerfCacheEntries(buildId, getRecordingDirectory(binary))) {
      yield* [`${entry}/kallsyms`, entry].flatMap((path) => this.#readCopiedList(path) ?? []);
    }
  }

  /** `perf record --kcore` writes a directory, with the samples in `data` and a copy of the list in `kcore_dir`. */
  #findRecordedList({ origin }: Binary): SymbolList | undefined {
    if (origin?.path === undefined) return undefined;
    const directories = basename(origin.path) === "data" ? [origin.path, dirname(origin.path)] : [origin.path];
    return directories.map((directory) => this.#readCopiedList(join(directory, "kcore_dir/kallsyms"))).find(Boolean);
  }

  #readCopiedList(path: string): SymbolList | undefined {
    if (!existsSync(path)) return undefined;
    const read = () => new Kallsyms(readAll(openRegularFile(path)), { fromKernel: true });
    const list = this.#copiedLists.getOrInsertComputed(path, () => orError(read));
    return list instanceof Kallsyms && !list.isEmpty && !list.isHidden ? { path, list } : undefined;
  }

  #openVmlinuxImage(file: FoundFile, binary: Binary): Image | Problem {
    const base = findBaseAddress(binary, file.path, (name) =>
      file.elf.salvage("symbols", () => findSymbolValue(file, name)),
    );
    return isProblem(base) ? base : this.#getElfImage(file, binary, { base });
  }

  #getElfImage(file: FoundFile, binary: Binary, placement: Placement): Image {
    const search = {
      file,
      recordedPath: binary.path,
      recordingDirectory: getRecordingDirectory(binary),
      searchPaths: this.#searchPaths,
    };
    return this.#elfImages.getOrInsertComputed(
      `${getFileKey(file)}\0${placement.base}`,
      () => new ElfImage(search, placement, this.#cache),
    );
  }
}

function openKallsymsImage({ path, list }: SymbolList, binary: Binary): Image | Problem {
  // If the recording lacks the kernel's address, its offsets are the addresses of that boot.
  const base = binary.anchor?.address === 0 ? 0 : findBaseAddress(binary, path, (name) => list.findAddress(name));
  return isProblem(base) ? base : createKallsymsImage(path, binary, base, list);
}

/** The address of offset 0. Looking up the anchor by name undoes KASLR. */
function findBaseAddress(
  { anchor }: Binary,
  path: string,
  findAddress: (name: string) => Address | undefined,
): Address | Problem {
  if (anchor?.address === 0) return HIDDEN_WHEN_RECORDED;
  if (!anchor?.symbol) return anchor?.address ?? 0;
  return findAddress(anchor.symbol) ?? problem("unverified", `${path} lacks ${anchor.symbol}, which marks its start`);
}

function createKallsymsImage(path: string, { buildId }: Binary, base: Address, symbols: Symbols): Image {
  return {
    path,
    buildId,
    machine: 0,
    problems: [],
    addressOf: (offset) => base + offset,
    code: () => new Uint8Array(),
    symbols: async () => symbols,
    debugSections: async () => undefined,
    frameSections: async () => ({ littleEndian: true, addressSize: 8 }),
  };
}
