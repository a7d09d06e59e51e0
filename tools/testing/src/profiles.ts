import { numbered, ProfileBuilder } from "@perfloom/profile";
import { type Binary, type BinaryKind, NONE, type Profile } from "@perfloom/records";
import * as fc from "fast-check";

export interface TestFrame {
  name: string;
  /** The function's source file. */
  file?: string;
  line?: number;
  /** A path, `/bin/app` unless given. See `binaryAt` for the other kinds of binary. */
  binary?: string;
  /** Inlined into the frame before it, whose binary it then shares. */
  inlined?: boolean;
}

export interface TestStack {
  /** Outermost first. */
  frames: TestFrame[];
  /** The sum of the periods. */
  weight: number;
  /** The number of samples, which is the weight unless given. */
  count?: number;
  /** `app` unless given. Threads are numbered from 100 in order of appearance, all in process 100. */
  thread?: string;
  /** `cpu-clock` unless given. Events whose names end in `clock` count nanoseconds. */
  event?: string;
}

/** Lines of text, or stacks spelled out, which may hold any character. */
export type TestStacks = string | readonly (string | TestStack)[];

const DEFAULT_BINARY = "/bin/app";
const DEFAULT_EVENT = "cpu-clock";
const DEFAULT_THREAD = "app";
const PID = 100;

const LINE = /^((?:(?:event|thread|count)=\S+\s+)*)(.+?)(?:\s+(\d+))?$/;
const FRAME = /^(?:([/[][^!]*)!)?(\+)?(.+?)(?:@([^@:]+)(?::(\d+))?)?$/;

/**
 * Reads one stack a line. All but the names is optional:
 *
 *     event=cycles thread=worker count=2 main@main.c:7;+inlined@util.h:3;/lib/libc.so.6!memcpy 500
 */
function parseStacks(stacks: TestStacks): TestStack[] {
  return (typeof stacks === "string" ? stacks.split("\n") : stacks)
    .filter((stack) => typeof stack !== "string" || stack.trim() !== "")
    .map((stack) => (typeof stack === "string" ? parseLine(stack.trim()) : stack));
}

function parseLine(text: string): TestStack {
  const [, settings, frames, weight = 1] = LINE.exec(text)!;
  const setting = (name: string) => new RegExp(`(?:^|\\s)${name}=(\\S+)`).exec(settings!)?.[1];
  return {
    frames: frames!.split(";").map((frame) => {
      const [, binary, inlined, name, file, line = 0] = FRAME.exec(frame)!;
      return { name: name!, file, line: Number(line), binary, inlined: inlined !== undefined };
    }),
    weight: Number(weight),
    count: Number(setting("count") ?? weight),
    thread: setting("thread"),
    event: setting("event"),
  };
}

/** A symbolized profile of stacks as `parseStacks` reads them: `createProfile("main;parse 10\nmain 5")`. */
export function createProfile(stacks: TestStacks, diagnostics: Partial<Profile["diagnostics"]> = {}): Profile {
  const builder = new ProfileBuilder();
  const { symbols } = builder;
  const [events, threads, binaries] = [new Map<string, number>(), new Map<string, number>(), new Map<string, number>()];

  for (const { frames, weight, count, event = DEFAULT_EVENT, thread = DEFAULT_THREAD } of parseStacks(stacks)) {
    let stack = NONE;
    let frame = NONE;
    let binary = NONE;
    frames.forEach(({ name, file: path, line, binary: binaryPath = DEFAULT_BINARY }, index) => {
      if (frame === NONE) {
        binary = numbered(binaries, binaryPath);
        builder.binaries[binary] ??= binaryAt(binaryPath);
      }
      const file = symbols.file(path);
      const func = symbols.function({ name, linkageName: name, binary, file, line: file === NONE ? 0 : 1 });
      frame = symbols.frame(func, file, line, 0, frame);
      if (frames[index + 1]?.inlined) return;
      const offset = 0x1000 + 16 * frame;
      stack = builder.stack(stack, builder.location(binary, offset, offset, frame));
      frame = NONE;
    });
    const eventRow = numbered(events, event);
    builder.events[eventRow] ??= { name: event, unit: event.endsWith("clock") ? "nanoseconds" : "count" };
    const tid = PID + numbered(threads, thread);
    const threadRow = builder.thread({ pid: PID, tid, name: thread, processName: DEFAULT_THREAD });
    builder.addSamples(eventRow, threadRow, stack, count ?? weight, weight);
  }
  return builder.finish(diagnostics);
}

const KINDS: [RegExp, BinaryKind][] = [
  [/^\[kernel/, "kernel"],
  [/^\[vdso]$/, "vdso"],
  [/^\[unknown]$/, "unknown"],
  [/^\[/, "marker"],
  [/\.ko$/, "module"],
  [/\.dump$/, "jitdump"],
  [/^\/\/anon$/, "anonymous"],
];

/** The path decides the kind. Executables and libraries get a build id that follows from their path. */
function binaryAt(path: string): Binary {
  const kind = KINDS.find(([pattern]) => pattern.test(path))?.[1];
  if (kind) return { kind, path };
  return { kind: "elf", path, buildId: Buffer.from(path).toString("hex").padStart(40, "0").slice(-40) };
}

const anyCall = fc.record({
  binary: fc.constantFrom("app", "app", "libx"),
  /** A function, and those inlined into it. So few names make for much recursion. */
  chain: fc.array(fc.record({ letter: fc.constantFrom(..."abcd"), line: fc.integer({ min: 1, max: 3 }) }), {
    minLength: 1,
    maxLength: 3,
  }),
});

/** Stacks with recursion, inlining, and several events, threads and binaries. No two functions share a name. */
export const anyStacks: fc.Arbitrary<TestStack[]> = fc.array(
  fc.record({
    frames: fc.array(anyCall, { minLength: 1, maxLength: 5 }).map((calls) =>
      calls.flatMap(({ binary, chain }) =>
        chain.map(({ letter, line }, index) => ({
          name: `${binary}_${letter}`,
          file: letter === "d" ? undefined : `/src/${binary}/${letter === "a" ? "one" : "two"}.c`,
          line: letter === "d" ? 0 : line,
          binary: binary === "app" ? DEFAULT_BINARY : "/lib/libx.so",
          inlined: index > 0,
        })),
      ),
    ),
    weight: fc.integer({ min: 1, max: 1_000_000 }),
    count: fc.integer({ min: 1, max: 50 }),
    thread: fc.constantFrom(DEFAULT_THREAD, "worker", "io"),
    event: fc.constantFrom(DEFAULT_EVENT, DEFAULT_EVENT, "page-faults"),
  }),
  { minLength: 1, maxLength: 15 },
);

export interface ReferenceCost {
  self: number;
  total: number;
  /** The samples in the function's own code. */
  samples: number;
}

/**
 * Each function's cost in one event, by name, counted in the plainest way. The event is the first
 * stack's unless given. Functions that the event never met are left out.
 */
export function computeReferenceCosts(stacks: TestStacks, event?: string): Map<string, ReferenceCost> {
  const list = parseStacks(stacks);
  const eventOf = (stack: TestStack) => stack.event ?? DEFAULT_EVENT;
  const costs = new Map<string, ReferenceCost>();
  for (const { frames, weight, count } of list.filter((stack) => eventOf(stack) === (event ?? eventOf(list[0]!)))) {
    for (const name of new Set(frames.map((frame) => frame.name))) {
      if (!costs.has(name)) costs.set(name, { self: 0, total: 0, samples: 0 });
      costs.get(name)!.total += weight;
    }
    const innermost = costs.get(frames.at(-1)!.name)!;
    innermost.self += weight;
    innermost.samples += count ?? weight;
  }
  return costs;
}

/** The way back from `createProfile`: a stack for each row of the samples. */
export function listStacks(profile: Profile): Required<TestStack>[] {
  const { samples, stacks, locations, frames, functions } = profile;
  return Array.from(samples.stack, (innermost, row) => {
    const list: TestFrame[] = [];
    for (let stack = innermost; stack !== NONE; stack = stacks.parent[stack]!) {
      for (let frame = locations.frame[stacks.location[stack]!]!; frame !== NONE; frame = frames.inlinedAt[frame]!) {
        const func = frames.function[frame]!;
        list.unshift({
          name: functions.name[func]!,
          file: profile.files[frames.file[frame]!],
          line: frames.line[frame]!,
          binary: profile.binaries[functions.binary[func]!]!.path,
          inlined: frames.inlinedAt[frame] !== NONE,
        });
      }
    }
    return {
      frames: list,
      weight: samples.period[row]!,
      count: samples.count[row]!,
      thread: profile.threads[samples.thread[row]!]!.name,
      event: profile.events[samples.event[row]!]!.name,
    };
  });
}
