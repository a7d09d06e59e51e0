// Reads what /proc says about a process.
import { readFileSync } from "node:fs";

type ProcessId = number | "self";

export interface ProcessMapping {
  readonly start: number;
  readonly end: number;
  readonly inode: number;
  readonly path: string;
}

export interface ProcessStatus {
  readonly parentPid: number;
  /** Its pid in its own namespace, by which it names its files. */
  readonly innerPid: number;
  /** The effective one. */
  readonly uid: number;
  /** Bit N - 1 is set if it has a handler for signal N. */
  readonly caughtSignals: bigint;
}

const MAPS_LINE = /^([0-9a-f]+)-([0-9a-f]+) \S+ \S+ \S+ (\d+) +(.+)$/gm;

/** A small file of /proc or /sys; empty if it is missing or unreadable. */
export function readSystemFile(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** The path of `entry`, such as `exe` or `root`, in a process's directory; without `entry`, of that directory. */
export function getProcessPath(pid: ProcessId, entry?: string): string {
  return entry === undefined ? `/proc/${pid}` : `/proc/${pid}/${entry}`;
}

export function getProcessRoot(pid: number): string {
  return getProcessPath(pid, "root");
}

/** The kernel appends this suffix to the path of a mapped file that has been unlinked. */
export function stripDeletedSuffix(path: string): string {
  return path.replace(/ \(deleted\)$/, "");
}

/** The named mappings of a process; none if it has exited or is another user's. */
export function readProcessMappings(pid: ProcessId): ProcessMapping[] {
  return Array.from(readSystemFile(getProcessPath(pid, "maps")).matchAll(MAPS_LINE), ([, start, end, inode, path]) => ({
    start: Number.parseInt(start!, 16),
    end: Number.parseInt(end!, 16),
    inode: Number(inode),
    path: path!,
  }));
}

/** Undefined if there is no such process. */
export function readProcessStatus(pid: number): ProcessStatus | undefined {
  const status = readSystemFile(getProcessPath(pid, "status"));
  if (!status) return undefined;
  return {
    parentPid: Number(/^PPid:\s*(\d+)/m.exec(status)?.[1]),
    innerPid: Number(/^NSpid:.*\s(\d+)$/m.exec(status)?.[1] ?? pid),
    uid: Number(/^Uid:\s+\d+\s+(\d+)/m.exec(status)?.[1]),
    caughtSignals: BigInt(`0x${/^SigCgt:\s*(\w+)/m.exec(status)?.[1] ?? 0}`),
  };
}

/** The fields of `stat` after the command name, which may hold spaces; undefined if there is no such process. */
export function readProcessStatFields(pid: ProcessId): string[] | undefined {
  const stat = readSystemFile(getProcessPath(pid, "stat"));
  return stat ? stat.slice(stat.lastIndexOf(")") + 2).split(" ") : undefined;
}
