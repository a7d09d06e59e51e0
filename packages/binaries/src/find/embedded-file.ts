// Android and some launchers map a library directly from a page-aligned, uncompressed entry of an archive.
import { orError, PerfloomError, subStore } from "@perfloom/bytes";
import { openRegularFile, type RegularFile } from "@perfloom/bytes/node";
import { ElfFile, isElf, readNotes, SegmentFlag, SegmentType } from "@perfloom/elf";
import { buildIdInNotes } from "@perfloom/elf-buildid";
import type { Binary, FileMapping } from "@perfloom/records";
import { resolveInRoot } from "../symfs.ts";
import type { Problem } from "../types.ts";
import type { SelectedFile } from "./candidates.ts";
import { verifyFileIdentity } from "./file-identity.ts";
import type { SearchPaths } from "./search-paths.ts";

const PAGE_SIZE = 4096;
const MAX_PAGE_SIZE = 65536;
/** The furthest that a library's code may start from its ELF header. */
const MAX_CODE_OFFSET = 2 ** 28;

/** The ELF file inside the file at `binary.path` that holds the binary's first mapping, if there is one. */
export function findEmbeddedFile(binary: Binary, searchPaths: SearchPaths): SelectedFile | Problem | undefined {
  const { symfs, overwriteEvidence } = searchPaths;
  const mapping = binary.mappings?.[0];
  if (!mapping || binary.buildId || !binary.path.startsWith("/")) return undefined;
  const copy = openEmbeddedFile(symfs && resolveInRoot(symfs, binary.path), mapping);
  if (copy) return copy;
  const original = openEmbeddedFile(binary.path, mapping);
  return original && (verifyFileIdentity(original.file, binary, overwriteEvidence) ?? original);
}

function openEmbeddedFile(path: string | undefined, mapping: FileMapping): SelectedFile | undefined {
  const selected = path ? orError(() => findEntry(path, openRegularFile(path), mapping)) : undefined;
  return selected instanceof PerfloomError ? undefined : selected;
}

function findEntry(path: string, archive: RegularFile, { fileOffset }: FileMapping): SelectedFile | undefined {
  const minOffset = Math.max(fileOffset - MAX_CODE_OFFSET, PAGE_SIZE);
  for (let entryOffset = fileOffset; entryOffset >= minOffset; entryOffset -= PAGE_SIZE) {
    if (!isElf(archive.read(entryOffset, 16))) continue;
    const elf = new ElfFile(subStore(archive, entryOffset, archive.byteLength - entryOffset));
    const segments = elf.segments
      .filter(({ type }) => type === SegmentType.Load)
      .map((segment) => ({ ...segment, offset: segment.offset + entryOffset }));
    const isMapped = segments.some(
      ({ flags, offset, fileSize }) =>
        flags & SegmentFlag.Execute && fileOffset > offset - MAX_PAGE_SIZE && fileOffset < offset + fileSize,
    );
    if (!isMapped) return undefined;
    const file = { path, elf, buildId: buildIdInNotes(readNotes(elf)), modifiedAt: archive.stats.mtimeMs };
    return { file, layout: { segments, isShifted: true } };
  }
  return undefined;
}
