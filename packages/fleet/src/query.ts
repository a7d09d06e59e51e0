import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { DuckDBConnection } from "@duckdb/node-api";
import { PerfloomError } from "@perfloom/bytes";
import type { RecordingSelection } from "@perfloom/profile";
import { type CatalogEntry, selectRecordings } from "./read/catalog.ts";
import { getTablePath } from "./storage/layout.ts";
import { TABLE_NAMES, type TableName } from "./storage/schema.ts";

type DuckDb = typeof import("@duckdb/node-api");

export interface QueryOptions extends RecordingSelection {
  /** The values of `$1`, `$2`… in the statement. */
  readonly parameters?: readonly string[] | undefined;
}

export interface QueryResult {
  readonly columns: readonly string[];
  /** An object for each row. An integer beyond 2^53 is a `bigint`, a timestamp a `Date`, and a map an object. */
  readonly rows: Record<string, unknown>[];
}

const MAX_ROW_COUNT = 5_000_000;

/** Runs SQL on embedded DuckDB, where the dataset's tables are views that hold each selected recording once. */
export async function queryDataset(dataset: string, sql: string, options: QueryOptions = {}): Promise<QueryResult> {
  const [entries, duckdb] = await Promise.all([selectRecordings(dataset, options), importDuckDb()]);
  // DuckDB would download extensions, and spill into the working directory.
  const instance = await duckdb.DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    temp_directory: join(tmpdir(), `perfloom-query-${crypto.randomUUID()}`),
  });
  const connection = await instance.connect();
  try {
    for (const table of TABLE_NAMES) await createView(duckdb, connection, table, entries);
    const reader = await connection.streamAndReadUntil(
      sql,
      MAX_ROW_COUNT + 1,
      options.parameters && [...options.parameters],
    );
    if (reader.currentRowCount > MAX_ROW_COUNT) {
      throw new PerfloomError(
        "too-large",
        `the result has over ${MAX_ROW_COUNT} rows; add a LIMIT, or write it with COPY … TO`,
      );
    }
    return { columns: reader.deduplicatedColumnNames(), rows: reader.convertRowObjects(createConverter(duckdb)) };
  } catch (error) {
    if (error instanceof PerfloomError) throw error;
    const cause = (error as Error).message.replace(/\s*\n\s*LINE \d+:.*/s, "").replace(/\s*\n\s*/g, " ");
    throw new PerfloomError("bad-query", `cannot query ${dataset}: ${cause}`, { cause: error });
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

async function importDuckDb(): Promise<DuckDb> {
  try {
    return await import("@duckdb/node-api");
  } catch (error) {
    throw new PerfloomError(
      "no-duckdb",
      "queries need DuckDB, which is not installed; run npm install @duckdb/node-api",
      { cause: error },
    );
  }
}

/** Paths and ids reach the view through variables, so none of them is ever part of a statement. */
async function createView(
  duckdb: DuckDb,
  connection: DuckDBConnection,
  table: TableName,
  entries: readonly CatalogEntry[],
) {
  const setVariable = (name: string, texts: string[]) =>
    connection.run(`SET VARIABLE ${name} = $1`, [duckdb.listValue(texts)], [duckdb.LIST(duckdb.VARCHAR)]);
  const getPath = ({ segment }: CatalogEntry) => resolve(getTablePath(segment.path, table));
  await setVariable(
    `${table}_files`,
    entries.map((entry) => getPath(entry).replace(/[*?[]/g, "[$&]")),
  );
  const files = `read_parquet(getvariable('${table}_files'), hive_partitioning = false, filename = 'source_file')`;

  let select = `SELECT * EXCLUDE (source_file) FROM ${files}`;
  if (table === "functions") select = `SELECT DISTINCT ON (id) * FROM (${select})`;
  else if (entries.some(({ isWhole }) => !isWhole)) {
    await setVariable(
      `${table}_keys`,
      entries.flatMap((entry) => entry.recordings.map(({ id }) => id + getPath(entry))),
    );
    select += ` WHERE ${table === "recordings" ? "id" : "recording"} || source_file IN (SELECT unnest(getvariable('${table}_keys')))`;
  }
  await connection.run(`CREATE VIEW ${table} AS ${select}`);
}

function createConverter(duckdb: DuckDb): import("@duckdb/node-api").DuckDBValueConverter<unknown> {
  return (value, type, convert) => {
    const converted = duckdb.JSDuckDBValueConverter(value, type, convert as never);
    if (typeof converted === "bigint") return Number.isSafeInteger(Number(converted)) ? Number(converted) : converted;
    if (!(value instanceof duckdb.DuckDBMapValue)) return converted;
    return Object.fromEntries(
      (converted as { key: string; value: unknown }[]).map((entry) => [entry.key, entry.value]),
    );
  };
}
