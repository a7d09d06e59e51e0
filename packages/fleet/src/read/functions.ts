import type { FunctionRow } from "../storage/schema.ts";
import { TableReader } from "../storage/table-reader.ts";
import type { CatalogEntry } from "./catalog.ts";

/** Numbers the functions of the segments that are read, 0, 1, 2… */
export class FunctionIndex {
  readonly rows: FunctionRow[] = [];
  readonly #indices = new Map<bigint, number>();

  /** Most segments of a fleet bring no new function, so their names are read only when an id is unknown. */
  async resolve({ segment }: CatalogEntry, ids: ArrayLike<bigint>): Promise<Int32Array> {
    const indices = new Int32Array(ids.length);
    for (let position = 0; position < ids.length; position++) {
      let index = this.#indices.get(ids[position]!);
      if (index === undefined) {
        const reader = await TableReader.open(segment, "functions");
        for await (const rows of reader.readRows()) {
          for (const row of rows) this.#indices.getOrInsertComputed(row.id, () => this.rows.push(row) - 1);
        }
        index = this.#indices.get(ids[position]!) ?? reader.rejectAsCorrupt(`the function ${ids[position]} is missing`);
      }
      indices[position] = index;
    }
    return indices;
  }
}
