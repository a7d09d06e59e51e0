// MySQL, PostgreSQL, Node and others copy their own code onto anonymous huge pages at the same addresses.
import type { Binaries } from "@perfloom/binaries";
import { alignUp } from "@perfloom/bytes";
import type { AddressSpace } from "./address-space.ts";
import type { MappedFile } from "./mapped-files.ts";
import type { Mapping } from "./mappings.ts";

const HUGE_PAGE_SIZE = 2 ** 21;

type FileMapping = Mapping<MappedFile>;

/** A mapping of anonymous huge pages, and the file mapping that it probably holds a copy of. */
export interface RemappedText {
  readonly memory: FileMapping;
  readonly text: FileMapping;
}

/** Call it before `added` is mapped. */
export function findRemappedText(space: AddressSpace, added: FileMapping): RemappedText | undefined {
  if (added.start % HUGE_PAGE_SIZE !== 0) return undefined;
  return isHugePageMemory(added) ? findOverlaidText(space, added) : findSplitText(space, added);
}

/** Maps the file over the memory again, unless the process's perf map lists generated code there. */
export async function restoreText(space: AddressSpace, { memory, text }: RemappedText, binaries: Binaries) {
  const { start, end } = memory;
  const map = await binaries.perfMap(memory.file.binary);
  if (!("problem" in map) && map.entries.some(({ address, size }) => address < end && address + size > start)) return;
  space.map({ ...text, start, end, offset: text.offset + (start - text.start) });
}

function isHugePageMemory({ start, end, file }: FileMapping): boolean {
  return file.binary.kind === "anonymous" && start % HUGE_PAGE_SIZE === 0 && end % HUGE_PAGE_SIZE === 0;
}

function findOverlaidText(space: AddressSpace, memory: FileMapping): RemappedText | undefined {
  const text = space.mappingAt(memory.start);
  if (text?.file.binary.kind !== "elf" || text.file.isJitMemory || memory.end > text.end) return undefined;
  // A library may have been unloaded, which leaves no record, so there it takes an exact fit.
  const isExactFit = memory.start === alignUp(text.start, HUGE_PAGE_SIZE) && text.end - memory.end < HUGE_PAGE_SIZE;
  return isExactFit || text.file === space.executable ? { memory, text } : undefined;
}

/** When perf attaches later, the memory lies between two pieces of one file mapping. `text` is the second. */
function findSplitText(space: AddressSpace, text: FileMapping): RemappedText | undefined {
  const memory = space.mappingAt(text.start - 1);
  if (text.file.binary.kind !== "elf" || memory?.end !== text.start || !isHugePageMemory(memory)) return undefined;
  const head = space.mappingAt(memory.start - 1);
  const isContiguous = head?.file === text.file && head.start - head.offset === text.start - text.offset;
  return isContiguous ? { memory, text } : undefined;
}
