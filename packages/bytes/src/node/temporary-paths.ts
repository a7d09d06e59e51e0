import { existsSync, rmSync } from "node:fs";
import { constants } from "node:os";

const TERMINATING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
/** The kernel discards the signals that a container's init process has no handler for. */
const IS_INIT_PROCESS = process.pid === 1;

/** Temporary files and directories to remove if the process ends first. */
const pendingPaths = new Set<string>();
let isSignalCleanupEnabled = false;

/** Removes `path` when the returned function is called, or at exit. See also `enableSignalCleanup`. */
export function registerTemporaryPath(path: string): () => void {
  pendingPaths.add(path);
  updateListeners();
  return () => {
    if (existsSync(path)) rmSync(path, { recursive: true });
    pendingPaths.delete(path);
    updateListeners();
  };
}

/**
 * Makes SIGINT, SIGTERM, SIGHUP and SIGQUIT remove the temporary paths before they terminate the process.
 * A JavaScript listener cannot run during synchronous work, so one is installed only while such a path exists.
 */
export function enableSignalCleanup(): void {
  isSignalCleanupEnabled = true;
  updateListeners();
}

function updateListeners(): void {
  setListener("exit", removePendingPaths, pendingPaths.size > 0);
  const handlesSignals = isSignalCleanupEnabled && (pendingPaths.size > 0 || IS_INIT_PROCESS);
  for (const signal of TERMINATING_SIGNALS) setListener(signal, terminateProcess, handlesSignals);
}

function setListener(event: string, listener: (signal: NodeJS.Signals) => void, isEnabled: boolean): void {
  const isInstalled = process.listenerCount(event, listener) > 0;
  if (isEnabled !== isInstalled) process[isEnabled ? "on" : "off"](event, listener);
}

function removePendingPaths(): void {
  for (const path of pendingPaths) rmSync(path, { recursive: true, force: true });
}

/** Raises `signal` again, since `process.exit` waits for a thread that is blocked on a FIFO. */
function terminateProcess(signal: NodeJS.Signals): void {
  removePendingPaths();
  process.off(signal, terminateProcess);
  process.kill(process.pid, signal);
  process.exit(128 + constants.signals[signal]);
}
