import { type ByteStore, PerfloomError } from "@perfloom/bytes";
import { ElfFile, type Note, readNotes } from "@perfloom/elf";

const GNU_BUILD_ID = 3;
/** Linkers compute ids of 8 to 32 bytes, and accept any that they are given. */
const MAX_ID_SIZE = 65536;

/**
 * The GNU build id of an ELF file in lower-case hex, or undefined if it has none. Only headers and notes
 * are read. Throws `not-elf`, or `spoiled-elf` if a parse error may hide the id.
 */
export function buildIdOf(data: ElfFile | ByteStore | Uint8Array): string | undefined {
  const elf = data instanceof ElfFile ? data : new ElfFile(data);
  const id = buildIdInNotes(readNotes(elf));
  const [parseError] = elf.damage;
  if (id === undefined && parseError) throw new PerfloomError("spoiled-elf", parseError);
  return id;
}

/** The build id among notes, such as those that `parseNotes` finds in `/sys/kernel/notes`. */
export function buildIdInNotes(notes: Iterable<Note>): string | undefined {
  for (const { owner, type, data } of notes) {
    if (owner === "GNU" && type === GNU_BUILD_ID && data.length > 0 && data.length <= MAX_ID_SIZE) return data.toHex();
  }
  return undefined;
}
