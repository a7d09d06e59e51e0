import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createFileError, registerTemporaryPath } from "@perfloom/bytes/node";
import { exportProfiles } from "@perfloom/fleet";
import { loadProfile } from "@perfloom/pipeline";
import { type IntervalRange, type RecordOptions, type RecordResult, record } from "@perfloom/recorder";
import { UsageError } from "../../failure.ts";
import { formatPlural } from "../../format.ts";
import type { LabelPairs } from "../../label-flags.ts";
import { logLine } from "../../output.ts";

export interface ContinuousFlags {
  dataset: string;
  /** In milliseconds. */
  rotate: number;
  label?: LabelPairs | undefined;
}

/** Records in intervals, and exports each while its binaries and JIT dumps are still there. */
export async function recordToDataset(options: RecordOptions, { dataset, rotate, label = [] }: ContinuousFlags) {
  if (label.some(([key]) => key === "time"))
    throw new UsageError("each interval has its own time; remove --label time");
  // A dataset that cannot be written is an error now, not after the first interval.
  await exportProfiles(dataset, []);
  let [exportedCount, failedCount] = [0, 0];
  const onInterval = async (path: string, time: IntervalRange) => {
    try {
      const profile = await loadProfile(path, { time, labels: Object.fromEntries(label), cache: true });
      exportedCount += (await exportProfiles(dataset, [profile])).addedCount;
    } catch (error) {
      failedCount++;
      logLine(`perfloom: an interval was not exported: ${(error as Error).message}`);
    }
  };

  const directory = createWorkDirectory();
  const removeDirectory = registerTemporaryPath(directory);
  const result: RecordResult = await record({
    ...options,
    output: join(directory, "perf.data"),
    // Nothing reads an interval again, so perf's cache of binaries has no use.
    perfArgs: ["-N", ...(options.perfArgs ?? [])],
    rotation: { period: rotate, onInterval },
  }).finally(removeDirectory);
  return { result, failedCount, summary: `Added ${formatPlural(exportedCount, "interval")} to ${dataset}.` };
}

function createWorkDirectory(): string {
  try {
    return mkdtempSync(join(tmpdir(), "perfloom-record-"));
  } catch (error) {
    throw createFileError(error, "write", tmpdir());
  }
}
