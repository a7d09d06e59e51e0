import type { ByteReader, ByteWriter } from "@perfloom/bytes";
import { type BuildIdEntry, Misc } from "@perfloom/records";
import { finalText, hex } from "./codec.ts";

/** perf.data holds at most this many bytes of an id. */
const MAX_BUILD_ID_SIZE = 20;
export const buildIdField = hex(MAX_BUILD_ID_SIZE);

export function buildIdSize(id: string): number {
  return Math.min(id.length >> 1, MAX_BUILD_ID_SIZE);
}

/** Reads the body of a BUILD_ID record. The table of build ids is a row of such records. */
export function readBuildId(reader: ByteReader, misc: number): BuildIdEntry {
  const pid = reader.i32();
  const field = reader.subarray(MAX_BUILD_ID_SIZE + 4);
  const entry = { id: "", path: finalText.read(reader), pid, cpuMode: misc & Misc.CPUMODE_MASK };
  if (misc & Misc.BUILD_ID_SIZE) {
    return { ...entry, id: field.subarray(0, Math.min(field[MAX_BUILD_ID_SIZE]!, MAX_BUILD_ID_SIZE)).toHex() };
  }
  const id = field
    .subarray(0, MAX_BUILD_ID_SIZE)
    .toHex()
    .replace(/(0{8})+$/, "");
  return { ...entry, id, padded: true };
}

/** Writes the body of a BUILD_ID record, and returns its misc. */
export function writeBuildId(writer: ByteWriter, entry: BuildIdEntry): number {
  writer.u32(entry.pid);
  buildIdField.write(writer, entry.id);
  writer.u8(entry.padded ? 0 : buildIdSize(entry.id)).zeros(3);
  finalText.write(writer, entry.path);
  return entry.cpuMode | (entry.padded ? 0 : Misc.BUILD_ID_SIZE);
}

/** Equal for entries that are duplicates. */
export function getBuildIdKey({ id, pid, path }: BuildIdEntry): string {
  return `${id} ${pid} ${path}`;
}
