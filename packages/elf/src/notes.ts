import { ByteReader, subStore } from "@perfloom/bytes";
import { SectionType, SegmentType } from "./constants.ts";
import type { ElfFile } from "./elf-file.ts";

export interface Note {
  readonly owner: string;
  readonly type: number;
  readonly data: Uint8Array;
}

const NOTE_HEADER_SIZE = 12;
/** Linkers write a handful of note areas, of some kilobytes at most. */
const MAX_NOTE_BYTES = 16 * 1024 * 1024;

/** The notes in a note segment or section, or in `/sys/kernel/notes`, up to the first that is truncated. */
export function* parseNotes(bytes: Uint8Array, littleEndian: boolean, alignment = 4): Generator<Note> {
  const padding = alignment === 8 ? 8 : 4;
  const reader = new ByteReader(bytes, littleEndian);
  while (reader.remaining >= NOTE_HEADER_SIZE) {
    const ownerSize = reader.u32();
    const dataSize = reader.u32();
    const type = reader.u32();
    if (ownerSize > reader.remaining) return;
    const owner = reader.paddedString(ownerSize);
    reader.align(padding);
    if (dataSize > reader.remaining) return;
    yield { owner, type, data: reader.subarray(dataSize) };
    reader.align(padding);
  }
}

/**
 * The notes of every note segment, then those of every note section, so most come twice.
 * Section headers are read only if the caller goes on that far.
 */
export function* readNotes(elf: ElfFile): Generator<Note> {
  let allowance = MAX_NOTE_BYTES;
  function readNotesAt(offset: number, size: number, alignment: number): Iterable<Note> {
    if (size > allowance) return [];
    allowance -= size;
    const area = elf.salvage("notes", () => elf.reader(subStore(elf.store, offset, size)));
    return area ? parseNotes(area.bytes, elf.littleEndian, alignment) : [];
  }
  for (const { type, offset, fileSize, alignment } of elf.segments) {
    if (type === SegmentType.Note) yield* readNotesAt(offset, fileSize, alignment);
  }
  for (const { type, offset, size, alignment } of elf.sections) {
    if (type === SectionType.Note) yield* readNotesAt(offset, size, alignment);
  }
}
