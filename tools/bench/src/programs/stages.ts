// Times each library call of a conversion once, cold, and prints a table row: stages FILE
import { localBinaries } from "@perfloom/binaries";
import { toCallgrind } from "@perfloom/callgrind-writer";
import { toFolded, toHtml } from "@perfloom/flamegraph-writer";
import { openPerfData } from "@perfloom/perf-format/node";
import { toPprof } from "@perfloom/pprof-writer";
import { summarize } from "@perfloom/profile";
import { replay } from "@perfloom/replay";
import { symbolize } from "@perfloom/symbolize";

const path = process.argv[2]!;
const times: string[] = [];

async function timed<T>(call: () => T | Promise<T>): Promise<T> {
  const start = performance.now();
  const result = await call();
  times.push((performance.now() - start).toFixed(0));
  return result;
}

const binaries = localBinaries();
const addresses = await timed(async () => replay(await openPerfData(path), { binaries }));
const profile = await timed(() => symbolize(addresses, { binaries }));
await timed(() => summarize(profile));
await timed(() => Buffer.from(toCallgrind(profile)));
await timed(() => toPprof(profile));
await timed(() => {
  for (const _ of toFolded(profile));
});
await timed(() => toHtml(profile));
console.log(`| ${path.replace(/\.data$/, "")} | ${times.join(" | ")} |`);
