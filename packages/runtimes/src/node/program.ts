import { constants, readdirSync, realpathSync } from "node:fs";
import { PerfloomError } from "@perfloom/bytes";
import {
  getProcessPath,
  readProcessMappings,
  readProcessStatus,
  readSystemFile,
  stripDeletedSuffix,
} from "@perfloom/bytes/node";
import { findLaunchedCommand } from "../launch/launchers.ts";
import type { Program, RunningProgram, RuntimeRecorder } from "../launch/runtime-recorder.ts";
import { type Context, canAccess, findProgram } from "../launch/system.ts";
import { findRuntimeByName, RUNTIME_RECORDERS } from "./registry.ts";

const MAX_LAUNCHER_DEPTH = 8;
const FLAG_VARIABLE =
  /^(NODE_OPTIONS|DENO_V8_FLAGS|\w+_PerfMapEnabled|BUN_JSC_\w+|ENABLE_JITPROFILING|\w*JAVA\w*_OPTIONS|PYTHON\w*PERF\w*)=/;

/** Follows wrappers, `#!` lines and shell launchers to the runtime of a command. */
export async function inspectCommand(command: readonly string[], context: Context): Promise<Program> {
  if (!findProgram(command[0] ?? "", context)) {
    const cause = command[0]?.includes("/") ? "it is no executable file; check its path and mode" : "it is not on PATH";
    throw new PerfloomError("no-such-program", `cannot run ${command[0]}: ${cause}`);
  }
  let words = command;
  for (let depth = 0; depth < MAX_LAUNCHER_DEPTH && words.length > 0; depth++) {
    const path = findProgram(words[0]!, context);
    const runtime = findRuntimeByName(words[0]!) ?? (path && findRuntimeOfExecutable(path));
    if (runtime) return { runtime: runtime.name, ...(path && (await runtime.inspect?.(path, context))) };
    words = findLaunchedCommand(words, path, context);
  }
  return { runtime: "native" };
}

function findRuntimeOfExecutable(path: string): RuntimeRecorder | undefined {
  const realPath = realpathSync.native(path);
  // The real path cannot be opened if it is not UTF-8.
  const readablePath = canAccess(realPath, constants.F_OK) ? realPath : path;
  return RUNTIME_RECORDERS.find((runtime) => runtime.matchesExecutable?.(readablePath)) ?? findRuntimeByName(realPath);
}

export function inspectProcess(pid: number): RunningProgram {
  if (!canAccess(getProcessPath(pid), constants.F_OK)) {
    throw new PerfloomError("no-such-process", `cannot record process ${pid}: there is none; check the pid`);
  }
  return describeProcess(pid);
}

function describeProcess(pid: number): RunningProgram {
  const variables = readSystemFile(getProcessPath(pid, "environ"))
    .split("\0")
    .filter((variable) => FLAG_VARIABLE.test(variable));
  const flags = [...readSystemFile(getProcessPath(pid, "cmdline")).split("\0"), ...variables].join(" ");
  const paths = readProcessMappings(pid).flatMap(({ path }) => (path.startsWith("/") ? stripDeletedSuffix(path) : []));
  const runtime =
    RUNTIME_RECORDERS.find(({ libraryPattern }) => paths.some((path) => libraryPattern?.test(path))) ??
    findRuntimeByName(paths[0] ?? "") ??
    RUNTIME_RECORDERS.find((runtime) => runtime.matchesExecutable?.(getProcessPath(pid, "exe")));
  return { pid, runtime: runtime?.name ?? "native", flags };
}

/** The descendants of `pids` that this user may record. perf itself follows only the children that are forked later. */
export function listDescendants(pids: readonly number[]): number[] {
  const processes = readdirSync("/proc").map(Number).filter(Boolean);
  const childrenByParent = Map.groupBy(processes, (pid) => readProcessStatus(pid)?.parentPid);
  // A set visits the elements that are added during iteration.
  const tree = new Set(pids);
  for (const parent of tree) {
    for (const child of childrenByParent.get(parent) ?? []) if (child !== process.pid) tree.add(child);
  }
  return [...tree.difference(new Set(pids))].filter(isRecordable);
}

/** This link needs the same permission as perf does, and a zombie has none. */
function isRecordable(pid: number): boolean {
  return canAccess(getProcessPath(pid, "exe"), constants.F_OK);
}

export function inspectDescendants(pids: readonly number[]): RunningProgram[] {
  return listDescendants(pids).map(describeProcess);
}
