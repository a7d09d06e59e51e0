import type { JitDumpReader } from "@perfloom/jitdump";
import { type Recording, recordTypeName } from "@perfloom/perf-format";
import type { FilterFlags } from "../../flags.ts";
import { print } from "../../output.ts";
import { openInput, printParseErrors } from "../info/open-input.ts";
import { resolveSampleFilter } from "../info/resolve-filter.ts";
import { formatJsonLine } from "./json-line.ts";

/** Lines are printed in batches of about this many characters. */
const BATCH_LENGTH = 2 ** 16;

export interface DumpFlags extends FilterFlags {
  order: "time" | "file";
}

export async function runDump(path: string, flags: DumpFlags): Promise<void> {
  const input = await openInput(path, flags);
  await print("cursors" in input ? formatRecordingLines(input, flags) : formatJitDumpLines(input));
  printParseErrors(input);
}

async function* formatRecordingLines(recording: Recording, flags: DumpFlags): AsyncGenerator<string> {
  const filter = await resolveSampleFilter(recording, flags);
  const options = { order: flags.order, filter, filterAllRecords: true, joinCallchains: false };
  try {
    for await (const cursor of recording.cursors(options)) {
      let batch = "";
      while (cursor.next()) {
        batch += formatJsonLine(recordTypeName(cursor.type), cursor.record());
        if (batch.length < BATCH_LENGTH) continue;
        yield batch;
        batch = "";
      }
      yield batch;
    }
  } finally {
    await recording.close();
  }
}

async function* formatJitDumpLines(dump: JitDumpReader): AsyncGenerator<string> {
  const { jitTypeName } = await import("@perfloom/jitdump");
  let batch = "";
  for await (const record of dump.records()) {
    batch += formatJsonLine(jitTypeName(record), record);
    if (batch.length < BATCH_LENGTH) continue;
    yield batch;
    batch = "";
  }
  yield batch;
}
