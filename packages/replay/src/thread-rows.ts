import type { ProfileBuilder } from "@perfloom/profile";
import type { Task } from "./machine/process-tracker.ts";

/** Gives each sampled task its row in `Profile.threads`. */
export class ThreadRows {
  readonly #builder: ProfileBuilder;
  /** By `Task.index`. An entry is valid while the task and its process keep these names. */
  readonly #cache: { row: number; name: string | undefined; processName: string | undefined }[] = [];

  constructor(builder: ProfileBuilder) {
    this.#builder = builder;
  }

  getRow({ index, tid, generation, name, process }: Task<unknown>): number {
    const cached = this.#cache[index];
    if (cached && cached.name === name && cached.processName === process.name) return cached.row;
    const threadName = name ?? getDefaultName(tid);
    const processName = process.name ?? threadName;
    const row = this.#builder.thread({
      pid: process.pid,
      tid,
      name: threadName,
      processName,
      ...(generation > 0 && { generation }),
    });
    this.#cache[index] = { row, name, processName: process.name };
    return row;
  }
}

/** As perf has it. */
function getDefaultName(tid: number): string {
  return tid === 0 ? "swapper" : `:${tid}`;
}
