// The names of the files in which runtimes describe their generated code.

/** perf looks for maps nowhere else, so runtimes write them here whatever `TMPDIR` says. */
export const PERF_MAP_DIRECTORY = "/tmp";

export function getDumpName(pid: number): string {
  return `jit-${pid}.dump`;
}

/** Whether `path` is that of a jitdump. An executable mapping of the file announces the dump. */
export function isJitMarker(path: string): boolean {
  return /(?:^|\/)jit-\d+(?:\D[^/]*)?\.dump(?: \(deleted\))?$/.test(path);
}

export function getPerfMapName(pid: number): string {
  return `perf-${pid}.map`;
}

export function getPerfMapPath(pid: number): string {
  return `${PERF_MAP_DIRECTORY}/${getPerfMapName(pid)}`;
}

export function isPerfMapPath(path: string): boolean {
  return /(?:^|\/)perf-\d+\.map$/.test(path);
}

/** Where `perfloom record` keeps the dumps, perf maps and scripts of the recording at `recordingPath`. */
export function getSideDirectory(recordingPath: string): string {
  return `${recordingPath.replace(/\/+$/, "")}.jit`;
}
