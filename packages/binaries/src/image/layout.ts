// A build id identifies a link, not a file: patchelf, prelink and other post-link tools move code and preserve the id.
// A file's program headers therefore count only as far as the recorded mappings confirm them.
import { alignUp } from "@perfloom/bytes";
import {
  type ElfFile,
  FileType,
  isDebugFile,
  originalSegments,
  type Segment,
  SegmentFlag,
  SegmentType,
} from "@perfloom/elf";
import type { Binary, FileMapping } from "@perfloom/records";

const PAGE_SIZES = [4096, 16384, 65536] as const;

export interface Layout {
  /** The file's loadable segments, with the file offsets that they had in the binary that ran. */
  readonly segments: readonly Segment[];
  /** Whether any of those offsets differs from the file's own. */
  readonly isShifted: boolean;
}

/** The layout that a file describes by itself. */
export function getOwnLayout(elf: ElfFile): Layout {
  return { segments: isDebugFile(elf) ? originalSegments(elf) : elf.segments, isShifted: false };
}

/** Relates a binary's recorded mappings to the segments of `elf`. Undefined if they cannot be mappings of its code. */
export function matchLayout(elf: ElfFile, binary: Binary): Layout | undefined {
  // An inject step synthesizes mappings that are not page-aligned, and that no loader made.
  const mappings = binary.mappings?.filter((mapping) => isAligned(mapping, PAGE_SIZES[0])) ?? [];
  const loads = getLoadSegments(elf);
  const code = loads.filter(({ flags }) => flags & SegmentFlag.Execute);
  if (mappings.length === 0 || code.length === 0) return getOwnLayout(elf);

  // A non-PIE executable runs at its ELF addresses, unless an emulator has moved it.
  const hasElfAddress = ({ start }: FileMapping) =>
    elf.type === FileType.Executable && loads.some((segment) => overlaps(start, segment.address, segment.memorySize));
  const getStart = (mapping: FileMapping) => (hasElfAddress(mapping) ? mapping.start : mapping.fileOffset);
  const getSegmentStart = (mapping: FileMapping, segment: Segment) =>
    hasElfAddress(mapping) ? segment.address : segment.offset;

  const offsets = new Map<Segment, number>();
  let unmatched = mappings.toSorted((a, b) => a.start - b.start);
  /** Matches mappings to the unmatched segments for which `findPosition` gives the position within the mapping. */
  function match(findPosition: (mapping: FileMapping, segment: Segment) => number | undefined, limit = 1): void {
    unmatched = unmatched.filter((mapping) => {
      let matchCount = 0;
      for (const segment of code) {
        const position = offsets.has(segment) || matchCount === limit ? undefined : findPosition(mapping, segment);
        if (position === undefined) continue;
        offsets.set(segment, mapping.fileOffset + position);
        matchCount++;
      }
      return matchCount === 0;
    });
  }
  const getPosition = (mapping: FileMapping, segment: Segment) => getSegmentStart(mapping, segment) - getStart(mapping);

  // A loader maps exactly the pages of each segment, and moving code preserves its size and order.
  const hasSameSize = (mapping: FileMapping, index: number) =>
    findPositionByLength(mapping, code[index]!) !== undefined;
  if (unmatched.length === code.length && unmatched.every(hasSameSize)) match(findPositionByLength);
  // Otherwise, take first the segments that have not moved.
  match((mapping, segment) => {
    const position = findPositionByLength(mapping, segment);
    return position === getPosition(mapping, segment) ? position : undefined;
  });
  // A loader first reserves the whole image, by mapping it from offset 0 with the protection of the first segment.
  match((mapping, segment) => {
    const position = getPosition(mapping, segment);
    const isInside = position >= 0 && position + segment.fileSize <= mapping.length;
    return mapping.fileOffset === 0 && isInside ? position : undefined;
  }, Infinity);
  match(findPositionByLength);

  const findPartialPosition = (mapping: FileMapping, segment: Segment) => {
    const position = getPosition(mapping, segment);
    const pageSize = PAGE_SIZES.findLast((size) => isAligned(mapping, size))!;
    const isInside = position < pageSize && mapping.length < position + segment.fileSize + pageSize;
    return isInside && position + segment.fileSize > 0 ? position : undefined;
  };
  // Mappings with no time come from /proc, where mprotect or huge pages may have split a segment.
  if (!binary.mappedAt || code.some(({ flags }) => flags & SegmentFlag.Write)) match(findPartialPosition);
  if (offsets.size === 0) return undefined;

  const segments = loads.map((segment) => ({ ...segment, offset: offsets.get(segment) ?? segment.offset }));
  const isShifted = loads.some(({ offset }, index) => !Number.isNaN(offset) && offset !== segments[index]!.offset);
  // A segment that no mapping confirms was either never mapped, or was mapped with another size or offset.
  const isReliable = (segment: Segment) => offsets.has(segment) || (!isShifted && unmatched.length === 0);
  return { segments: segments.filter((_, index) => isReliable(loads[index]!)), isShifted };
}

/** The loadable segments. Where a debug file does not tell a segment's offset, that is NaN. */
function getLoadSegments(elf: ElfFile): Segment[] {
  const loads = elf.segments.filter(({ type }) => type === SegmentType.Load);
  if (!isDebugFile(elf)) return loads;
  const offsets = new Map(originalSegments(elf).map(({ address, offset }) => [address, offset]));
  return loads.map((segment) => ({
    ...segment,
    offset: offsets.get(segment.address) ?? Number.NaN,
    fileSize: segment.memorySize,
  }));
}

/** Where `segment` starts within `mapping`, if the mapping has exactly as many pages as the segment needs. */
function findPositionByLength(mapping: FileMapping, { address, fileSize }: Segment): number | undefined {
  const pageSize = PAGE_SIZES.find(
    (size) => isAligned(mapping, size) && alignUp((address % size) + fileSize, size) === mapping.length,
  );
  return pageSize && address % pageSize;
}

function isAligned({ start, length, fileOffset }: FileMapping, pageSize: number): boolean {
  return start % pageSize === 0 && length % pageSize === 0 && fileOffset % pageSize === 0;
}

/** Whether the page at `pageAddress` may hold a part of a range. */
function overlaps(pageAddress: number, start: number, size: number): boolean {
  return pageAddress > start - PAGE_SIZES.at(-1)! && pageAddress < start + size;
}
