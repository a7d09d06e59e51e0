import { type ByteStore, type DebugSections, readAll } from "@perfloom/bytes";
import { compressionOf, ElfFile, relocateSection, type Section, type SectionLayout } from "@perfloom/elf";
import type { IndexCache } from "../cache/index-cache.ts";
import { decompressFile } from "./decompress.ts";
import { createDecompressedStore, createFileStore, createMemoryStore } from "./section-stores.ts";

/** What it takes to find lines and inline frames. The rest, above all variables' locations, is as large again. */
export const REQUIRED_SECTIONS = new Set([
  ...["info", "abbrev", "str", "str_offsets", "addr", "cu_index"],
  ...["line", "line_str", "aranges", "ranges", "rnglists"],
]);
const DEBUG_SECTION = /^\.z?debug_(\w+)(\.dwo)?$/;

interface LoadOptions {
  /** Take the `.dwo` sections. */
  readonly split?: boolean;
  /** For a relocatable file: the addresses of its sections. */
  readonly layout?: SectionLayout | undefined;
  /** That of the file. */
  readonly cache?: IndexCache | undefined;
}

/** A section's bytes, which stay on disk unless they have to be changed. A parse error goes to `elf.damage`. */
export function loadSection(elf: ElfFile, section: Section, { layout, cache }: LoadOptions = {}) {
  return salvage(elf, `section ${section.name}`, async (): Promise<ByteStore> => {
    const compressed = compressionOf(elf, section);
    const contents = compressed
      ? await createDecompressedStore(compressed, section, cache)
      : createFileStore(elf, section);
    return layout ? createMemoryStore(relocateSection(elf, section, readAll(contents), layout)) : contents;
  });
}

/** The DWARF of a file. Its sections are decompressed in parallel. */
export async function loadDebugSections(elf: ElfFile, options: LoadOptions = {}): Promise<DebugSections> {
  const selected = new Map<string, Section>();
  for (const section of elf.sections) {
    const [, name, dwo] = DEBUG_SECTION.exec(section.name) ?? [];
    if (!name || !REQUIRED_SECTIONS.has(name) || (Boolean(options.split) !== Boolean(dwo) && name !== "cu_index"))
      continue;
    // With type units, gcc's .dwo files have an info section for each type, and the compilation unit's comes last.
    selected.set(name, section);
  }
  const largestFirst = [...selected].sort(([, a], [, b]) => b.size - a.size);
  const stores = new Map(
    await Promise.all(
      largestFirst.map(async ([name, section]) => [name, await loadSection(elf, section, options)] as const),
    ),
  );
  return { littleEndian: elf.littleEndian, section: (name) => stores.get(name) };
}

/** MiniDebugInfo: a compressed ELF file with the symbols that are not in `.dynsym`. */
export async function loadMiniDebugInfo(elf: ElfFile, cache: IndexCache | undefined): Promise<ElfFile | undefined> {
  const section = elf.section(".gnu_debugdata");
  if (!section) return undefined;
  return salvage(elf, `section ${section.name}`, async () => {
    const cached = cache?.readBytes(section.name);
    const bytes = cached ?? (await decompressFile("xz", readAll(elf.contents(section))));
    if (!cached) cache?.writeBytes(section.name, bytes);
    return new ElfFile(bytes);
  });
}

/** `ElfFile.salvage`, for asynchronous work. */
async function salvage<T>(elf: ElfFile, part: string, load: () => Promise<T>): Promise<T | undefined> {
  try {
    return await load();
  } catch (error) {
    return reportParseError(elf, part, error);
  }
}

/** Notes a caught parse error in `elf.damage`. Any other error is thrown on. */
export function reportParseError(elf: ElfFile, part: string, error: unknown): undefined {
  return elf.salvage(part, () => {
    throw error;
  });
}
