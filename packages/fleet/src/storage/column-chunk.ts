// Encodes one column of a row group, as https://parquet.apache.org/docs/file-format/ specifies.
// The library's own encoder takes 200 ns for each element of a list, and one recording's stacks may have tens of millions.
import { constants, zstdCompressSync } from "node:zlib";
import { numbered } from "@perfloom/profile";
import type { DecodedArray, ParquetType } from "hyparquet";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { writePageHeader } from "hyparquet-writer/src/datapage.js";
import { writeRleBitPackedHybrid } from "hyparquet-writer/src/encoding.js";
import type { writeMetadata } from "hyparquet-writer/src/metadata.js";
import { writePlain } from "hyparquet-writer/src/plain.js";

// The writer pins its own version of `hyparquet`, whose types differ from the reader's.
type PageHeader = Parameters<typeof writePageHeader>[1];
export type RowGroupMetadata = Parameters<typeof writeMetadata>[1]["row_groups"][number];
type ColumnChunk = RowGroupMetadata["columns"][number];

/** The values of a scalar column, the elements of a list column, or the keys or values of a map column. */
export interface LeafColumn {
  readonly path: string[];
  readonly type: ParquetType;
  readonly values: DecodedArray;
  /** In a list or a map, the number of values in each row. */
  readonly lengths?: readonly number[];
}

const CHECKSUMMED = { [constants.ZSTD_c_checksumFlag]: 1 };
const NO_LEVELS = new Uint8Array(0);

/** Appends `column` to `file` as one data page, which follows a dictionary page if it holds repeated strings. */
export function writeColumnChunk(file: ByteWriter, { path, type, values, lengths }: LeafColumn): ColumnChunk {
  const start = file.offset;
  let uncompressedSize = 0;
  const writePage = (header: Pick<PageHeader, "type"> & Partial<PageHeader>, levels: Uint8Array, data: Uint8Array) => {
    const compressed = zstdCompressSync(data, { params: CHECKSUMMED });
    const headerOffset = file.offset;
    writePageHeader(file, {
      ...header,
      uncompressed_page_size: levels.length + data.length,
      compressed_page_size: levels.length + compressed.length,
    });
    uncompressedSize += file.offset - headerOffset + levels.length + data.length;
    file.appendBytes(levels);
    file.appendBytes(compressed);
  };

  const dictionary = type === "BYTE_ARRAY" ? encodeWithDictionary(values as string[]) : undefined;
  if (dictionary) {
    const dictionary_page_header = { num_values: dictionary.entries.length, encoding: "PLAIN" } as const;
    writePage({ type: "DICTIONARY_PAGE", dictionary_page_header }, NO_LEVELS, encodePlain(dictionary.entries, type));
  }
  const dataOffset = file.offset;
  const encoding = dictionary ? "RLE_DICTIONARY" : "PLAIN";
  const { levels, repetitionSize, emptyCount } = encodeLevels(lengths ?? []);
  const data_page_header_v2 = {
    num_values: values.length + emptyCount,
    num_nulls: emptyCount,
    num_rows: (lengths ?? values).length,
    encoding,
    repetition_levels_byte_length: repetitionSize,
    definition_levels_byte_length: levels.length - repetitionSize,
    is_compressed: true,
  } as const;
  writePage({ type: "DATA_PAGE_V2", data_page_header_v2 }, levels, dictionary?.indices ?? encodePlain(values, type));
  return {
    file_offset: BigInt(start),
    meta_data: {
      type,
      encodings: dictionary ? ["PLAIN", encoding] : [encoding],
      path_in_schema: path,
      codec: "ZSTD",
      num_values: BigInt(data_page_header_v2.num_values),
      total_compressed_size: BigInt(file.offset - start),
      total_uncompressed_size: BigInt(uncompressedSize),
      data_page_offset: BigInt(dataOffset),
      ...(dictionary && { dictionary_page_offset: BigInt(start) }),
    },
  };
}

/** A typed array of numbers is its own plain encoding. */
function encodePlain(values: DecodedArray, type: ParquetType): Uint8Array {
  if (ArrayBuffer.isView(values)) return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  const writer = new ByteWriter();
  writePlain(writer, values, type, undefined);
  return writer.getBytes();
}

/** Undefined if most of `values` are distinct. */
function encodeWithDictionary(values: readonly string[]): { entries: string[]; indices: Uint8Array } | undefined {
  const entries = new Map<string, number>();
  const indices = new Int32Array(values.length);
  for (let row = 0; row < values.length; row++)
    indices[row] = row > 0 && values[row] === values[row - 1] ? indices[row - 1]! : numbered(entries, values[row]!);
  if (2 * entries.size >= values.length) return undefined;
  const writer = new ByteWriter();
  const bitWidth = 32 - Math.clz32(entries.size - 1);
  writer.appendUint8(bitWidth);
  writeRleBitPackedHybrid(writer, indices, bitWidth);
  return { entries: [...entries.keys()], indices: writer.getBytes() };
}

/**
 * The repetition levels, which are 0 at the start of a row and otherwise 1, followed by the definition levels, which are
 * 0 for an empty row and otherwise 1. Both are run-length encoded, so the time is per row and not per value.
 */
function encodeLevels(lengths: readonly number[]) {
  const [repetition, definition] = [new ByteWriter(), new ByteWriter()];
  const writeRun = (writer: ByteWriter, level: number, count: number) => {
    if (count <= 0) return;
    writer.appendVarInt(2 * count);
    writer.appendUint8(level);
  };
  let [definedCount, emptyCount] = [0, 0];
  for (const length of lengths) {
    writeRun(repetition, 0, 1);
    writeRun(repetition, 1, length - 1);
    definedCount += length;
    if (length > 0) continue;
    writeRun(definition, 1, definedCount);
    writeRun(definition, 0, 1);
    definedCount = 0;
    emptyCount++;
  }
  writeRun(definition, 1, definedCount);
  const levels = Buffer.concat([repetition.getBytes(), definition.getBytes()]);
  return { levels, repetitionSize: repetition.offset, emptyCount };
}
