import { qualifyNamesakes, TimelineBuilder } from "@perfloom/profile";
import { type Binary, NONE, type Profile } from "@perfloom/records";
import { formatAnonymousName, getScriptPath } from "@perfloom/runtimes";
import { type CpuProfile, type CpuProfileNode, createCpuProfileError, decodeCpuProfile } from "./cpuprofile-schema.ts";
import { ImportBuilder, type ImportedFunction, UNKNOWN_BINARY } from "./import-builder.ts";
import { checkLimit } from "./limits.ts";

const NANOSECONDS_PER_MICROSECOND = 1000;
/** Generated code, so that its functions share rows with those of a recording's JIT dump. */
const JAVASCRIPT: Binary = { kind: "anonymous", path: "[JavaScript]" };
const [CPU_EVENT, IDLE_EVENT] = [0, 1];

/** Whether the start of a file is a JSON object with a key that only a V8 CPU profile has. */
export function isCpuProfile(head: Uint8Array): boolean {
  const text = new TextDecoder().decode(head);
  return (
    /^\s*\{\s*"/.test(text) &&
    !text.includes('"traceEvents"') &&
    /"(callFrame|timeDeltas|samples|nodes)"\s*:\s*[[{]/.test(text)
  );
}

export function parseCpuProfile(bytes: Uint8Array): Profile {
  const profile = decodeCpuProfile(bytes);
  const builder = new ImportBuilder();
  builder.events.push({ name: "cpu-clock", unit: "nanoseconds" });
  const thread = builder.thread({ pid: 0, tid: 0, name: "JavaScript", processName: "JavaScript" });
  const nodes = internNodes(profile.nodes, builder);
  const addSamples = (id: number, count: number, weight: number) => {
    const node = nodes.get(id);
    if (!node) throw createCpuProfileError(`a sample refers to node ${id}, which does not exist`);
    if (node.isIdle) builder.events[IDLE_EVENT] ??= { name: "idle", unit: "nanoseconds" };
    return builder.addSamples(node.isIdle ? IDLE_EVENT : CPU_EVENT, thread, node.takeLeafStack(count), count, weight);
  };
  const duration = Math.max(toNanoseconds(profile.endTime - profile.startTime), 0);
  builder.recording = { format: "cpuprofile", duration, labels: {} };

  if (!profile.samples?.length) {
    const hitCount = profile.nodes.reduce((sum, node) => sum + (node.hitCount ?? 0), 0);
    for (const { id, hitCount: count } of profile.nodes)
      if (count) addSamples(id, count, Math.round((duration * count) / hitCount));
    return qualifyNamesakes(builder.finish());
  }

  const timeline = new TimelineBuilder();
  const { times, order } = sortSamples(profile, profile.samples);
  order.forEach((index, position) => {
    // A sample lasts until the next one, as in Chrome's DevTools.
    const weight = Math.max((times[order[position + 1]!] ?? duration) - times[index]!, 0);
    timeline.add(times[index]! - times[order[0]!]!, -1, weight, addSamples(profile.samples![index]!, 1, weight));
  });
  const timeOrigin = BigInt(toNanoseconds(profile.startTime)) + BigInt(times[order[0]!]!);
  builder.recording = { ...builder.recording, timeOrigin };
  return qualifyNamesakes({ ...builder.finish(), timeline: timeline.finish() });
}

function toNanoseconds(microseconds: number): number {
  return Math.round(microseconds * NANOSECONDS_PER_MICROSECOND);
}

/** Each sample's time from `startTime`, and the samples' indices in time order: V8 writes some negative deltas. */
function sortSamples({ timeDeltas = [] }: CpuProfile, samples: readonly number[]) {
  if (timeDeltas.length !== samples.length) {
    throw createCpuProfileError(`it has ${samples.length} samples but ${timeDeltas.length} timeDeltas`);
  }
  let time = 0;
  const times = timeDeltas.map((delta) => {
    time += delta;
    return toNanoseconds(time);
  });
  return { times, order: times.map((_, index) => index).sort((a, b) => times[a]! - times[b]!) };
}

/** The call tree's nodes by id. */
function internNodes(nodes: readonly CpuProfileNode[], builder: ImportBuilder): Map<number, CallNode> {
  checkLimit("entries in one table", nodes.length);
  const byId = new Map(nodes.map((node) => [node.id, node]));
  if (byId.size < nodes.length) throw createCpuProfileError("two nodes have the same id");
  const parentIds = new Map<number, number>();
  const link = (parent: number, child: number) => {
    if (!byId.has(parent) || !byId.has(child)) {
      throw createCpuProfileError(`node ${byId.has(parent) ? child : parent} is in the call tree, but does not exist`);
    }
    if (parentIds.getOrInsert(child, parent) !== parent) throw createCpuProfileError(`node ${child} has two parents`);
  };
  for (const { id, parent, children = [] } of nodes) {
    if (parent !== undefined) link(parent, id);
    for (const child of children) link(id, child);
  }

  const childrenByParent = Map.groupBy(nodes, ({ id }) => parentIds.get(id));
  const interned = new Map<number, CallNode>();
  for (const root of childrenByParent.get(undefined) ?? [])
    interned.set(root.id, new CallNode(root, undefined, builder));
  // The iterator also visits the entries that the loop adds.
  for (const [id, parent] of interned) {
    for (const child of childrenByParent.get(id) ?? []) interned.set(child.id, new CallNode(child, parent, builder));
  }
  if (interned.size < nodes.length) throw createCpuProfileError("its call tree has a cycle");
  return interned;
}

class CallNode {
  readonly isIdle: boolean;
  readonly #builder: ImportBuilder;
  readonly #function: ImportedFunction;
  readonly #depth: number;
  readonly #parentStack: number;
  /** With no line, as V8 does not record the lines of calls. `NONE` for the synthetic root. */
  readonly #stack: number;
  /** The ticks that no sample has taken yet. */
  readonly #positionTicks: { line: number; ticks: number; stack?: number }[];

  constructor({ callFrame, positionTicks = [] }: CpuProfileNode, parent: CallNode | undefined, builder: ImportBuilder) {
    this.isIdle = callFrame.functionName === "(idle)" && callFrame.url === "";
    this.#builder = builder;
    this.#function = describeFunction(callFrame);
    this.#depth = parent ? parent.#depth + 1 : 0;
    checkLimit("frames in one stack", this.#depth);
    this.#parentStack = parent ? parent.#stack : NONE;
    this.#stack = !parent && callFrame.functionName.trim() === "(root)" ? NONE : this.#internStack(0);
    this.#positionTicks = this.#function.file ? positionTicks.filter(({ ticks }) => ticks > 0) : [];
  }

  /** The stack of the node's next `count` samples. V8 counts samples by line, but does not say which had which. */
  takeLeafStack(count: number): number {
    const position = this.#positionTicks.at(-1);
    if (!position || position.ticks < count)
      return this.#stack === NONE ? this.#builder.internEmptyStack() : this.#stack;
    position.ticks -= count;
    if (position.ticks === 0) this.#positionTicks.pop();
    position.stack ??= this.#internStack(Math.max(position.line, 0));
    return position.stack;
  }

  #internStack(line: number): number {
    const binary = this.#function.file ? JAVASCRIPT : UNKNOWN_BINARY;
    return this.#builder.stack(this.#parentStack, this.#builder.internFrame(binary, this.#function, line));
  }
}

/** Names a function as perfloom does from V8's JIT dump. */
function describeFunction({
  functionName,
  url,
  lineNumber,
  columnNumber,
}: CpuProfileNode["callFrame"]): ImportedFunction {
  checkLimit("bytes in one name", Math.max(functionName.length, url.startsWith("data:") ? 0 : url.length));
  if (url === "" && lineNumber < 0) return { name: functionName || "(anonymous)" };
  const file = getScriptPath(url) || "<eval>";
  const line = lineNumber + 1;
  const position = `:${line}:${columnNumber + 1}`;
  const name = functionName || formatAnonymousName(file.slice(file.lastIndexOf("/") + 1) + position);
  return { name, linkageName: `${functionName} ${file}${position}`.trim(), file, line };
}
