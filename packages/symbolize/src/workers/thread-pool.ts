import type { Worker } from "node:worker_threads";
import { WORKER_URL } from "../worker-url.ts";
import {
  createClaim,
  type Job,
  type JobMessage,
  type JobResults,
  type ResultMessage,
  type SessionMessage,
  tryClaim,
} from "./messages.ts";

export interface Task<Result> {
  /** Undefined if no worker did the job. It never rejects. */
  readonly result: Promise<Result | undefined>;
  /** Withdraws the job, unless a worker has started it. */
  cancel(): void;
}

/** Decoding makes short-lived garbage, and V8 would let it grow to many times this on every thread. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 16 };

/** Worker threads that start on first use. A thread that fails costs only time, as every job can also run locally. */
export class ThreadPool {
  /** How many jobs have had a result from a worker. */
  completedJobCount = 0;
  readonly #threads = new Map<number, Worker>();
  readonly #pending = new Map<number, (result: ResultMessage["result"]) => void>();
  #nextJobId = 0;
  #isClosed = false;

  send(threadIndex: number, message: SessionMessage | JobMessage): void {
    if (this.#isClosed) return;
    try {
      this.#threads.getOrInsertComputed(threadIndex, () => this.#startThread()).postMessage(message);
    } catch {
      // Node's permission model or a resource limit forbids threads.
      this.close();
    }
  }

  /** Offers `job` to each of the threads. */
  submit<Kind extends Job["kind"]>(threadIndices: Iterable<number>, job: Job & { kind: Kind }): Task<JobResults[Kind]> {
    const [id, claim] = [this.#nextJobId++, createClaim()];
    const { promise, resolve } = Promise.withResolvers<ResultMessage["result"]>();
    this.#pending.set(id, resolve);
    for (const index of threadIndices) this.send(index, { kind: "job", id, job, claim });
    if (this.#isClosed) this.#settle(id, undefined);
    for (const thread of this.#threads.values()) thread.ref();
    return {
      result: promise as Promise<JobResults[Kind] | undefined>,
      cancel: () => tryClaim(claim) && this.#settle(id, undefined),
    };
  }

  close(): void {
    this.#isClosed = true;
    for (const id of this.#pending.keys()) this.#settle(id, undefined);
    for (const thread of this.#threads.values()) void thread.terminate();
    this.#threads.clear();
  }

  #startThread(): Worker {
    // Loading this module takes milliseconds, which most short runs can do without.
    const { Worker } = process.getBuiltinModule("node:worker_threads");
    // The program's own flags, such as --input-type or --import, are not meant for this file.
    const thread = new Worker(WORKER_URL, { execArgv: [], resourceLimits: RESOURCE_LIMITS });
    thread.on("message", ({ id, result }: ResultMessage) => this.#settle(id, result));
    for (const event of ["error", "messageerror", "exit"]) thread.on(event, () => this.close());
    return thread;
  }

  /** Idle threads do not keep the process alive. */
  #settle(id: number, result: ResultMessage["result"]): void {
    if (result) this.completedJobCount++;
    this.#pending.get(id)?.(result);
    this.#pending.delete(id);
    if (this.#pending.size === 0) for (const thread of this.#threads.values()) thread.unref();
  }
}
