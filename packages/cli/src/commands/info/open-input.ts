import { PerfloomError } from "@perfloom/bytes";
import type { JitDumpReader } from "@perfloom/jitdump";
import type { Recording } from "@perfloom/perf-format";
import { openPerfData } from "@perfloom/perf-format/node";
import { UsageError } from "../../failure.ts";
import type { FilterFlags } from "../../flags.ts";
import { logLine } from "../../output.ts";

/** Opens a recording or a jitdump, whichever the file is. */
export async function openInput(
  path: string,
  { event, pid, tid, comm, time }: FilterFlags,
): Promise<Recording | JitDumpReader> {
  try {
    return await openPerfData(path);
  } catch (error) {
    if (!(error instanceof PerfloomError && error.code === "is-jitdump")) throw error;
  }
  if (path === "-")
    throw new PerfloomError("is-jitdump", "a jitdump cannot be read from standard input; name its file");
  if (event || pid || tid || comm || time)
    throw new UsageError(`${path} is a jitdump, which has no samples to choose from; leave out the filter`);
  return (await import("@perfloom/jitdump/node")).openJitDump(path);
}

export function printParseErrors({ damage }: Recording | JitDumpReader): void {
  for (const entry of damage) logLine(`perfloom: ${typeof entry === "string" ? entry : entry.message}`);
}
