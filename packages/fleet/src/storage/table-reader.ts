import { zstdDecompressSync } from "node:zlib";
import { PerfloomError } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";
import { type AsyncBuffer, type FileMetaData, parquetMetadataAsync, parquetRead } from "hyparquet";
import { getTablePath, type Segment } from "./layout.ts";
import { listColumnNames, type Rows, type TableName } from "./schema.ts";

/** Smaller files are read by one system call. */
const MAX_BUFFERED_SIZE = 2 ** 22;
const compressors = {
  ZSTD: (input: Uint8Array, size: number) =>
    zstdDecompressSync(input, { maxOutputLength: size || 1, chunkSize: size + 64 }),
};

export type RowGroup<Row> = { readonly length: number } & { readonly [Name in keyof Row]: ArrayLike<Row[Name]> };

/** One table of one segment, read a row group at a time. */
export class TableReader<Table extends TableName> {
  private constructor(
    private readonly table: Table,
    private readonly path: string,
    private readonly file: AsyncBuffer,
    private readonly metadata: FileMetaData,
  ) {}

  static async open<Table extends TableName>(segment: Segment, table: Table): Promise<TableReader<Table>> {
    const path = getTablePath(segment.path, table);
    const file = openBuffer(path);
    return new TableReader(table, path, file, await parquetMetadataAsync(file).catch(rethrowAsCorrupt(path)));
  }

  getMetadata(key: string): string | undefined {
    return this.metadata.key_value_metadata?.find((entry) => entry.key === key)?.value;
  }

  rejectAsCorrupt(cause: string): never {
    return rethrowAsCorrupt(this.path)(new Error(cause));
  }

  async *readGroups<Name extends keyof Rows[Table] & string>(
    columns: Name[],
  ): AsyncGenerator<RowGroup<Pick<Rows[Table], Name>>> {
    const { file, metadata } = this;
    let rowStart = 0;
    for (const { num_rows } of metadata.row_groups) {
      const length = Number(num_rows);
      const pages = new Map<string, ArrayLike<unknown>[]>(columns.map((name) => [name, []]));
      await parquetRead({
        ...{ file, metadata, columns, compressors, rowStart, rowEnd: rowStart + length },
        onChunk: ({ columnName, columnData }) => pages.get(columnName)?.push(columnData),
      }).catch(rethrowAsCorrupt(this.path));
      rowStart += length;
      const joined = Array.from(
        pages,
        ([name, parts]) => [name, parts.length === 1 ? parts[0]! : parts.flatMap((part) => Array.from(part))] as const,
      );
      if (joined.some(([, values]) => values.length !== length)) this.rejectAsCorrupt("a column is incomplete");
      yield { length, ...Object.fromEntries(joined) } as never;
    }
  }

  async *readRows(): AsyncGenerator<Rows[Table][]> {
    const names = listColumnNames(this.table);
    for await (const group of this.readGroups(names)) {
      yield Array.from({ length: group.length }, (_, index) => {
        const row = {} as Rows[Table];
        for (const name of names) row[name] = group[name][index]!;
        return row;
      });
    }
  }
}

function openBuffer(path: string): AsyncBuffer {
  const file = openRegularFile(path);
  const { byteLength } = file;
  const read = (start: number, end = byteLength) => file.read(start, end - start).buffer as ArrayBuffer;
  return byteLength <= MAX_BUFFERED_SIZE ? read(0) : { byteLength, slice: read };
}

function rethrowAsCorrupt(path: string): (error: Error) => never {
  return (error) => {
    if (error instanceof PerfloomError) throw error;
    throw new PerfloomError(
      "corrupt-dataset",
      `${path} is corrupt (${error.message}); restore it, or remove its directory`,
    );
  };
}
