import type { Profile, Thread } from "@perfloom/records";
import { matchesThread, type ThreadFilter } from "./explorer.ts";

export interface ThreadChoice {
  readonly name: string;
  /** A pid or a tid, or undefined for all `memberCount` processes or threads with that name. */
  readonly id: number | undefined;
  readonly memberCount: number;
  /** Of the cost of all choices. */
  readonly fraction: number;
}

/** The processes, or the threads that `filter` keeps: each name, followed by its members if it has several. */
export function listThreadChoices(
  { threads, samples }: Profile,
  event: number,
  level: "process" | "thread",
  filter: ThreadFilter = {},
): ThreadChoice[] {
  const costs = new Float64Array(threads.length);
  const isSampled = new Uint8Array(threads.length);
  for (let row = 0; row < samples.length; row++) {
    isSampled[samples.thread[row]!] = 1;
    if (samples.event[row] === event) costs[samples.thread[row]!]! += samples.period[row]!;
  }
  const sampledRows = [...threads.keys()].filter((row) => isSampled[row] && matchesThread(filter, threads[row]!));
  const sumCosts = (rows: number[]) => rows.reduce((sum, row) => sum + costs[row]!, 0);
  const wholeCost = sumCosts(sampledRows) || 1;
  const groupRows = <Key>(rows: number[], getKey: (thread: Thread) => Key) =>
    Array.from(
      Map.groupBy(rows, (row) => getKey(threads[row]!)),
      ([key, group]) => ({ key, group, fraction: sumCosts(group) / wholeCost }),
    ).sort((a, b) => b.fraction - a.fraction);

  const names = groupRows(sampledRows, (thread) => (level === "process" ? thread.processName : thread.name));
  return names.flatMap(({ key: name, group, fraction }) => {
    const members = groupRows(group, (thread) => (level === "process" ? thread.pid : thread.tid));
    const choices = members.map((member) => ({ name, id: member.key, memberCount: 1, fraction: member.fraction }));
    return members.length > 1 ? [{ name, id: undefined, memberCount: members.length, fraction }, ...choices] : choices;
  });
}
