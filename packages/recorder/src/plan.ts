import type { JitSettings, Launch, RunningProgram } from "@perfloom/runtimes/node";
import { getRuntimeRecorder, RUNTIME_RECORDERS } from "@perfloom/runtimes/node";
import type { Machine } from "./machine.ts";
import { chooseCallGraph, createSamplingArguments, type PerfSettings } from "./perf-arguments.ts";
import { getWallNotes } from "./wall.ts";

export interface PlanInput extends PerfSettings {
  machine: Machine;
  /** A program to start, or processes that are running. */
  target: Launch | readonly RunningProgram[];
  /** Without it, runtimes are not configured to describe their generated code. */
  jit?: JitSettings;
}

export interface Plan {
  /** For `perf record`, except `-o` and the processes to record. */
  perfArgs: string[];
  /** Variables to add to the program's environment. Its children inherit them. */
  env: Record<string, string>;
  /** Empty for running processes. */
  command: string[];
  /** What the recording will lack and how to fix that, a line each. */
  notes: string[];
}

/** Decides how to record. It reads and runs nothing. */
export function planRecording(input: PlanInput): Plan {
  const { machine, target, jit } = input;
  const isLaunch = "command" in target;
  const programs = isLaunch ? [target] : target;
  const callGraph = chooseCallGraph(programs, input);
  const perfArgs = createSamplingArguments(machine, callGraph, input, programs);
  const notes = input.wall ? getWallNotes(machine) : [];
  if (!isLaunch)
    return { perfArgs, env: {}, command: [], notes: [...notes, ...(jit ? getMissingFlagNotes(target) : [])] };

  // Any program may start any runtime, so all are configured; each ignores the others' variables.
  const plans = jit
    ? RUNTIME_RECORDERS.map((runtime) => runtime.planLaunch?.(target, jit, callGraph.startsWith("dwarf")))
    : [];
  return {
    perfArgs,
    env: Object.assign({}, ...plans.map((plan) => plan?.env)),
    command: plans.find((plan) => plan?.command)?.command ?? [...target.command],
    notes: [...notes, ...plans.flatMap((plan) => plan?.notes ?? [])],
  };
}

/** One note for each runtime, however many workers a server has. */
function getMissingFlagNotes(programs: readonly RunningProgram[]): string[] {
  return [...Map.groupBy(programs, (program) => getRuntimeRecorder(program)?.requiredFlag)].flatMap(
    ([required, group]) => {
      const [first, ...others] = group.filter(({ flags }) => !required?.pattern.test(flags));
      if (!required || !first) return [];
      const subject = `process ${first.pid}${others.length > 0 ? ` (like ${others.length} more)` : ""}`;
      return [`${subject} was started without ${required.flag}, so ${required.effect}`];
    },
  );
}
