import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Profile } from "@perfloom/records";
import { readCatalog } from "../read/catalog.ts";
import {
  getPartitionName,
  getPartitionPath,
  getSegmentName,
  listPartitions,
  listSegments,
  prepareDataset,
} from "../storage/layout.ts";
import { MAX_SEGMENT_RECORDINGS, SegmentWriter } from "../storage/segment-writer.ts";
import { listRecordingRows } from "./rows.ts";

export interface ExportResult {
  /** The recordings that were new. */
  readonly addedCount: number;
  /** Those that the dataset held already. Their labels stay as they were. */
  readonly skippedCount: number;
}

/**
 * Appends the recordings of symbolized profiles to a dataset, which is created if need be. It is safe beside any number
 * of other writers and readers. If it fails or is killed, each recording is in the dataset whole or not at all.
 */
export async function exportProfiles(
  dataset: string,
  profiles: Iterable<Profile> | AsyncIterable<Profile>,
): Promise<ExportResult> {
  prepareDataset(dataset);
  using resources = new DisposableStack();
  const stored = new StoredRecordings(dataset);
  const writers = new Map<string, SegmentWriter>();
  let [addedCount, seenCount] = [0, 0];
  const publish = (partition: string) => {
    const writer = writers.get(partition)!;
    if (writer.publish()) addedCount += writer.recordingCount;
    writer[Symbol.dispose]();
    writers.delete(partition);
  };
  resources.defer(() => {
    for (const writer of writers.values()) writer[Symbol.dispose]();
  });

  for await (const profile of profiles) {
    for (const { recording, functions, costs, listStacks } of listRecordingRows(profile, new Date())) {
      const partition = getPartitionName(recording.start);
      seenCount++;
      if (!(await stored.addIfAbsent(recording.id, partition))) continue;
      const writer = writers.getOrInsertComputed(partition, () => new SegmentWriter(dataset, partition));
      writer.add("recordings", [recording]);
      writer.add("functions", functions);
      writer.add("function_costs", costs);
      writer.add("stacks", listStacks());
      if (writer.recordingCount === MAX_SEGMENT_RECORDINGS) publish(partition);
    }
  }
  for (const partition of writers.keys()) publish(partition);
  return { addedCount, skippedCount: seenCount - addedCount };
}

/** Spares writing a recording again. What it misses in a race only takes space, as readers count a recording once. */
class StoredRecordings {
  readonly #ids = new Set<string>();
  readonly #partitions: string[];
  readonly #unreadPartitions: Set<string>;

  constructor(private readonly dataset: string) {
    this.#partitions = listPartitions(dataset);
    this.#unreadPartitions = new Set(this.#partitions);
  }

  async addIfAbsent(id: string, partition: string): Promise<boolean> {
    if (this.#unreadPartitions.delete(partition)) {
      const batches = listSegments(this.dataset, [partition]).filter(({ isBatch }) => isBatch);
      for (const { recordings } of await readCatalog(batches))
        for (const recording of recordings) this.#ids.add(recording.id);
    }
    const name = getSegmentName(0, id, false);
    // A copy of an input may have another date.
    const isStored =
      this.#ids.has(id) ||
      this.#partitions.some((other) => existsSync(join(getPartitionPath(this.dataset, other), name)));
    this.#ids.add(id);
    return !isStored;
  }
}
