import { fstatSync, statSync } from "node:fs";
import { PerfloomError } from "@perfloom/bytes";
import type { JitDumpReader } from "@perfloom/jitdump";
import { describeEvent, type Recording, type RecordingSummary, summarize } from "@perfloom/perf-format";
import type { FilterFlags } from "../../flags.ts";
import { print, printJson } from "../../output.ts";
import { Progress } from "../../progress.ts";
import { openInput, printParseErrors } from "./open-input.ts";
import { resolveSampleFilter } from "./resolve-filter.ts";

export interface InfoFlags extends FilterFlags {
  json?: boolean;
}

export async function runInfo(path: string, flags: InfoFlags): Promise<void> {
  let input: Recording | JitDumpReader;
  try {
    input = await openInput(path, flags);
  } catch (error) {
    (await import("../../load-profile.ts")).rejectDatasets([path], "records");
    // Only a regular file can be read a second time.
    const isRetryable = error instanceof PerfloomError && error.code === "not-perf-data" && isRegularFile(path);
    if (!isRetryable) throw error;
    return showProfile(path, flags);
  }
  await ("cursors" in input ? showRecording(input, flags) : showJitDump(input, flags));
  printParseErrors(input);
}

function isRegularFile(path: string): boolean {
  return (path === "-" ? fstatSync(process.stdin.fd) : statSync(path)).isFile();
}

async function showProfile(path: string, flags: InfoFlags): Promise<void> {
  const [{ loadUntransformed }, { summarizeProfile }] = await Promise.all([
    import("../../load-profile.ts"),
    import("./profile-summary.ts"),
  ]);
  const summary = summarizeProfile(await loadUntransformed([path], flags, { names: false, timeline: true }));
  if (flags.json) await printJson(summary);
  else await print((await import("./text.ts")).formatProfile(summary));
}

async function showRecording(recording: Recording, flags: InfoFlags): Promise<void> {
  const progress = new Progress();
  let summary: RecordingSummary;
  try {
    summary = await summarize(recording, {
      filter: await resolveSampleFilter(recording, flags),
      onProgress: () => progress.showReading(recording),
    });
  } finally {
    progress.clear();
    await recording.close();
  }
  if (flags.json) await printJson(toRecordingJson(recording, summary));
  else await print((await import("./text.ts")).formatRecording(recording.header, summary));
}

function toRecordingJson({ header, damage }: Recording, summary: RecordingSummary): object {
  const { raw = {}, ...features } = header.features;
  return {
    format: "perf.data",
    layout: header.layout,
    littleEndian: header.littleEndian,
    ...summary,
    events: summary.events.map(({ event, samples, period }) => ({
      name: event.name,
      samples,
      period: period <= Number.MAX_SAFE_INTEGER ? Number(period) : period,
      settings: describeEvent(event, header),
      attr: { ...event.attr, extra: event.attr.extra?.toHex() },
      fields: event.tracepoint?.fields,
    })),
    features,
    undecodedFeatures: Object.keys(raw).map(Number),
    damage,
  };
}

async function showJitDump(dump: JitDumpReader, flags: InfoFlags): Promise<void> {
  const { jitTypeName } = await import("@perfloom/jitdump");
  const records: Record<string, number> = {};
  for await (const record of dump.records()) {
    const type = jitTypeName(record);
    records[type] = (records[type] ?? 0) + 1;
  }
  if (!flags.json) return print((await import("./text.ts")).formatJitDump(dump.header, records));
  const damage = dump.damage.map((message) => ({ code: "bad-jitdump", message }));
  await printJson({ format: "jitdump", ...dump.header, records, events: [], buildIds: [], branchEntries: 0, damage });
}
