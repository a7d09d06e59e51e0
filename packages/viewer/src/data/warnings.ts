import { printable } from "@perfloom/bytes";
import { findings, maskSamples } from "@perfloom/profile";
import type { Profile, Thread } from "@perfloom/records";
import type { Warning, WarningScope } from "./page-data.ts";

/** Each scope takes a pass over the stacks. A process with no scope gets the warnings of a wider one, labelled so. */
const MAX_SCOPE_COUNT = 32;
const MIN_SCOPE_COUNT = 4;
const MAX_VISITED_STACKS = 2 ** 20;

export function escapeWarnings(warnings: readonly Warning[]): Warning[] {
  return warnings.map(({ summary, advice, share }) => ({
    summary: printable(summary),
    advice: printable(advice),
    share,
  }));
}

/** The findings of each process name and then of each process, heaviest first, for those that `shown` has. */
export function findProcessWarnings(profile: Profile, shown: Profile): WarningScope[] {
  const counts = new Map<Thread, number>();
  for (let row = 0; row < shown.samples.length; row++) {
    const thread = shown.threads[shown.samples.thread[row]!]!;
    counts.set(thread, (counts.get(thread) ?? 0) + shown.samples.count[row]!);
  }
  const sumCounts = (threads: Thread[]) => threads.reduce((sum, thread) => sum + counts.get(thread)!, 0);
  const groupThreads = (threads: Iterable<Thread>, getKey: (thread: Thread) => unknown) =>
    [...Map.groupBy(threads, getKey).values()]
      .map((group) => ({ group, count: sumCounts(group) }))
      .sort((a, b) => b.count - a.count);
  const byName = groupThreads(counts.keys(), ({ processName }) => processName);
  const byPid = byName
    .map(({ group }) => groupThreads(group, ({ pid }) => pid))
    .flatMap((processes) => (processes.length > 1 ? processes : []))
    .sort((a, b) => b.count - a.count);
  const scopes: { process: string; pid?: number }[] = [
    ...(byName.length > 1 ? byName : []).map(({ group }) => ({ process: group[0]!.processName })),
    ...byPid.map(({ group }) => ({ process: group[0]!.processName, pid: group[0]!.pid })),
  ];
  const limit = Math.min(Math.max(MAX_VISITED_STACKS / profile.stacks.length, MIN_SCOPE_COUNT), MAX_SCOPE_COUNT);
  return scopes.slice(0, limit).map(({ process, pid }) => {
    const thread = (entry: Thread) => entry.processName === process && (pid === undefined || entry.pid === pid);
    const found = findings(maskSamples(profile, { thread })).filter(({ share }) => share > 0);
    return { process: printable(process), pid, warnings: escapeWarnings(found) };
  });
}
