import type { Program } from "@perfloom/runtimes/node";
import { getRuntimeRecorder, isAtLeast } from "@perfloom/runtimes/node";
import { addSamplingTerms, hasDiscreteEvent } from "./events.ts";
import { hasBuildIdsInMaps, type Machine } from "./machine.ts";
import { hasPerfFlag } from "./perf-flags.ts";
import { SWITCH_EVENT, WAKEUP_ARGUMENTS } from "./wall.ts";

/** The settings that the user may override. The defaults are chosen for the machine and the program. */
export interface PerfSettings {
  events?: readonly string[];
  /** Also record when and where threads wait, for the events `wall` and `off-cpu`. */
  wall?: boolean;
  /** Samples per second. */
  frequency?: number | "max";
  /** `fp`, `fp,defer`, `dwarf`, `dwarf,BYTES`, `lbr` or `none`. */
  callGraph?: string;
  /** By default `perf.data`. `-` is standard output, and the program's output then goes to standard error. */
  output?: string;
  /** More flags for `perf record`. They override the defaults. */
  perfArgs?: readonly string[];
}

// Just off round numbers, to avoid sampling in lockstep with a program's timers.
export const DEFAULT_FREQUENCY = 999;
const DWARF_FREQUENCY = 499;

/** The kernel's maximum. Most of a stack dump repeats the previous one, so it compresses well. */
const COMPRESSED_STACK_BYTES = 65_528;
const UNCOMPRESSED_STACK_BYTES = 16_384;

/** Discrete events come in bursts, so their stack dumps are sized to fit `BURST_SAMPLE_COUNT` in a ring buffer. */
const BURST_SAMPLE_COUNT = 1024;
const MIN_DISCRETE_STACK_BYTES = 2048;
const MAX_DISCRETE_STACK_BYTES = 8192;
/** The frame of libuv's `uv__io_poll` alone takes 16 KiB. */
const NODE_WAIT_STACK_BYTES = 24_576;

// Ring buffer sizes for each CPU.
const PERF_DEFAULT_BUFFER_KIB = 512;
const DWARF_BUFFER_KIB = 4096;
const DISCRETE_BUFFER_KIB = 16_384;
const DISCRETE_DWARF_BUFFER_KIB = 131_072;
/** The maximum fraction of memory for buffers larger than `DWARF_BUFFER_KIB`, and their maximum total size. */
const MAX_MEMORY_FRACTION = 1 / 32;
const MAX_TOTAL_BUFFER_BYTES = 2 ** 30;

/** The user's stack mode, or the cheapest that gives complete stacks of `programs`. */
export function chooseCallGraph(
  programs: readonly Program[],
  settings: PerfSettings & { machine: Machine; jit?: unknown },
): string {
  const { callGraph, wall, events = [], perfArgs = [], machine, jit } = settings;
  if (callGraph) return callGraph;
  if (hasPerfFlag(perfArgs, "-g", "-b", "--branch-any", "-j", "--branch-filter")) return "fp";
  // Threads block in the C library, where a chain of frame pointers loses the caller. Go does not use it.
  if (wall && !programs.every(({ runtime }) => runtime === "go")) return "dwarf";
  // A stack dump of less than the maximum size may hold fewer frames than a chain of frame pointers.
  const hasFullStackDumps = canCompress(machine, settings) && !events.some(hasDiscreteEvent);
  const needsStackDumps = programs.some((program) => getRuntimeRecorder(program)?.namesFramesFromStackDumps);
  if (jit && needsStackDumps && hasFullStackDumps) return "dwarf";
  // A native program's own frame pointers would not be enough, as its libraries may have none.
  return programs.every((program) => getRuntimeRecorder(program)?.hasFramePointers(program)) ? "fp" : "dwarf";
}

/** The flags of `perf record`, except its target and output. */
export function createSamplingArguments(
  machine: Machine,
  callGraph: string,
  settings: PerfSettings,
  programs: readonly Program[],
): string[] {
  const { events = [], wall = false, perfArgs = [] } = settings;
  // With `wall`, the frequency is for the sampled events alone.
  const frequency = wall ? undefined : settings.frequency;
  const samplesSwitches = wall && machine.access === "kernel";
  const hasFlag = (...flags: string[]) => hasPerfFlag(perfArgs, ...flags);
  const isPerfAtLeast = (major: number, minor: number) => isAtLeast(machine.perf?.version ?? "", major, minor);
  const usesDwarf = callGraph.startsWith("dwarf");
  const compresses = usesDwarf && canCompress(machine, settings);

  const hasUserRate = frequency !== undefined || hasFlag("-c", "--count", "-F", "--freq");
  const recordsEveryEvent =
    wall || (events.some(hasDiscreteEvent) && frequency === undefined && !hasFlag("-F", "--freq"));
  const bufferKib = chooseBufferKib(machine, usesDwarf, recordsEveryEvent);
  const sampledStackBytes = compresses ? COMPRESSED_STACK_BYTES : UNCOMPRESSED_STACK_BYTES;
  const burstStackBytes = Math.max((bufferKib * 1024) / BURST_SAMPLE_COUNT, MIN_DISCRETE_STACK_BYTES);
  const waitsInNode = wall && programs.some(({ runtime }) => runtime === "node");
  const maxStackBytes = waitsInNode ? NODE_WAIT_STACK_BYTES : MAX_DISCRETE_STACK_BYTES;
  const stackBytes = recordsEveryEvent ? Math.min(burstStackBytes, maxStackBytes) : sampledStackBytes;
  const maxFrequency = machine.maxSampleRate ?? DEFAULT_FREQUENCY;
  const defaultFrequency = Math.min(usesDwarf ? DWARF_FREQUENCY : DEFAULT_FREQUENCY, maxFrequency);
  const termFrequency = settings.frequency === "max" ? maxFrequency : (settings.frequency ?? defaultFrequency);

  let eventLists = events.length > 0 || hasFlag("-e", "--event") ? events : [getDefaultEvent(machine, wall)];
  if (recordsEveryEvent && !hasUserRate) {
    const stackTerms = callGraph === "dwarf" ? ["call-graph=dwarf", `stack-size=${sampledStackBytes}`] : [];
    eventLists = eventLists.map((list) => addSamplingTerms(list, [`freq=${termFrequency}`, ...stackTerms]));
  }
  const args = eventLists.flatMap((list) => ["-e", list]);
  if (samplesSwitches) args.push("-e", SWITCH_EVENT, ...(machine.wakeups ? WAKEUP_ARGUMENTS : []));
  if (wall) args.push("--switch-events");
  if (frequency !== undefined) args.push("-F", String(frequency));
  else if (!hasUserRate && !recordsEveryEvent) args.push("-F", String(defaultFrequency));

  if (callGraph !== "none") args.push("--call-graph", callGraph === "dwarf" ? `dwarf,${stackBytes}` : callGraph);
  // Recent kernels deny such a user any callchain that could hold kernel frames, even for an event with `:u`.
  if (callGraph !== "none" && machine.access === "user" && isPerfAtLeast(5, 3)) args.push("--user-callchains");
  // JIT compilers timestamp their code with this clock.
  if (!hasFlag("-k", "--clockid")) args.push("-k", "mono");
  // Only build ids in the mappings survive compression, and are certain to be those of the files that ran.
  if (!hasFlag("-B", "--no-buildid", "--buildid-all", "--buildid-mmap")) {
    args.push(hasBuildIdsInMaps(machine) ? "--buildid-mmap" : "--buildid-all");
  }
  // To fill its cache, current perf decompresses the whole recording into memory at exit.
  if (hasPerfFlag([...args, ...perfArgs], "--buildid-mmap") && !hasFlag("-N", "--no-buildid-cache")) args.push("-N");
  if (compresses && !hasFlag("-z", "--compression-level")) args.push("-z");
  if (bufferKib > PERF_DEFAULT_BUFFER_KIB && !hasFlag("-m", "--mmap-pages")) args.push("-m", `${bufferKib}K`);
  // Waiting for the thread that watches BPF programs would add a second to each run.
  if (isPerfAtLeast(5, 1)) args.push("--no-bpf-event");
  return [...args, ...perfArgs];
}

function canCompress(machine: Machine, { output, perfArgs = [] }: PerfSettings): boolean {
  // perf 6.1 cannot read a compressed recording from a pipe.
  const isReadable = output !== "-" && !hasPerfFlag(perfArgs, "--buildid-all");
  return !!machine.perf?.zstd && isReadable && hasBuildIdsInMaps(machine);
}

/** On a hybrid CPU `cycles` is several events, each of which covers a part of the run. Wall time needs a clock. */
function getDefaultEvent({ hardwareCounters, hybrid, access }: Machine, wall: boolean): string {
  return (hardwareCounters && !hybrid && !wall ? "cycles" : "cpu-clock") + (access === "user" ? ":u" : "");
}

/** A power of two that leaves capacity for the buffer's header page. */
function chooseBufferKib(machine: Machine, usesDwarf: boolean, recordsEveryEvent: boolean): number {
  if (!usesDwarf && !recordsEveryEvent) return PERF_DEFAULT_BUFFER_KIB;
  const { lockableBytes, memoryBytes = Infinity, cpuCount = 1 } = machine;
  const maxBytes = Math.min(memoryBytes * MAX_MEMORY_FRACTION, MAX_TOTAL_BUFFER_BYTES) / cpuCount;
  let kib = !recordsEveryEvent ? DWARF_BUFFER_KIB : usesDwarf ? DISCRETE_DWARF_BUFFER_KIB : DISCRETE_BUFFER_KIB;
  while (kib > DWARF_BUFFER_KIB && kib * 1024 > maxBytes) kib /= 2;
  while (kib > PERF_DEFAULT_BUFFER_KIB && (kib + 64) * 1024 > lockableBytes) kib /= 2;
  return kib;
}
