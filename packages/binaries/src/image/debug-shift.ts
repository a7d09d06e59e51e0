import type { Address } from "@perfloom/bytes";
import { type ElfFile, SectionFlag, SegmentFlag, SegmentType } from "@perfloom/elf";

/** A range of a binary's code, and how far above its address in a debug file it is. */
export interface ShiftedRange {
  readonly start: Address;
  readonly size: number;
  readonly bias: number;
}

interface CodeRange {
  readonly key: string;
  readonly start: Address;
  readonly size: number;
}

/**
 * Pairs the code of a binary with that of its debug file, which prelink or a second link may have put at other
 * addresses. The largest range comes first. Undefined if the debug file describes other code.
 */
export function matchCodeRanges(binary: ElfFile, debugFile: ElfFile): ShiftedRange[] | undefined {
  const getRanges = [binary, debugFile].every((elf) => getCodeSections(elf).length > 0)
    ? getCodeSections
    : getCodeSegments;
  const ranges = getRanges(binary);
  const debugRanges = getRanges(debugFile).sort((a, b) => b.size - a.size);
  // With no headers to compare, the build id is all the evidence that there is.
  if (ranges.length === 0 || debugRanges.length === 0) return [];

  const rangesByKey = Map.groupBy(ranges, ({ key, size }) => `${size} ${key}`);
  const pairs = debugRanges.map(({ key, start, size }) => {
    const twins = rangesByKey.get(`${size} ${key}`) ?? [];
    const range = twins.find((twin) => twin.start === start) ?? twins[0];
    return range && { start: range.start, size, bias: range.start - start };
  });
  return pairs[0] && pairs.filter((pair) => pair !== undefined);
}

function getCodeSections({ sections }: ElfFile): CodeRange[] {
  return sections
    .filter(({ flags, size }) => flags & SectionFlag.Execute && size > 0)
    .map(({ name, address, size }) => ({ key: name, start: address, size }));
}

function getCodeSegments({ segments }: ElfFile): CodeRange[] {
  return segments
    .filter(({ type, flags }) => type === SegmentType.Load && flags & SegmentFlag.Execute)
    .map(({ address, memorySize }) => ({ key: "", start: address, size: memorySize }));
}
