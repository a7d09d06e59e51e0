import type { Thread } from "@perfloom/records";

/** Text that is equal for the rows of one thread, whatever it was named. */
export function getThreadIdentity({ recording = 0, tid, generation = 0 }: Thread): string {
  return `${recording}/${tid}/${generation}`;
}

/** Text that is equal for two threads exactly when they share a row. */
export function getThreadKey(thread: Thread): string {
  return `${getThreadIdentity(thread)}/${thread.pid}/${thread.name}\0${thread.processName}`;
}
