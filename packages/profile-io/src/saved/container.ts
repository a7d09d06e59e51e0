// The outer layer of a `.perfloom` file, which is the same in every version: a header, and checksummed zstd sections.
import { constants, crc32, zstdCompressSync, zstdDecompressSync } from "node:zlib";
import { ByteReader, ByteWriter, decodeText, PerfloomError } from "@perfloom/bytes";

const MAGIC = "PERFLOOM";
/** Magic, version, section count and the checksum of those. */
const HEADER_SIZE = 20;
/** Compressed size, size and checksum. */
const SECTION_HEADER_SIZE = 12;
const MAX_SECTION_SIZE = 2 ** 31 - 1;
/** Of all sections, decompressed. A timeline of 100 million samples takes 2.4 GB. */
const MAX_TOTAL_SIZE = 2 ** 32;
const MAX_SECTION_COUNT = 4096;

/** A section that is decompressed on request, so that a reader pays only for the columns that it uses. */
export interface Section {
  readonly size: number;
  read(): Uint8Array;
}

/** Also true of a file that ends inside the magic, after the part that it shares with perf's. */
export function isSavedProfile(head: Uint8Array): boolean {
  return head.length > "PERF".length && MAGIC.startsWith(decodeText(head.subarray(0, MAGIC.length)));
}

export function createCorruptError(name: string, cause: string): PerfloomError {
  return new PerfloomError(
    "corrupt-profile",
    `${name} is corrupt: ${cause}; copy it again, or convert its recording again`,
  );
}

/** Reads one section at a time, so that only one is in memory uncompressed. */
export function encodeContainer(version: number, sections: readonly Pick<Section, "read">[]): Uint8Array {
  const sectionSizes: number[] = [];
  const writer = new ByteWriter().text(MAGIC).u32(version).u32(sections.length);
  writer.u32(crc32(writer.written()));
  const parts: Uint8Array[] = [writer.written()];
  for (const { read } of sections) {
    const section = read();
    sectionSizes.push(section.length);
    checkSizes("the profile", sectionSizes);
    const compressed = zstdCompressSync(section, { params: { [constants.ZSTD_c_compressionLevel]: 6 } });
    const sizes = new ByteWriter().u32(compressed.length).u32(section.length).written();
    parts.push(sizes, new ByteWriter().u32(crc32(compressed, crc32(sizes))).written(), compressed);
  }
  const { buffer, byteOffset, length } = Buffer.concat(parts);
  return new Uint8Array(buffer, byteOffset, length);
}

/** Verifies every checksum. `name` is for messages. */
export function decodeContainer(bytes: Uint8Array, name: string, maxVersion: number) {
  if (!isSavedProfile(bytes)) {
    throw new PerfloomError(
      "unknown-format",
      `${name} is not a .perfloom file; make one with perfloom convert -o run.perfloom`,
    );
  }
  const reader = new ByteReader(bytes);
  const take = (size: number) => {
    if (size <= reader.remaining) return reader.subarray(size);
    throw new PerfloomError(
      "truncated-profile",
      `${name} is truncated at byte ${bytes.length}; copy it again, or convert its recording again`,
    );
  };

  const header = new ByteReader(take(HEADER_SIZE));
  header.skip(MAGIC.length);
  const [version, sectionCount, headerChecksum] = [header.u32(), header.u32(), header.u32()];
  if (crc32(bytes.subarray(0, HEADER_SIZE - 4)) !== headerChecksum)
    throw createCorruptError(name, "its header fails its checksum");
  if (version > maxVersion) {
    throw new PerfloomError(
      "newer-profile",
      `${name} has format version ${version}, and this perfloom reads up to version ${maxVersion}; upgrade perfloom`,
    );
  }
  if (version === 0 || sectionCount === 0 || sectionCount > MAX_SECTION_COUNT) {
    throw createCorruptError(name, `its header has version ${version} and ${sectionCount} sections`);
  }

  const sections = Array.from({ length: sectionCount }, (_, index): Section => {
    const sectionHeader = take(SECTION_HEADER_SIZE);
    const fields = new ByteReader(sectionHeader);
    const [compressedSize, size, checksum] = [fields.u32(), fields.u32(), fields.u32()];
    const compressed = take(compressedSize);
    if (crc32(compressed, crc32(sectionHeader.subarray(0, -4))) !== checksum) {
      throw createCorruptError(name, `section ${index} fails its checksum`);
    }
    return {
      size,
      read: () => decompress(compressed, size) ?? throwCorrupt(`section ${index} is not ${size} bytes of zstd`),
    };
  });
  const throwCorrupt = (cause: string): never => {
    throw createCorruptError(name, cause);
  };
  if (reader.remaining > 0) throwCorrupt(`${reader.remaining} bytes follow its last section`);
  checkSizes(
    name,
    sections.map(({ size }) => size),
  );
  return { version, sections };
}

function decompress(compressed: Uint8Array, size: number): Uint8Array | undefined {
  try {
    // One chunk of the known size spares zlib a concatenation.
    const bytes = zstdDecompressSync(compressed, { maxOutputLength: size + 1, chunkSize: Math.max(size + 1, 64) });
    return bytes.length === size ? bytes : undefined;
  } catch {
    return undefined;
  }
}

function checkSizes(name: string, sizes: readonly number[]): void {
  if (sizes.every((size) => size < MAX_SECTION_SIZE) && sizes.reduce((a, b) => a + b, 0) <= MAX_TOTAL_SIZE) return;
  throw new PerfloomError(
    "too-large",
    `${name} exceeds the limits of a .perfloom file, 2 GiB for a column and 4 GiB in all; save a part of it with --time`,
  );
}
