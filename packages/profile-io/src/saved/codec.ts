import { PerfloomError } from "@perfloom/bytes";
import { countRows, getColumn, listColumns, requireNames, TABLE_NAMES } from "@perfloom/profile";
import { type Column, NONE, OPTIONAL_TABLES, type Profile, type TableName } from "@perfloom/records";
import { createCorruptError, decodeContainer, encodeContainer } from "./container.ts";
import { decodeMetadata, encodeMetadata } from "./metadata.ts";
import { decodeSections, encodeSections, type StoredProfile, type StoredTable } from "./stored-profile.ts";
import { FORMAT_VERSION, upgradeProfile } from "./upgrade.ts";

export interface DecodeOptions {
  /** What to call the file in messages. */
  readonly name?: string;
  /** False leaves out the timeline, which is most of a long recording. */
  readonly timeline?: boolean;
}

/** The bytes of a `.perfloom` file that holds a symbolized profile. */
export function toPerfloom(profile: Profile): Uint8Array {
  requireNames(profile);
  const tables: Record<string, StoredTable> = {};
  for (const name of TABLE_NAMES) {
    const table = profile[name];
    if (!table) continue;
    const columns = listColumns(name).map(([key, { type }]) => [key, { type, read: () => getColumn(table, key) }]);
    tables[name] = { length: table.length, columns: Object.fromEntries(columns) };
  }
  return encodeContainer(FORMAT_VERSION, encodeSections({ metadata: encodeMetadata(profile), tables }));
}

/** The profile in a `.perfloom` file of any released version. */
export function readPerfloom(
  bytes: Uint8Array,
  { name = "the profile", timeline = true }: DecodeOptions = {},
): Profile {
  const { version, sections } = decodeContainer(bytes, name, FORMAT_VERSION);
  try {
    return decodeProfile(upgradeProfile(decodeSections(sections), version), timeline);
  } catch (error) {
    const isReported = error instanceof PerfloomError && error.code === "corrupt-profile";
    throw isReported ? error : createCorruptError(name, (error as Error).message);
  }
}

function decodeProfile({ metadata, tables }: StoredProfile, includesTimeline: boolean): Profile {
  const profile: Record<string, unknown> = { ...decodeMetadata(metadata) };
  const unknown = Object.keys(tables).find((name) => !TABLE_NAMES.includes(name as TableName));
  if (unknown !== undefined) throw new Error(`it has the unknown table ${unknown}`);
  const optional: readonly TableName[] = OPTIONAL_TABLES;
  for (const name of TABLE_NAMES) {
    const stored = tables[name];
    if (optional.includes(name) && (!stored || (name === "timeline" && !includesTimeline))) continue;
    if (!stored) throw new Error(`it has no table ${name}`);
    const table: Record<string, unknown> = { length: stored.length };
    profile[name] = table;
    for (const [key, column] of listColumns(name)) {
      if (stored.columns[key]?.type !== column.type) throw new Error(`it has no ${column.type} column ${name}.${key}`);
      table[key] = stored.columns[key].read();
      if (!isValidColumn(profile as unknown as Profile, name, key, column)) {
        throw new Error(`its column ${name}.${key} has a value that is out of range`);
      }
    }
  }
  return profile as unknown as Profile;
}

/** All other code trusts these: a wrong reference would give wrong names, and a cycle would never end. */
function isValidColumn(profile: Profile, table: TableName, key: string, { type, target, isOptional }: Column): boolean {
  if (type === "float64") return areFinite(getColumn(profile[table]!, key));
  if (!target) return true;
  const references = getColumn<Int32Array>(profile[table]!, key);
  // A location with no frame would make `symbolize` open the path that the file gives for it.
  const min = isOptional && !(table === "locations" && key === "frame") ? NONE : 0;
  const [rowCount, isSelfReference] = [countRows(profile, target), target === table];
  for (let row = 0; row < references.length; row++) {
    if (references[row]! < min || references[row]! >= (isSelfReference ? row : rowCount)) return false;
  }
  return true;
}

function areFinite(values: Float64Array): boolean {
  for (let row = 0; row < values.length; row++) if (!Number.isFinite(values[row])) return false;
  return true;
}
