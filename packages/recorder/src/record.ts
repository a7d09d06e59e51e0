import { existsSync, rmSync } from "node:fs";
import { PerfloomError } from "@perfloom/bytes";
import { getAbsolutePath, interceptSignals } from "@perfloom/bytes/node";
import { setSampleTime } from "@perfloom/perf-format/node";
import { getPerfMapPath } from "@perfloom/runtimes";
import type { Context, JitSettings } from "@perfloom/runtimes/node";
import {
  getRuntimeRecorder,
  inspectCommand,
  inspectDescendants,
  inspectProcess,
  listDescendants,
  RUNTIME_RECORDERS,
} from "@perfloom/runtimes/node";
import { cacheBinaries } from "./build-id-cache.ts";
import { checkSystem } from "./checks.ts";
import { getProcessTree, type RecordingContents, readContents } from "./contents.ts";
import type { ExitStatus } from "./gated-process.ts";
import type { Machine } from "./machine.ts";
import { type Output, prepareOutput } from "./output.ts";
import type { PerfSettings } from "./perf-arguments.ts";
import { hasPerfFlag } from "./perf-flags.ts";
import { listPerfWarnings } from "./perf-messages.ts";
import { isWriteFailure, type PerfProcess, startPerf } from "./perf-process.ts";
import { type Plan, type PlanInput, planRecording } from "./plan.ts";
import { type Rotation, startRotation } from "./rotation.ts";
import { collectSideFiles, removeSideFiles } from "./side-files.ts";
import { canRecordWakeups } from "./wall.ts";
import { spawnSuspended, type Workload } from "./workload.ts";

export interface RecordOptions extends PerfSettings, Partial<Context> {
  /** The program and its arguments. With `pids` it is not recorded, and only sets the duration. */
  command?: readonly string[];
  /** Running processes, recorded with their descendants until they exit or this process gets a signal. */
  pids?: readonly number[];
  /** False leaves the runtimes' settings unchanged. */
  jit?: boolean;
  /** Records in intervals. `output` is then only where each one lies while `onInterval` takes it. */
  rotation?: Rotation;
  /** Called when perf is recording, just before the program starts. */
  onStart?(plan: Plan): void;
  /** Called with each warning for the user. */
  onNote?(note: string): void;
}

/** The command's exit status, which is 0 if there was no command. */
export interface RecordResult extends ExitStatus {
  /** Undefined if a signal came before recording began. */
  output?: string;
  /** Undefined if the run had no side files. */
  sideFolder?: string;
  /** Where the recording that `output` replaced is kept. */
  earlier?: string;
  /** Undefined if `output` is a stream, or if perf chose its name. */
  sampleCount?: number;
  /** perf's standard error. */
  perfOutput: string;
}

/**
 * Records a program or running processes. Meanwhile SIGINT, SIGTERM, SIGHUP and SIGQUIT do not terminate this
 * process, but go to the program. If nothing usable is recorded, earlier recordings are restored.
 */
export async function record(options: RecordOptions): Promise<RecordResult> {
  const { command = [], pids = [], perfArgs = [], env = process.env } = options;
  if (hasPerfFlag(perfArgs, "-o", "--output", "-p", "--pid", "--call-graph")) {
    throw new PerfloomError("bad-usage", "give -o, -p and --call-graph on their own, not among perf's other flags");
  }
  if (
    options.rotation &&
    hasPerfFlag(perfArgs, "-k", "--clockid", "--switch-output", "--timestamp-filename", "--threads")
  ) {
    throw new PerfloomError(
      "bad-usage",
      "recording in intervals sets perf's clock and files; remove the flags for those",
    );
  }
  const context = { cwd: getAbsolutePath(options.cwd), env };
  const [{ checks, machine }, program] = await Promise.all([
    checkSystem(env),
    command.length > 0 ? inspectCommand(command, context) : undefined,
  ]);
  for (const { severity, code, cause, fix } of checks) {
    const message = `cannot record: ${cause}${fix ? `; run: ${fix}` : ""}`;
    if (severity === "error") throw new PerfloomError(code === "perf" ? "no-perf" : "no-permission", message);
  }
  const target =
    program && pids.length === 0
      ? { ...program, command, env }
      : [...pids.map(inspectProcess), ...inspectDescendants(getInheritingPids(options))];
  if (options.wall) machine.wakeups = await canRecordWakeups(machine, context);
  return new RecordingSession(options, context, machine, target).run();
}

function isRunning(pid: number): boolean {
  return existsSync(`/proc/${pid}`);
}

/** The running processes whose descendants are recorded too. */
function getInheritingPids({ pids = [], perfArgs = [] }: RecordOptions): readonly number[] {
  return hasPerfFlag(perfArgs, "-i", "--no-inherit") ? [] : pids;
}

/** Flags with which the user has told perf what to record. */
const TARGET_FLAGS = ["-a", "--all-cpus", "-C", "--cpu", "-t", "--tid", "-u", "--uid", "-G", "--cgroup"];
/** Flags that change the clock, or the time that one file covers. */
const OTHER_SPAN_FLAGS = ["-k", "--clockid", "-D", "--delay", "--overwrite", "--max-size", "--threads"];
const MAX_ATTACH_ATTEMPTS = 10;

/** `perfError` is set if perf failed after recording began. */
type SamplingResult = ExitStatus & { perfOutput: string; perfError?: PerfloomError };

class RecordingSession {
  #workload: Workload | undefined;
  #jit: JitSettings | undefined;
  /** When recording began and was stopped, on the monotonic clock; 0 until then. */
  readonly #span = { first: 0n, last: 0n };
  /** The signal that came before the program started. */
  #earlySignal: NodeJS.Signals | undefined;
  #onSignal = (signal: NodeJS.Signals, _wholeGroup: Promise<boolean>): void => {
    this.#earlySignal = signal;
  };

  constructor(
    private readonly options: RecordOptions,
    private readonly context: Context,
    private readonly machine: Machine,
    private readonly target: PlanInput["target"],
  ) {}

  async run(): Promise<RecordResult> {
    using resources = new DisposableStack();
    resources.defer(interceptSignals((signal, wholeGroup) => this.#onSignal(signal, wholeGroup)));
    const perfChoosesNames = this.#hasFlag("--switch-output", "--timestamp-filename");
    const name = this.options.output ?? "perf.data";
    return await this.#recordTo(await prepareOutput(name, this.context.cwd, perfChoosesNames, resources));
  }

  async #recordTo(output: Output): Promise<RecordResult> {
    const startTime = Date.now();
    let sampling: SamplingResult;
    try {
      await using detachers = new AsyncDisposableStack();
      await this.#attachRuntimes(output, detachers);
      sampling = await this.#sample(await this.#createPlan(output), output);
    } catch (error) {
      output.rollBack();
      if (!this.#earlySignal) throw error;
      return { status: null, signal: this.#earlySignal, perfOutput: "" };
    }

    const { perfError, ...result } = sampling;
    const contents = output.isFile ? await this.#readContents(output, perfError) : undefined;
    const keepsRecording = !perfError || isWorthKeeping(contents, perfError);
    try {
      // Even for a recording that is discarded, so that no side file is left behind.
      if (contents) await this.#collectSideFiles(contents, output, startTime);
      if (contents && keepsRecording) await this.#finishRecording(contents, output);
    } finally {
      if (keepsRecording) output.commit();
      else output.rollBack();
    }
    if (perfError && !keepsRecording) throw perfError;
    if (perfError) {
      const kept = `the ${contents!.sampleCount} samples that it wrote are kept in ${this.options.output ?? "perf.data"}`;
      throw new PerfloomError(perfError.code, `${perfError.message}; ${kept}`, { cause: perfError });
    }

    if (!this.#hasFlag("-v", "--verbose")) {
      this.#emitNotes(listPerfWarnings(result.perfOutput).map((warning) => `perf: ${warning}`));
    }
    const sideFolder = existsSync(output.sideDirectory) ? output.sideDirectory : undefined;
    const { path, previousPath } = output;
    return { ...result, output: path, earlier: previousPath, sideFolder, sampleCount: contents?.sampleCount };
  }

  async #createPlan({ path, sideDirectory, isFile }: Output): Promise<Plan> {
    const { options, machine, target, context } = this;
    const jit = options.jit === false ? undefined : { folder: sideDirectory, gather: isFile };
    if (jit && "command" in target) {
      for (const runtime of RUNTIME_RECORDERS) Object.assign(jit, await runtime.prepareLaunch?.(target, jit, context));
    }
    this.#jit = jit;
    return planRecording({ ...options, output: path, machine, target, jit });
  }

  /** Before perf starts, so that all code is described before its first sample. */
  async #attachRuntimes({ sideDirectory }: Output, detachers: AsyncDisposableStack): Promise<void> {
    const { options, target, context } = this;
    for (const program of "command" in target || options.jit === false ? [] : target) {
      try {
        const detach = await getRuntimeRecorder(program)?.attach?.(program.pid, sideDirectory, context.env);
        if (detach) detachers.defer(detach);
      } catch (error) {
        if (!(error instanceof PerfloomError) || options.pids?.includes(program.pid)) throw error;
        this.#emitNotes([`the generated code of process ${program.pid} will have no names: ${error.message}`]);
      }
    }
  }

  async #sample(plan: Plan, output: Output): Promise<SamplingResult> {
    const { options, context } = this;
    const command = "command" in this.target ? plan.command : (options.command ?? []);
    const programContext = { ...context, env: { ...context.env, ...plan.env } };
    const stdout = output.descriptor === 1 ? 2 : 1;
    const workload = command.length > 0 ? await spawnSuspended(command, programContext, stdout) : undefined;
    this.#workload = workload;
    try {
      const start = (path: string) => this.#startPerf(plan, { ...output, path }, command);
      const { rotation } = options;
      const perf = await (rotation
        ? startRotation(output.path, this.#addCleanup(rotation, output), start)
        : start(output.path));
      if (this.#earlySignal) {
        perf.stop();
        await perf.finished;
        throw new PerfloomError("interrupted", `${this.#earlySignal} came before recording began`);
      }
      this.#span.first = process.hrtime.bigint();
      const stop = () => {
        this.#span.last ||= process.hrtime.bigint();
        perf.stop();
      };
      this.#onSignal = async (signal, wholeGroup) => {
        if (!workload) stop();
        else if (!(await wholeGroup)) workload.kill(signal);
      };
      this.#emitNotes(plan.notes);
      options.onStart?.(plan);
      workload?.resume();

      // If perf fails, the program still runs to completion.
      const exitStatus = (await workload?.exited.finally(stop)) ?? { status: 0, signal: null };
      return await perf.finished.then(
        (perfOutput) => ({ ...exitStatus, perfOutput }),
        (perfError) => ({ ...exitStatus, perfOutput: "", perfError }),
      );
    } finally {
      workload?.cancel();
    }
  }

  async #startPerf({ perfArgs }: Plan, output: Output, label: readonly string[]): Promise<PerfProcess> {
    const listChildren = () => listDescendants(getInheritingPids({ ...this.options, pids: this.#listRootPids() }));
    for (let attempt = 1; ; attempt++) {
      const descendants = listChildren();
      const args = [...perfArgs, "-o", output.path, ...this.#getTargetArguments(descendants)];
      try {
        return await startPerf(this.machine.perf!.path, args, label, this.context, output.descriptor);
      } catch (error) {
        // perf fails if a process exits before it has attached.
        const hasExited = !new Set(descendants).isSubsetOf(new Set(listChildren()));
        if (!hasExited || attempt === MAX_ATTACH_ATTEMPTS) throw error;
        // perf would rename what it left to `.old`.
        if (output.isFile) rmSync(output.path, { recursive: true, force: true });
      }
    }
  }

  #getTargetArguments(descendants: readonly number[]): string[] {
    const pids = this.#listRootPids();
    if (pids.length > 0) return ["-p", [...pids, ...descendants].join(",")];
    if (this.#hasFlag(...TARGET_FLAGS)) return [];
    throw new PerfloomError("bad-usage", "name a program or a process to record");
  }

  /** The processes that perf attaches to, with their descendants. Some may have exited by a later interval. */
  #listRootPids(): readonly number[] {
    const { pids = [], rotation } = this.options;
    if (pids.length > 0) return rotation ? pids.filter(isRunning) : pids;
    return this.#workload && !this.#hasFlag(...TARGET_FLAGS) ? [this.#workload.pid] : [];
  }

  /** Deletes the JIT files of a process after the last interval that needs them. */
  #addCleanup({ period, onInterval }: Rotation, output: Output): Rotation {
    const startTime = Date.now();
    let exitedPids = new Set<number>();
    return {
      period,
      onInterval: async (path, range) => {
        await onInterval(path, range);
        if (!this.#jit || !("command" in this.target)) return;
        // One that has exited by now may have samples in the interval that is being recorded.
        await removeSideFiles(output.sideDirectory, exitedPids);
        const contents = await this.#readContents(output, undefined);
        if (!contents) return;
        exitedPids = new Set(
          getProcessTree(contents, this.#workload!.pid)
            .values()
            .filter((pid) => !isRunning(pid)),
        );
        this.#emitNotes(await collectSideFiles(contents, exitedPids, output.sideDirectory, startTime));
      },
    };
  }

  async #readContents({ path }: Output, perfError: Error | undefined): Promise<RecordingContents | undefined> {
    try {
      return await readContents(path);
    } catch (error) {
      if (!perfError && !this.#hasFlag("--dry-run")) this.#emitNotes([(error as Error).message]);
      return undefined;
    }
  }

  async #collectSideFiles(contents: RecordingContents, { sideDirectory }: Output, startTime: number): Promise<void> {
    if (!this.#jit || !("command" in this.target)) return;
    const pids = getProcessTree(contents, this.#workload!.pid);
    this.#emitNotes(await collectSideFiles(contents, pids, sideDirectory, startTime));
  }

  /** Saves what the recording needs in order to be read later, and reports what it lacks. */
  async #finishRecording(contents: RecordingContents, output: Output): Promise<void> {
    const { binaries, dumps, sampleCount, lostCount } = contents;
    const { wall, pids = [] } = this.options;
    // Threads that are blocked write no record, so nothing else tells how long their first and last waits are.
    const hasSpan = wall && pids.length > 0 && this.#span.last > 0n && !this.#hasFlag(...OTHER_SPAN_FLAGS);
    if (hasSpan && contents.isComplete) await setSampleTime(output.path, this.#span);
    if (!this.#hasFlag("-N", "--no-buildid-cache", "-B", "--no-buildid")) {
      this.#emitNotes(await cacheBinaries(binaries, this.context));
    }
    const jit = this.#jit;
    const mappedPaths = binaries.map(({ path }) => path);
    if (jit) this.#emitNotes(RUNTIME_RECORDERS.flatMap((runtime) => runtime.getFinalNotes?.(jit, mappedPaths) ?? []));
    if (jit) {
      const { saveScripts } = await import("@perfloom/binaries");
      // The files of a running process stay where it wrote them.
      const perfMaps = "command" in this.target ? [] : this.target.map(({ pid }) => getPerfMapPath(pid));
      const otherPaths = perfMaps.length > 0 ? [...dumps.keys(), ...perfMaps].filter(existsSync) : [];
      this.#emitNotes(await saveScripts(output.sideDirectory, otherPaths));
    }
    if (lostCount > 0) {
      const fix = "record less with --call-graph fp, -F or -c, or enlarge them with -m";
      this.#emitNotes([`${lostCount} of ${lostCount + sampleCount} samples were lost to full ring buffers; ${fix}`]);
    } else if (sampleCount === 0 && !wall) {
      this.#emitNotes(["the recording has no samples: the processes were idle, or the event did not occur"]);
    }
  }

  #emitNotes(notes: readonly string[]): void {
    for (const note of notes) this.options.onNote?.(note);
  }

  #hasFlag(...flags: string[]): boolean {
    return hasPerfFlag(this.options.perfArgs ?? [], ...flags);
  }
}

/** After perf has failed. A recording that a full disk truncated is not worth the earlier one that it would displace. */
function isWorthKeeping(contents: RecordingContents | undefined, perfError: Error): boolean {
  return !!contents && contents.sampleCount > 0 && (contents.isComplete || !isWriteFailure(perfError));
}
