import { once } from "node:events";
import { setTimeout } from "node:timers/promises";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
const SENTINEL_TIMEOUT_MS = 200;

/**
 * Ctrl-C goes to our whole process group, the program included, and `kill` to us alone. Many programs
 * take a second signal as an order to quit at once, so only the latter may be forwarded. Node does not
 * report the sender; a sentinel shell in our group, which exits if it gets the signal too, distinguishes them.
 */
function startSentinel() {
  // Loaded on use, as every command imports this package at its start.
  const shell = process
    .getBuiltinModule("node:child_process")
    .spawn("/bin/sh", ["-c", "trap exit INT TERM HUP QUIT; read line"], {
      stdio: ["pipe", "ignore", "ignore"],
    });
  return { exited: once(shell, "exit").then(() => true), stop: () => void shell.stdin.destroy() };
}

/** Keeps the signals that would end this process from doing so, until the returned function is called. */
export function interceptSignals(handle: (signal: NodeJS.Signals, wholeGroup: Promise<boolean>) => void): () => void {
  let sentinel = startSentinel();
  const listener = (signal: NodeJS.Signals) => {
    const { exited, stop } = sentinel;
    sentinel = startSentinel();
    handle(signal, Promise.race([exited, setTimeout(SENTINEL_TIMEOUT_MS, false, { ref: false })]).finally(stop));
  };
  for (const signal of SIGNALS) process.on(signal, listener);
  return () => {
    for (const signal of SIGNALS) process.off(signal, listener);
    sentinel.stop();
  };
}
