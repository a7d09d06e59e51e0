import { hash } from "node:crypto";
import { mkdirSync, mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import { createFileError, registerTemporaryPath } from "@perfloom/bytes/node";
import { getPartitionPath, getSegmentName, getStagingPath, getTablePath, type Segment } from "./layout.ts";
import { REPLACES_KEY, type Rows, TABLE_NAMES, type TableName } from "./schema.ts";
import { attemptWrite, TableWriter } from "./table-writer.ts";

/** Bounds what a killed export loses, and the work of a compaction. */
export const MAX_SEGMENT_RECORDINGS = 4096;

/** Writes one segment in a staging directory. Readers see nothing of it before `publish`. */
export class SegmentWriter implements Disposable {
  readonly #dataset: string;
  readonly #partition: string;
  readonly #generation: number;
  readonly #staging: string;
  readonly #removeStaging: () => void;
  readonly #tables: { [Table in TableName]: TableWriter<Table> };
  readonly #recordingIds: string[] = [];
  readonly #functionIds = new Set<bigint>();

  constructor(dataset: string, partition: string, replaced: readonly Segment[] = []) {
    this.#dataset = dataset;
    this.#partition = partition;
    this.#generation = replaced.reduce((max, { generation }) => Math.max(max, generation + 1), 0);
    const parent = attemptWrite(dataset, () => mkdtempSync(join(getStagingPath(dataset), "segment-")));
    this.#removeStaging = registerTemporaryPath(parent);
    // `mkdtemp` makes a private directory, and a segment's mode is to follow the umask.
    this.#staging = join(parent, "segment");
    attemptWrite(dataset, () => mkdirSync(this.#staging));
    const metadata = [{ key: REPLACES_KEY, value: replaced.map(({ name }) => name).join(" ") }];
    const tables = TABLE_NAMES.map((table) => [
      table,
      new TableWriter(table, getTablePath(this.#staging, table), table === "recordings" ? metadata : []),
    ]);
    this.#tables = Object.fromEntries(tables);
  }

  get recordingCount(): number {
    return this.#recordingIds.length;
  }

  add<Table extends TableName>(table: Table, rows: Iterable<Rows[Table]>): void {
    for (const row of rows) {
      if (table === "recordings") this.#recordingIds.push((row as Rows["recordings"]).id);
      if (table === "functions") {
        const { id } = row as Rows["functions"];
        if (this.#functionIds.has(id)) continue;
        this.#functionIds.add(id);
      }
      this.#tables[table].add(row);
    }
  }

  /** Returns false if an equal segment was there first. */
  publish(): boolean {
    const ids = this.#recordingIds;
    const isBatch = ids.length > 1 || this.#generation > 0;
    const name = getSegmentName(
      this.#generation,
      isBatch ? hash("sha256", ids.toSorted().join()).slice(0, 32) : ids[0]!,
      isBatch,
    );
    const partitionPath = getPartitionPath(this.#dataset, this.#partition);
    for (const table of Object.values(this.#tables)) table.finish();
    try {
      mkdirSync(partitionPath, { recursive: true });
      renameSync(this.#staging, join(partitionPath, name));
      return true;
    } catch (error) {
      if (/^(ENOTEMPTY|EEXIST)$/.test((error as NodeJS.ErrnoException).code ?? "")) return false;
      throw createFileError(error, "write", partitionPath);
    }
  }

  [Symbol.dispose](): void {
    this.#removeStaging();
  }
}
