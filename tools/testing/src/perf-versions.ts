import { homedir } from "node:os";
import { join } from "node:path";

const cacheDirectory = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");

/** The latest release of perf, by default where `.ci/reference-tools` installs it. */
export const LATEST_PERF = process.env.LATEST_PERF ?? join(cacheDirectory, "perfloom-ci/perf-latest/bin/perf");

export const PERF_VERSIONS = [
  { version: "the distribution's", perf: "perf" },
  { version: "the latest", perf: LATEST_PERF },
];
