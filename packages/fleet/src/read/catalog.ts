import { PerfloomError } from "@perfloom/bytes";
import { getLabel, isRecordingSelected, matchesLabels, type RecordingSelection } from "@perfloom/profile";
import { listSegments, type Segment } from "../storage/layout.ts";
import { REPLACES_KEY, type RecordingRow } from "../storage/schema.ts";
import { TableReader } from "../storage/table-reader.ts";

/** A segment, and the recordings whose rows are to be taken from it. */
export interface CatalogEntry {
  readonly segment: Segment;
  readonly recordings: readonly RecordingRow[];
  /** Whether it holds no others. */
  readonly isWhole: boolean;
}

const MAX_LISTED_VALUES = 8;

/** Every recording once, under the segment that owns it. `segments` has the greatest name first. */
export async function readCatalog(segments: readonly Segment[]): Promise<CatalogEntry[]> {
  const entries: CatalogEntry[] = [];
  const [ids, replaced] = [new Set<string>(), new Set<string>()];
  for (const segment of segments) {
    if (replaced.has(`${segment.partition}/${segment.name}`)) continue;
    const reader = await TableReader.open(segment, "recordings");
    for (const name of reader.getMetadata(REPLACES_KEY)?.split(" ") ?? []) replaced.add(`${segment.partition}/${name}`);
    const stored = (await Array.fromAsync(reader.readRows())).flat();
    const recordings = stored.filter(({ id }) => !ids.has(id) && ids.add(id));
    if (recordings.length > 0) entries.push({ segment, recordings, isWhole: recordings.length === stored.length });
  }
  return entries;
}

/** The selected recordings of a dataset. Throws if there is none. */
export async function selectRecordings(dataset: string, selection: RecordingSelection): Promise<CatalogEntry[]> {
  const all = await readCatalog(listSegments(dataset));
  const selected = filterCatalog(all, ({ labels, start }) =>
    isRecordingSelected({ labels, startTime: +start }, selection),
  );
  if (selected.length > 0) return selected;
  throw new PerfloomError(
    "no-samples",
    `no recording in ${dataset} ${describeMismatch(listRecordings(all), selection)}`,
  );
}

export function filterCatalog(
  entries: readonly CatalogEntry[],
  isKept: (recording: RecordingRow) => boolean,
): CatalogEntry[] {
  return entries.flatMap(({ segment, recordings, isWhole }) => {
    const kept = recordings.filter(isKept);
    return kept.length > 0
      ? [{ segment, recordings: kept, isWhole: isWhole && kept.length === recordings.length }]
      : [];
  });
}

/** Oldest first, whichever segments they are in. */
export function listRecordings(entries: readonly CatalogEntry[]): RecordingRow[] {
  return entries.flatMap(({ recordings }) => recordings).sort((a, b) => +a.start - +b.start || (a.id < b.id ? -1 : 1));
}

function describeMismatch(recordings: readonly RecordingRow[], { where = {} }: RecordingSelection): string {
  if (recordings.length === 0) return "yet; add one with perfloom export";
  const key = Object.keys(where).find(
    (key) => !recordings.some(({ labels }) => matchesLabels(labels, { [key]: where[key]! })),
  );
  if (key === undefined) {
    const [first, last] = [recordings[0]!, recordings.at(-1)!].map(({ start }) => start.toISOString());
    return `meets all the conditions; they start from ${first} to ${last}`;
  }
  const list = (texts: string[]) => [...new Set(texts)].slice(0, MAX_LISTED_VALUES).join(", ");
  const values = list(recordings.flatMap(({ labels }) => getLabel(labels, key) ?? []));
  if (values) return `has ${key}=${[where[key]].flat().join(" or ")}; among its values are ${values}`;
  return `has the label ${key}; among its labels are ${list(recordings.flatMap(({ labels }) => Object.keys(labels)))}`;
}
