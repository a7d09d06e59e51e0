// The CPU time that the agent and the recorder add to JvmBench: jvm-overhead [ROUND_COUNT [CANDIDATE...]]
// Run it where the `java` workload was recorded. A round runs all candidates at once on one CPU, so that a change in
// the machine's speed hits them alike. The JVMs are told of two CPUs, which keeps their collector and compilers.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { CLI } from "../commands.ts";
import { formatRow } from "../format.ts";

/** Background compilation and heap sizing depend on timing, and make runs differ by 10%. */
const JVM_ARGUMENTS = "-XX:ActiveProcessorCount=2 -Xbatch -Xms256m -Xmx256m -cp classes JvmBench";
const createRecording = (name: string, flags: string) => `${CLI} record -q -o ${name}.data ${flags} -- java`;
const LAUNCHERS: Record<string, string> = {
  agent: "java @agent.option",
  record: createRecording("overhead-default", ""),
  "record -F 99": createRecording("overhead-99", "-F 99"),
  "record --call-graph fp": createRecording("overhead-fp", "--call-graph fp"),
};

/** User and system time, children included. */
async function measureCpuSeconds(launcher: string): Promise<number> {
  const command = `taskset -c 0 /usr/bin/time -f '%U %S' ${launcher} ${JVM_ARGUMENTS}`;
  const { stderr } = await promisify(execFile)("bash", ["-c", command]);
  const [user, system] = stderr.trimEnd().split("\n").at(-1)!.split(" ").map(Number);
  return user! + system!;
}

const [roundCount = "5", ...requested] = process.argv.slice(2);
const names = requested.length > 0 ? requested : Object.keys(LAUNCHERS);
const rounds: number[][] = [];
while (rounds.length < Number(roundCount)) {
  rounds.push(await Promise.all(["java", ...names.map((name) => LAUNCHERS[name]!)].map(measureCpuSeconds)));
}

const getMean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
const baseline = getMean(rounds.map(([seconds]) => seconds!));
console.log(
  `\n| JvmBench, ${baseline.toFixed(1)} CPU-seconds | Added CPU time | Standard error |\n| --- | ---: | ---: |`,
);
for (const [index, name] of names.entries()) {
  const percentages = rounds.map((seconds) => 100 * (seconds[index + 1]! / seconds[0]! - 1));
  const mean = getMean(percentages);
  const standardError = Math.sqrt(getMean(percentages.map((value) => (value - mean) ** 2)) / (rounds.length - 1));
  console.log(formatRow([name, `${mean.toFixed(1)}%`, `${standardError.toFixed(1)}%`]));
}
