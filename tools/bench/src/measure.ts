import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export interface Measurement {
  readonly seconds: number;
  readonly peakMegabytes: number;
  /** It was stopped at `seconds`. */
  readonly timedOut: boolean;
}

export interface Candidate {
  readonly name: string;
  /** A bash command, run in the directory of the recordings. */
  readonly command: string;
  /** Run before each timed run. */
  readonly prepare?: string;
}

/** A command that takes longer is run once: noise matters little at that length. */
const SLOW_SECONDS = 4;
const TIMEOUT_SECONDS = 20;
const TIMEOUT_STATUS = 124;

// Extra certificates double the time that Node takes to start, and a symbol server would time the network.
const { NODE_EXTRA_CA_CERTS, DEBUGINFOD_URLS, ...environment } = process.env;

export function runBash(
  command: string,
  cwd: string,
  stdout: "ignore" | "inherit" = "ignore",
  allowedStatus = 0,
): number {
  const { status, stderr } = spawnSync("bash", ["-o", "pipefail", "-c", command], {
    cwd,
    env: { ...environment, PERFLOOM_CACHE_DIR: join(cwd, "cache") },
    stdio: ["ignore", stdout, "pipe"],
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  if (status !== 0 && status !== allowedStatus)
    throw new Error(`${command} exited with ${status}:\n${stderr.slice(-2000)}`);
  return status!;
}

/** Interleaves the candidates' runs, so that a busy period hits them all. Returns the median time and max memory of each. */
export function compareCandidates(candidates: readonly Candidate[], cwd: string, runCount: number): Measurement[] {
  const results = candidates.map((candidate) => [measure(candidate, cwd)]);
  const isSlow = results.map(([first]) => first!.seconds > SLOW_SECONDS);
  for (let run = 0; run < runCount; run++) {
    for (const [index, candidate] of candidates.entries())
      if (!isSlow[index]) results[index]!.push(measure(candidate, cwd));
  }
  return results.map((all, index) => {
    // The first run only warms the caches.
    const runs = all.slice(isSlow[index] ? 0 : 1).sort((a, b) => a.seconds - b.seconds);
    return { ...runs[runs.length >> 1]!, peakMegabytes: Math.max(...runs.map((run) => run.peakMegabytes)) };
  });
}

function measure({ command, prepare }: Candidate, cwd: string): Measurement {
  if (prepare) runBash(prepare, cwd);
  const quoted = `'${command.replaceAll("'", "'\\''")}'`;
  const start = performance.now();
  const status = runBash(
    `exec /usr/bin/time -q -f %M -o peak.txt timeout ${TIMEOUT_SECONDS} bash -c ${quoted}`,
    cwd,
    "ignore",
    TIMEOUT_STATUS,
  );
  const seconds = (performance.now() - start) / 1000;
  const peakMegabytes = (Number(readFileSync(join(cwd, "peak.txt"), "utf8")) * 1024) / 1e6;
  return { seconds, peakMegabytes, timedOut: status === TIMEOUT_STATUS };
}
