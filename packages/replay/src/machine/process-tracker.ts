import type { CommRecord, ExitRecord, ForkRecord, PerfRecord } from "@perfloom/records";

/** Makes the state that a tracker's user keeps for each address space. */
export interface SpaceFactory<Space> {
  /** For a process after an exec, or one whose parent is unknown. */
  create(): Space;
  fork(parent: Space, time: number, childPid: number): Space;
}

export interface Process<Space> {
  readonly pid: number;
  space: Space;
  /** Its main thread's. */
  name: string | undefined;
  taskCount: number;
}

/** A thread as the kernel has it. */
export interface Task<Space> {
  /** Counts up from 0. Unlike `tid`, it is never reused. */
  readonly index: number;
  readonly tid: number;
  /** How many earlier threads had this `tid`. */
  readonly generation: number;
  readonly process: Process<Space>;
  name: string | undefined;
}

/** Samples can follow a thread's EXIT record, so this many exited threads are kept. */
const MAX_EXITED_TASKS = 32_768;

/** Follows processes and threads through fork, exec, rename and exit. */
export class ProcessTracker<Space> {
  readonly #spaces: SpaceFactory<Space>;
  readonly #processes = new Map<number, Process<Space>>();
  readonly #tasks = new Map<number, Task<Space>>();
  /** By tid, including those of deleted tasks. */
  readonly #generations = new Map<number, number>();
  /** A ring buffer. */
  readonly #exited: (Task<Space> | undefined)[] = [];
  #exitCount = 0;
  #taskCount = 0;

  constructor(spaces: SpaceFactory<Space>) {
    this.#spaces = spaces;
  }

  /** Takes records in time order, and ignores all but FORK, COMM and EXIT. */
  apply(record: PerfRecord): void {
    if (record.kind === "fork") this.#applyFork(record);
    else if (record.kind === "comm") this.#applyComm(record);
    else if (record.kind === "exit") this.#applyExit(record);
  }

  /** The task with these ids. One that no record has introduced is created. */
  getTask(pid: number, tid: number): Task<Space> {
    const task = this.#tasks.get(tid);
    // A thread that is being reaped has lost its ids, one after the other, and is sampled with -1.
    if (task && (task.process.pid === pid || pid === -1)) return task;
    return this.#createTask(this.getProcess(pid), tid, undefined);
  }

  getProcess(pid: number): Process<Space> {
    return this.#processes.get(pid) ?? this.#createProcess(pid, this.#spaces.create(), undefined);
  }

  #applyFork({ pid, tid, parentPid, parentTid, synthesized, time }: ForkRecord): void {
    const parent = this.getTask(parentPid, parentTid);
    const generation = this.#generations.get(tid);
    if (generation !== undefined && !synthesized) this.#generations.set(tid, generation + 1);
    if (pid === parentPid || pid !== tid) {
      this.#createTask(this.getProcess(pid), tid, parent.name);
      return;
    }
    const space = synthesized ? this.#spaces.create() : this.#spaces.fork(parent.process.space, Number(time ?? 0), pid);
    this.#createTask(this.#createProcess(pid, space, parent.name), tid, parent.name);
  }

  #applyComm({ pid, tid, comm, exec }: CommRecord): void {
    const task = this.getTask(pid, tid);
    task.name = comm;
    if (tid === pid) task.process.name = comm;
    if (!exec) return;
    task.process.space = this.#spaces.create();
    // If another thread made the call, the main thread has exited and this one has taken its id.
    this.#createTask(task.process, tid, comm);
  }

  #applyExit({ tid }: ExitRecord): void {
    const slot = this.#exitCount++ % MAX_EXITED_TASKS;
    const oldest = this.#exited[slot];
    this.#exited[slot] = this.#tasks.get(tid);
    if (oldest && this.#tasks.get(oldest.tid) === oldest) this.#deleteTask(oldest);
  }

  #createProcess(pid: number, space: Space, name: string | undefined): Process<Space> {
    const process = { pid, space, name, taskCount: 0 };
    this.#processes.set(pid, process);
    return process;
  }

  #createTask(process: Process<Space>, tid: number, name: string | undefined): Task<Space> {
    process.taskCount++;
    const earlier = this.#tasks.get(tid);
    if (earlier) this.#deleteTask(earlier);
    const generation = this.#generations.getOrInsert(tid, 0);
    const task = { index: this.#taskCount++, tid, generation, process, name };
    this.#tasks.set(tid, task);
    return task;
  }

  #deleteTask({ tid, process }: Task<Space>): void {
    this.#tasks.delete(tid);
    if (--process.taskCount === 0 && this.#processes.get(process.pid) === process) this.#processes.delete(process.pid);
  }
}
