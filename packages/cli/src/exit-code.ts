import { constants } from "node:os";

const SIGNAL_EXIT_BASE = 128;

/** A program's exit status as a shell gives it. A signal with no name is `SIG` and its number. */
export function toExitCode(status: number | null, signal: string | null | undefined): number {
  if (!signal) return status ?? 0;
  return SIGNAL_EXIT_BASE + (constants.signals[signal as NodeJS.Signals] ?? Number(signal.slice("SIG".length)));
}
