// A `Profile` to and from the page's data, by the declaration of its tables.
import { printable } from "@perfloom/bytes";
import { binaryName, createTable, getColumn, listColumns, ProfileBuilder } from "@perfloom/profile";
import type { Profile, TableName } from "@perfloom/records";
import { decodeColumns, encodeColumns, type NumericColumn } from "./columns.ts";
import type { EncodedProfile } from "./page-data.ts";

const PAGE_TABLES = [
  "functions",
  "frames",
  "nativeSymbols",
  "locations",
  "stacks",
  "samples",
  "timeline",
  "threadStates",
] as const satisfies TableName[];

/** Only the fields that are named here reach the page, so no host name, command line or directory of a binary does. */
export async function encodeProfile(profile: Profile): Promise<EncodedProfile> {
  const names = PAGE_TABLES.filter((name) => profile[name]);
  const getColumns = (isText: boolean) =>
    names.flatMap((name) => listColumnNames(name, isText).map((column) => getColumn(profile[name]!, column)));
  return {
    events: profile.events.map(({ name, unit, lacksSampleCounts }) => ({
      name: printable(name),
      unit: printable(unit),
      lacksSampleCounts: lacksSampleCounts || undefined,
    })),
    threads: profile.threads.map(({ pid, tid, name, processName, recording, generation }) => ({
      pid,
      tid,
      name: printable(name),
      processName: printable(processName),
      recording: recording || undefined,
      generation: generation || undefined,
    })),
    binaries: profile.binaries.map((binary) => ({ kind: binary.kind, path: printable(binaryName(binary)) })),
    files: profile.files.map(printable),
    recordingCount: profile.recordings.length,
    rowCounts: Object.fromEntries(names.map((name) => [name, profile[name]!.length])),
    textColumns: (getColumns(true) as string[][]).map((column) => column.map(printable)),
    numericColumns: await encodeColumns(getColumns(false) as NumericColumn[]),
  };
}

/** The recordings have no time origin, so a time range counts from the start of each. */
export async function decodeProfile(encoded: EncodedProfile): Promise<Profile> {
  const { events, threads, binaries, files, rowCounts } = encoded;
  const textColumns = encoded.textColumns.values();
  const numericColumns: NumericColumn[] = [];
  const tables = PAGE_TABLES.filter((name) => name in rowCounts).map((name) => {
    const texts = listColumnNames(name, true).map((column) => [column, textColumns.next().value]);
    const table = createTable(name, rowCounts[name]!, Object.fromEntries(texts));
    numericColumns.push(...listColumnNames(name, false).map((column) => getColumn<NumericColumn>(table, column)));
    return [name, table];
  });
  await decodeColumns(encoded.numericColumns, numericColumns);
  const recordings = Array.from({ length: encoded.recordingCount }, () => ({ labels: {} }));
  return {
    ...new ProfileBuilder().finish(),
    recordings,
    events,
    threads,
    binaries,
    files,
    ...Object.fromEntries(tables),
  };
}

function listColumnNames(table: TableName, isText: boolean): string[] {
  return listColumns(table).flatMap(([name, { type }]) => ((type === "text") === isText ? [name] : []));
}
