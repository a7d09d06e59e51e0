// A profile as a file holds it: JSON for the lists, and columns by name. Upgraders work on this, not on `Profile`.
import { decodeText, encodeText } from "@perfloom/bytes";
import type { ColumnValues } from "@perfloom/profile";
import * as v from "valibot";
import { type ColumnType, decodeColumn, encodeColumn } from "./column-codec.ts";
import type { Section } from "./container.ts";

export interface StoredColumn {
  readonly type: ColumnType;
  read(): ColumnValues;
}

export interface StoredTable {
  readonly length: number;
  readonly columns: Readonly<Record<string, StoredColumn>>;
}

export interface StoredProfile {
  /** `recordings`, `events`, `threads`, `binaries`, `files` and `diagnostics`. */
  readonly metadata: Readonly<Record<string, unknown>>;
  readonly tables: Readonly<Record<string, StoredTable>>;
}

const COUNT = v.pipe(v.number(), v.integer(), v.minValue(0));

const MANIFEST = v.object({
  metadata: v.record(v.string(), v.unknown()),
  tables: v.record(
    v.string(),
    v.object({
      length: COUNT,
      columns: v.record(
        v.string(),
        v.object({ type: v.picklist(["int32", "float64", "text", "bytes"]), section: COUNT }),
      ),
    }),
  ),
});

/** Section 0 is the manifest, which gives the section of each column. A result of `read` holds until the next call. */
export function encodeSections({ metadata, tables }: StoredProfile): Pick<Section, "read">[] {
  const buffer = new ArrayBuffer(8 * Math.max(0, ...Object.values(tables).map(({ length }) => length)));
  const sections = [{ read: (): Uint8Array => encodeText(JSON.stringify({ metadata, tables: described })) }];
  const described: unknown = mapValues(tables, ({ length, columns }) => ({
    length,
    columns: mapValues(columns, ({ type, read }) => ({
      type,
      section: sections.push({ read: () => encodeColumn(type, read(), buffer) }) - 1,
    })),
  }));
  return sections;
}

/** This and the columns' `read` throw plain errors, whose message is the cause. */
export function decodeSections(sections: readonly Section[]): StoredProfile {
  const { metadata, tables } = v.parse(MANIFEST, JSON.parse(decodeText(sections[0]!.read())));
  const unread = new Set(sections.keys().drop(1));
  return {
    metadata,
    tables: mapValues(tables, ({ length, columns }) => ({
      length,
      columns: mapValues(columns, ({ type, section }) => {
        // Otherwise a small file could hold many times the limit of its size.
        if (!unread.delete(section)) throw new Error(`section ${section} is missing, or holds two columns`);
        return { type, read: () => decodeColumn(type, sections[section]!.read(), length) };
      }),
    })),
  };
}

function mapValues<From, To>(record: Readonly<Record<string, From>>, map: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}
