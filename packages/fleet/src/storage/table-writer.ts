import { closeSync, fsyncSync, openSync, writeFileSync } from "node:fs";
import { createFileError } from "@perfloom/bytes/node";
import type { KeyValue } from "hyparquet";
import { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
import { writeMetadata } from "hyparquet-writer/src/metadata.js";
import { type RowGroupMetadata, writeColumnChunk } from "./column-chunk.ts";
import { createColumns, type Rows, type TableName } from "./schema.ts";

/** A row group holds about this many values, which bounds the memory of writers and readers. */
const ROW_GROUP_VALUES = 2 ** 18;
const MAGIC = Buffer.from("PAR1");

/** One table of one segment, written a row group at a time. */
export class TableWriter<Table extends TableName> {
  readonly #columns: ReturnType<typeof createColumns<Table>>;
  readonly #buffer = new ByteWriter();
  readonly #rowGroups: RowGroupMetadata[] = [];
  #rowCount = 0;
  #valueCount = 0;

  constructor(
    table: Table,
    private readonly path: string,
    private readonly metadata: KeyValue[],
  ) {
    this.#columns = createColumns(table);
    this.#buffer.appendBytes(MAGIC);
  }

  /** Copies `row`, so the caller may reuse its arrays. */
  add(row: Rows[Table]): void {
    for (const { name, column } of this.#columns) this.#valueCount += column.add(row[name] as never);
    this.#rowCount++;
    if (this.#valueCount < ROW_GROUP_VALUES) return;
    this.#writeRowGroup();
    this.#flush(false);
  }

  finish(): void {
    if (this.#rowCount > 0) this.#writeRowGroup();
    const columns = this.#columns.map(({ column }) => column);
    writeMetadata(this.#buffer, {
      version: 2,
      created_by: "perfloom",
      schema: [{ name: "root", num_children: columns.length }, ...columns.flatMap(({ schema }) => schema)],
      num_rows: this.#rowGroups.reduce((sum, { num_rows }) => sum + num_rows, 0n),
      row_groups: this.#rowGroups,
      key_value_metadata: this.metadata,
      metadata_length: 0,
    });
    this.#buffer.appendBytes(MAGIC);
    this.#flush(true);
  }

  #writeRowGroup(): void {
    const start = this.#buffer.offset;
    const leaves = this.#columns.flatMap(({ column }) => column.take());
    const columns = leaves.map((leaf) => writeColumnChunk(this.#buffer, leaf));
    this.#rowGroups.push({
      columns,
      num_rows: BigInt(this.#rowCount),
      total_byte_size: columns.reduce((sum, { meta_data }) => sum + meta_data!.total_uncompressed_size, 0n),
      total_compressed_size: BigInt(this.#buffer.offset - start),
    });
    [this.#rowCount, this.#valueCount] = [0, 0];
  }

  /** A segment must be on disk before its rename is, or a power failure would publish empty files. */
  #flush(isLast: boolean): void {
    attemptWrite(this.path, () => {
      const descriptor = openSync(this.path, "a");
      try {
        writeFileSync(descriptor, this.#buffer.getBytes());
        if (isLast) fsyncSync(descriptor);
      } finally {
        closeSync(descriptor);
      }
    });
    this.#buffer.index = 0;
  }
}

export function attemptWrite<Result>(path: string, write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    throw createFileError(error, "write", path);
  }
}
