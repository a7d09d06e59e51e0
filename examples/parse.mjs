// The parser alone: counts the samples and frames of each event.
//   node parse.mjs perf.data
import { openPerfData } from "@perfloom/perf-format/node";

const recording = await openPerfData(process.argv[2] ?? "perf.data");
const totals = new Map();
for await (const { event, period, callchain } of recording.samples()) {
  const total = totals.get(event.name) ?? { samples: 0, period: 0n, entries: 0 };
  totals.set(event.name, total);
  total.samples++;
  total.period += period;
  total.entries += callchain.length;
}
await recording.close();

for (const [name, { samples, period, entries }] of totals) {
  console.log(`${name}: ${samples} samples, period ${period}, ${entries} callchain entries`);
}
for (const { message } of recording.damage) console.error(message);
