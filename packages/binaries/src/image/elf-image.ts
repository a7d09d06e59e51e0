import type { Address, DebugSections, FrameSections } from "@perfloom/bytes";
import {
  addressIn,
  type ElfFile,
  ehFrame,
  ehFrameHeader,
  GoTable,
  isDebugFile,
  pltRanges,
  type SectionLayout,
  supplementaryLink,
} from "@perfloom/elf";
import type { IndexCache } from "../cache/index-cache.ts";
import { type DebugSearch, findDebugFile, findSplitDwarfPaths, findSupplementaryFile } from "../find/debug-files.ts";
import { type FoundFile, getFileCache, hasDwarf, hasSymbolTable, openElf } from "../find/found-file.ts";
import { once } from "../memo.ts";
import { isProblem, problem } from "../problems.ts";
import type { Image, ImageDebugSections, Problem, Symbols } from "../types.ts";
import { matchCodeRanges } from "./debug-shift.ts";
import type { Layout } from "./layout.ts";
import { loadDebugSections, loadMiniDebugInfo, loadSection } from "./sections.ts";
import { chainSymbols, createSymbols } from "./symbols.ts";

/** For code that is not mapped from its file, as the kernel's is: how offsets become addresses. */
export interface Placement {
  /** The address of offset 0. */
  readonly base: Address;
  /** The addresses of a relocatable file's sections. */
  readonly layout?: SectionLayout;
}

/** A proven ELF file, joined with the files that hold its debug data. */
export class ElfImage implements Image {
  readonly path: string;
  readonly buildId: string | undefined;
  readonly machine: number;
  readonly #search: DebugSearch;
  readonly #cache: IndexCache | undefined;
  readonly #elf: ElfFile;
  readonly #placement: Placement | Layout;
  readonly #sectionLayout: SectionLayout | undefined;
  /** Every file in use, whose parse errors are reported. */
  readonly #parts = new Set<FoundFile>();
  readonly #missingParts: Problem[] = [];
  readonly #splitSections = new Map<string, Promise<DebugSections> | undefined>();

  constructor(search: DebugSearch, placement: Placement | Layout, cache: IndexCache | undefined) {
    const { path, buildId, elf } = search.file;
    this.path = path;
    this.buildId = buildId;
    this.machine = elf.machine;
    this.#search = search;
    this.#cache = cache;
    this.#elf = elf;
    this.#placement = placement;
    this.#sectionLayout = "base" in placement ? placement.layout : undefined;
    this.#parts.add(search.file);
  }

  get problems(): readonly Problem[] {
    const parseErrors = [...this.#parts].flatMap(({ path, elf }) =>
      [...elf.damage].map((clause) => problem("spoiled", elf === this.#elf ? clause : `${path}: ${clause}`)),
    );
    return [...parseErrors, ...this.#missingParts];
  }

  addressOf(offset: number): Address | undefined {
    const placement = this.#placement;
    return "base" in placement ? placement.base + offset : addressIn(placement.segments, offset);
  }

  code(address: Address, length: number): Uint8Array {
    const rest = this.#holdsCode() ? this.#elf.contentsFrom(address) : undefined;
    const code = rest && this.#elf.salvage("code", () => rest.read(0, Math.min(length, rest.byteLength)));
    return code ?? new Uint8Array();
  }

  readonly symbols = once(async (): Promise<Symbols> => {
    const elf = this.#elf;
    const separate = await this.#findDebugFile();
    const complete = [this.#search.file, separate].some((file) => file && hasSymbolTable(file));
    const cache = getFileCache(this.#cache, this.#search.file, separate);
    const mini = complete ? undefined : await loadMiniDebugInfo(elf, cache);
    const debugFiles = [separate?.elf, mini].filter((file) => file !== undefined);
    const symbols = createSymbols(elf, debugFiles, { layout: this.#sectionLayout, cache });
    const goTable = complete ? undefined : this.goTable();
    return goTable ? chainSymbols(goTable, symbols) : symbols;
  });

  readonly goTable = once(() => GoTable.open(this.#elf));

  readonly debugSections = once(async (): Promise<ImageDebugSections | undefined> => {
    const dwarfFile = await this.#findDwarfFile();
    if (!dwarfFile) return undefined;
    const cache = getFileCache(this.#cache, dwarfFile);
    const [sections, supplementary] = await Promise.all([
      loadDebugSections(dwarfFile.elf, { layout: this.#sectionLayout, cache }),
      this.#loadSupplementary(dwarfFile),
    ]);
    return {
      ...sections,
      supplementary,
      cache,
      addressBias: this.#getBias(dwarfFile),
      splitCandidates: (name, directory) => this.#loadSplitCandidates(dwarfFile, name, directory),
    };
  });

  async debugPath(): Promise<string | undefined> {
    return (await this.#findDwarfFile())?.path;
  }

  async downloadSource(path: string): Promise<string | undefined> {
    return this.buildId ? this.#search.searchPaths.downloadSource(this.buildId, path) : undefined;
  }

  readonly frameSections = once(async (): Promise<FrameSections> => {
    const elf = this.#elf;
    if (!this.#holdsCode()) {
      this.#missingParts.push(problem("missing", "only its debug file was found, which cannot unwind stacks"));
    }
    return {
      littleEndian: elf.littleEndian,
      addressSize: elf.addressSize,
      ehFrame: ehFrame(elf),
      ehFrameHeader: ehFrameHeader(elf),
      debugFrame: (await this.#loadDebugFrame(this.#search.file)) ?? (await this.#loadSeparateDebugFrame()),
      stubs: pltRanges(elf),
    };
  });

  /** Its entries are by address, so those of a shifted debug file would unwind other code. */
  async #loadSeparateDebugFrame() {
    const file = await this.#findDebugFile();
    return file && this.#getBias(file) === 0 ? this.#loadDebugFrame(file) : undefined;
  }

  #loadDebugFrame(file: FoundFile) {
    const section = file.elf.section(".debug_frame") ?? file.elf.section(".zdebug_frame");
    return section && loadSection(file.elf, section, { cache: getFileCache(this.#cache, file) });
  }

  #getBias({ elf }: FoundFile): number {
    return elf === this.#elf ? 0 : (matchCodeRanges(this.#elf, elf)?.[0]?.bias ?? 0);
  }

  readonly #holdsCode = once(() => !isDebugFile(this.#elf));

  readonly #findDebugFile = once(async (): Promise<FoundFile | undefined> => {
    const found = await findDebugFile(this.#search);
    if (!isProblem(found)) return found && this.#trackFile(found);
    this.#missingParts.push(problem("stripped", `it has no debug data here, and ${found.detail}`));
    return undefined;
  });

  async #findDwarfFile(): Promise<FoundFile | undefined> {
    const dwarfFile = hasDwarf(this.#search.file) ? this.#search.file : await this.#findDebugFile();
    return dwarfFile && hasDwarf(dwarfFile) ? dwarfFile : undefined;
  }

  async #loadSupplementary(dwarfFile: FoundFile): Promise<DebugSections | undefined> {
    const link = supplementaryLink(dwarfFile.elf);
    if (!link?.path) return undefined;
    const file = await findSupplementaryFile(this.#search, dwarfFile, link);
    if (file) return loadDebugSections(this.#trackFile(file).elf, { cache: getFileCache(this.#cache, file) });
    this.#missingParts.push(problem("stripped", `part of its debug data is in ${link.path}, which was not found`));
    return undefined;
  }

  async *#loadSplitCandidates(dwarfFile: FoundFile, name: string, directory: string): AsyncGenerator<DebugSections> {
    for (const path of findSplitDwarfPaths(this.#search, dwarfFile, name, directory)) {
      const sections = await this.#splitSections.getOrInsertComputed(path, () => {
        const file = openElf(path);
        if (isProblem(file)) return undefined;
        return loadDebugSections(this.#trackFile(file).elf, { split: true, cache: getFileCache(this.#cache, file) });
      });
      if (sections?.section("info")) yield sections;
    }
  }

  #trackFile(file: FoundFile): FoundFile {
    this.#parts.add(file);
    return file;
  }
}
