// A pipeline with a stage of your own: leaves out the warm-up, and writes callgrind.
//   node pipeline.mjs perf.data MILLISECONDS
import { writeFile } from "node:fs/promises";
import { localBinaries } from "@perfloom/binaries";
import { toCallgrind } from "@perfloom/callgrind-writer";
import { openPerfData } from "@perfloom/perf-format/node";
import { replay } from "@perfloom/replay";
import { symbolize } from "@perfloom/symbolize";

/** Drops the early samples. The other records stay, as they say what is mapped where. */
async function* afterWarmUp(records, nanoseconds) {
  let start;
  for await (const record of records) {
    if (record.kind === "sample") start ??= record.time;
    if (record.kind !== "sample" || record.time - start >= nanoseconds) yield record;
  }
}

const [path = "perf.data", milliseconds = "100"] = process.argv.slice(2);
const recording = await openPerfData(path);
const binaries = localBinaries();
const addresses = await replay(afterWarmUp(recording.records(), BigInt(milliseconds) * 1_000_000n), { binaries });
await writeFile("callgrind.out", toCallgrind(await symbolize(addresses, { binaries })));
