// Writes a recording whose samples are those of another, several times over: repeat-samples INPUT OUTPUT COUNT
import { openPerfData, writePerfData } from "@perfloom/perf-format/node";

const [input, output, count] = process.argv.slice(2);

async function* repeatSamples() {
  for (let copy = 0n; copy < BigInt(count!); copy++) {
    await using recording = await openPerfData(input);
    const { first, last } = recording.header.features.sampleTime!;
    const span = last - first + 1n;
    for await (const record of recording.records()) {
      if (record.kind === "sample") yield { ...record, time: record.time! + copy * span };
      else if (record.kind === "finished-round" || (copy === 0n && record.kind !== "exit")) yield record;
    }
  }
}

await writePerfData(output!, repeatSamples());
