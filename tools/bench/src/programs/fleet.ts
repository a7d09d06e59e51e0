// Builds a dataset of 2,000 recordings in the working directory, and times questions about it and ten times as many.
// Each recording is its own stretch of a long run of one of two versions, of which one sorts 20% more.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { exportProfiles } from "@perfloom/fleet";
import { loadProfile } from "@perfloom/pipeline";
import { toPprof } from "@perfloom/pprof-writer";
import { selectSamples } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { CLI, createPeerRun, createPerfloomRun, GO } from "../commands.ts";
import { formatMemory, formatRow, formatTime } from "../format.ts";
import { compareCandidates, runBash } from "../measure.ts";

const VERSIONS = ["100", "120"];
const RECORDINGS_PER_VERSION = 1000;
const SQL = `SELECT labels['version'] AS version, name, sum(self) AS self FROM function_costs
  JOIN recordings ON recordings.id = recording JOIN functions ON functions.id = function_id GROUP BY ALL ORDER BY self DESC LIMIT 25`;

/** Each stretch is given `hostCount` times, as if from that many hosts. */
async function* listRecordings(hostCount: number): AsyncGenerator<Profile> {
  for (const version of VERSIONS) {
    const run = await loadProfile(`fleet-${version}.data`, { timeline: true, labels: { version } });
    const { timeOrigin, duration } = run.recordings[0]!;
    const length = BigInt(Math.floor(duration! / RECORDINGS_PER_VERSION));
    for (let index = 0n; index < RECORDINGS_PER_VERSION; index++) {
      const from = timeOrigin! + index * length;
      const part = selectSamples(run, { time: [{ from, to: from + length - 1n }] });
      for (let host = 0; host < hostCount; host++) {
        yield { ...part, recordings: [{ ...part.recordings[0]!, timeOrigin: from, hostname: `host-${host}` }] };
      }
    }
  }
}

if (!existsSync("fleet-pprof")) {
  await exportProfiles("fleet-20000", listRecordings(10));
  mkdirSync("fleet-pprof");
  let count = 0;
  await exportProfiles(
    "fleet-2000",
    (async function* () {
      for await (const profile of listRecordings(1)) {
        writeFileSync(`fleet-pprof/${count++}.pb.gz`, await toPprof(profile));
        yield profile;
      }
    })(),
  );
}

const candidates = [
  ...["2000", "20000"].flatMap((count) => [
    createPerfloomRun(
      `report fleet-${count} --by label:version,function`,
      `report --by label:version,function, ${count}`,
    ),
    createPerfloomRun(`query fleet-${count} "${SQL}"`, `the same by query, ${count}`),
    createPerfloomRun(`diff fleet-${count} --where version=100 --vs version=120`, `diff of two versions, ${count}`),
  ]),
  createPeerRun("go tool pprof -top, 2000", `${GO} tool pprof -top -symbolize=none fleet-pprof/*`),
];
console.log("\n| Question, and recordings | Time | Memory |\n| --- | ---: | ---: |");
for (const [index, result] of compareCandidates(candidates, process.cwd(), 3).entries()) {
  console.log(formatRow([candidates[index]!.name, formatTime(result), formatMemory(result.peakMegabytes)]));
}
runBash(`${CLI} diff fleet-2000 --where version=100 --vs version=120 -n 3`, process.cwd(), "inherit");
