// A dataset is a set of immutable segments, each a directory that appears whole by one rename:
//
//     DIR/v1/date=2027-01-08/segment=GENERATION-HASH/{recordings,functions,function_costs,stacks}.parquet
//
// A recording may be in several segments, after a compaction or a race of writers. Its rows count only from the segment
// with the greatest name, its owner. So no writer needs a lock, and no reader sees a row twice.
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { PerfloomError } from "@perfloom/bytes";
import { createFileError } from "@perfloom/bytes/node";
import { SCHEMA_VERSION, type TableName } from "./schema.ts";

const VERSION_DIRECTORY = /^v(\d+)$/;
const PARTITION = /^date=\d{4}-\d\d-\d\d$/;
const SEGMENT = /^segment=(\d{4})-[0-9a-f]{32}(-batch)?$/;
/** Readers of Parquet directories skip names that start with a dot. */
const STAGING_DIRECTORY = ".staging";

export interface Segment {
  readonly partition: string;
  readonly name: string;
  readonly path: string;
  /** 0 as exported. A compaction writes one more than the highest that it reads. */
  readonly generation: number;
  /** False if it holds one recording, whose id is then in its name. */
  readonly isBatch: boolean;
}

export function getPartitionName(start: Date): string {
  return `date=${start.toISOString().slice(0, 10)}`;
}

export function getSegmentName(generation: number, hash: string, isBatch: boolean): string {
  return `segment=${String(generation).padStart(4, "0")}-${hash}${isBatch ? "-batch" : ""}`;
}

export function getPartitionPath(dataset: string, partition: string): string {
  return join(dataset, `v${SCHEMA_VERSION}`, partition);
}

export function getStagingPath(dataset: string): string {
  return join(dataset, STAGING_DIRECTORY);
}

export function getTablePath(segmentPath: string, table: TableName): string {
  return join(segmentPath, `${table}.parquet`);
}

/** Makes `dataset` a dataset, unless it is one. */
export function prepareDataset(dataset: string): void {
  try {
    mkdirSync(getStagingPath(dataset), { recursive: true });
    mkdirSync(getPartitionPath(dataset, ""), { recursive: true });
  } catch (error) {
    throw createFileError(error, "write", dataset);
  }
  listPartitions(dataset);
}

/** Throws if `dataset` is none, or has data of a newer schema. */
export function listPartitions(dataset: string): string[] {
  const versions = listDirectory(dataset)
    .flatMap((name) => VERSION_DIRECTORY.exec(name)?.[1] ?? [])
    .map(Number);
  if (versions.length === 0) {
    throw new PerfloomError("not-a-dataset", `${dataset} is not a dataset; make one with perfloom export --dataset`);
  }
  const newest = Math.max(...versions);
  if (newest > SCHEMA_VERSION) {
    throw new PerfloomError(
      "newer-dataset",
      `${dataset} has schema version ${newest}, and this perfloom reads up to version ${SCHEMA_VERSION}; upgrade perfloom`,
    );
  }
  return listDirectory(getPartitionPath(dataset, ""))
    .filter((name) => PARTITION.test(name))
    .sort();
}

/** The greatest name first, so that the first segment to hold a recording owns it. */
export function listSegments(dataset: string, partitions = listPartitions(dataset)): Segment[] {
  const segments = partitions.flatMap((partition) =>
    listDirectory(getPartitionPath(dataset, partition)).flatMap((name) => {
      const match = SEGMENT.exec(name);
      const path = join(getPartitionPath(dataset, partition), name);
      return match ? [{ partition, name, path, generation: Number(match[1]), isBatch: match[2] !== undefined }] : [];
    }),
  );
  const getRank = ({ name, partition }: Segment) => name + partition;
  return segments.sort((a, b) => (getRank(a) < getRank(b) ? 1 : -1));
}

function listDirectory(path: string): string[] {
  try {
    return readdirSync(path);
  } catch (error) {
    throw createFileError(error, "read", path);
  }
}
