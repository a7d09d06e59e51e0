import { mkdtempSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { createFileError } from "@perfloom/bytes/node";
import { type CatalogEntry, readCatalog } from "../read/catalog.ts";
import { getStagingPath, getTablePath, listSegments, prepareDataset, type Segment } from "../storage/layout.ts";
import { MAX_SEGMENT_RECORDINGS, SegmentWriter } from "../storage/segment-writer.ts";
import { TableReader } from "../storage/table-reader.ts";

const MAX_SEGMENT_SIZE = 2 ** 27;
const HOUR_MS = 3_600_000;
/** No export takes this long, so its staging directory was left by a killed one. */
const STAGING_LIFETIME_MS = 24 * HOUR_MS;

export interface CompactionOptions {
  /** How long a replaced segment stays for the readers that have listed it, in milliseconds; an hour unless given. */
  readonly gracePeriod?: number;
}

export interface CompactionResult {
  /** The segments that were read, and those written in their place. */
  readonly replacedCount: number;
  readonly writtenCount: number;
  /** The segments that were deleted, having been redundant for the grace period. */
  readonly deletedCount: number;
}

/** Rewrites each day's small segments as large ones. It is safe beside readers, writers and other compactions. */
export async function compactDataset(
  dataset: string,
  { gracePeriod = HOUR_MS }: CompactionOptions = {},
): Promise<CompactionResult> {
  const entries = await readCatalog(listSegments(dataset));
  prepareDataset(dataset);
  let [replacedCount, writtenCount] = [0, 0];
  for (const batch of Map.groupBy(entries, ({ segment }) => segment.partition)
    .values()
    .flatMap(groupIntoBatches)) {
    if (batch.length < 2) continue;
    await rewriteSegments(dataset, batch);
    replacedCount += batch.length;
    writtenCount++;
  }
  return {
    replacedCount,
    writtenCount,
    deletedCount: await deleteRedundantSegments(dataset, Date.now() - gracePeriod),
  };
}

function groupIntoBatches(entries: readonly CatalogEntry[]): CatalogEntry[][] {
  const batches: CatalogEntry[][] = [[]];
  let [size, recordingCount] = [0, 0];
  for (const entry of entries) {
    const ownSize = statSync(getTablePath(entry.segment.path, "stacks"), { throwIfNoEntry: false })?.size ?? 0;
    if (ownSize > MAX_SEGMENT_SIZE / 2 || entry.recordings.length > MAX_SEGMENT_RECORDINGS / 2) continue;
    if (size + ownSize > MAX_SEGMENT_SIZE || recordingCount + entry.recordings.length > MAX_SEGMENT_RECORDINGS) {
      batches.push([]);
      [size, recordingCount] = [0, 0];
    }
    batches.at(-1)!.push(entry);
    size += ownSize;
    recordingCount += entry.recordings.length;
  }
  return batches;
}

async function rewriteSegments(dataset: string, entries: readonly CatalogEntry[]): Promise<void> {
  const segments = entries.map(({ segment }) => segment);
  using writer = new SegmentWriter(dataset, segments[0]!.partition, segments);
  for (const { segment, recordings } of entries) {
    const ids = new Set(recordings.map(({ id }) => id));
    writer.add("recordings", recordings);
    for await (const rows of (await TableReader.open(segment, "functions")).readRows()) writer.add("functions", rows);
    for (const table of ["function_costs", "stacks"] as const) {
      for await (const rows of (await TableReader.open(segment, table)).readRows()) {
        writer.add(
          table,
          rows.filter(({ recording }) => ids.has(recording)),
        );
      }
    }
  }
  writer.publish();
}

/** Deletes what every reader that started after `deadline` can do without. */
async function deleteRedundantSegments(dataset: string, deadline: number): Promise<number> {
  // A rename sets the change time, so that is when a segment was published.
  const isOlder = (path: string, time: number) =>
    (statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? Number.NaN) <= time;
  const settled = listSegments(dataset).filter(({ path }) => isOlder(path, deadline));
  const owners = new Set<Segment>((await readCatalog(settled)).map(({ segment }) => segment));
  const redundant = settled.filter((segment) => !owners.has(segment));
  const staging = getStagingPath(dataset);
  try {
    // Moved away first, so that no reader lists a segment that has lost some of its files.
    const trash = mkdtempSync(join(staging, "trash-"));
    for (const [index, { path }] of redundant.entries()) moveIfPresent(path, join(trash, String(index)));
    const abandoned = readdirSync(staging)
      .map((name) => join(staging, name))
      .filter((path) => isOlder(path, Date.now() - STAGING_LIFETIME_MS));
    for (const path of [trash, ...abandoned]) rmSync(path, { recursive: true, force: true });
  } catch (error) {
    throw createFileError(error, "write", dataset);
  }
  return redundant.length;
}

/** Another compaction may have been first. */
function moveIfPresent(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  }
}
