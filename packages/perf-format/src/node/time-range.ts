import { open } from "node:fs/promises";
import { ByteReader, ByteWriter } from "@perfloom/bytes";
import { Feature } from "@perfloom/records";
import { FEATURES } from "../format/features.ts";
import { FILE_HEADER_SIZE, SECTION_SIZE } from "../format/framing.ts";
import { readFeatureBits, section } from "../read/file-header.ts";

const DATA_SECTION_OFFSET = 40;
const TIME_RANGE_SIZE = 16;

/** Overwrites `features.sampleTime` of a finished recording in file layout, if it has that section. */
export async function setSampleTime(path: string, range: { first: bigint; last: bigint }): Promise<void> {
  await using file = await open(path, "r+");
  const read = async (offset: number, size: number) => (await file.read(new Uint8Array(size), 0, size, offset)).buffer;
  const header = await read(0, FILE_HEADER_SIZE);
  const littleEndian = header[0] === "P".charCodeAt(0);
  const reader = new ByteReader(header, littleEndian).seek(DATA_SECTION_OFFSET);
  const data = section.read(reader);
  const index = readFeatureBits(reader.seek(reader.position + SECTION_SIZE)).indexOf(Feature.SAMPLE_TIME);
  if (index < 0) return;
  const entry = await read(data.offset + data.size + index * SECTION_SIZE, SECTION_SIZE);
  const { offset, size } = section.read(new ByteReader(entry, littleEndian));
  if (size !== TIME_RANGE_SIZE) return;
  const writer = new ByteWriter(littleEndian);
  FEATURES.sampleTime[1].write(writer, range);
  await file.write(writer.written(), 0, size, offset);
}
