import { readAll } from "@perfloom/bytes";
import type { JitDump, RecordingClock } from "@perfloom/jitdump";
import { JIT_FLAG_ARCH_TIMESTAMP } from "@perfloom/records";
import { createDump, load, move } from "@perfloom/testing/jit-dumps";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isJitMarker, JitSpace } from "../src/jit/index.ts";

const MONOTONIC: RecordingClock = { clockid: 1, timeConversion: undefined };
const PERF_CLOCK: RecordingClock = { clockid: undefined, timeConversion: undefined };
const SECOND = 1e9;

/** A process whose dumps are numbered as they are added. */
class Process {
  constructor(
    readonly space = new JitSpace(),
    readonly dumps: JitDump[] = [],
  ) {}

  async add(dump: JitDump, clock = MONOTONIC, mappedAt = 1): Promise<string[]> {
    const marker = { kind: "jitdump", path: "/jit-77.dump", mappedAt } as const;
    const problems = await this.space.addDump({ jitDump: async () => dump }, marker, this.dumps.push(dump) - 1, clock);
    return problems.map(({ problem, detail }) => `${problem}: ${detail}`);
  }

  fork(time: number, pid = 99): Process {
    return new Process(this.space.fork(time, pid), this.dumps);
  }

  nameAt(address: number, time: number, fileMappedAt?: number): string | undefined {
    this.space.advanceTo(time);
    const code = this.space.codeAt(address, fileMappedAt);
    const dump = code && this.dumps[code.binary]!;
    return dump?.name(dump.loadAtFileOffset(code!.offset));
  }
}

async function processWith(dump: JitDump, clock?: RecordingClock): Promise<Process> {
  const process = new Process();
  await process.add(dump, clock);
  return process;
}

const reused = () => createDump([load("first", 0x100, 16, 10), load("second", 0x108, 16, 20)]);

test("knows markers by name", () => {
  const paths = ["/a/jit-1.dump", "/jit-12.dump (deleted)", "/a/jit-.dump", "/a/myjit-1.dump", "/jit-1.dump/x.so"];
  expect(paths.map(isJitMarker)).toEqual([true, true, false, false, false]);
});

test("a cache that is dropped only when advanceTo says so is never stale", async () => {
  const loads = fc.array(fc.record({ address: fc.nat(20), size: fc.nat(6), moveTo: fc.option(fc.nat(20)) }));
  const questions = fc.array(fc.record({ address: fc.nat(26), time: fc.nat(30) }), { minLength: 40 });
  await fc.assert(
    fc.property(loads, questions, async (loads, questions) => {
      const dump = createDump(
        loads.flatMap(({ address, size, moveTo }, at) => {
          const loaded = load("f", address, size, 2 * at + 1, { index: BigInt(at) });
          return moveTo === null ? [loaded] : [loaded, move(loaded, moveTo, 2 * at + 4)];
        }),
      );
      const { space } = await processWith(dump);
      const cache = new Map<number, number | undefined>();
      for (const { address, time } of questions) {
        if (space.advanceTo(time)) cache.clear();
        if (!cache.has(address)) cache.set(address, space.codeAt(address)?.offset);
        const code = dump.codeAt(address, time);
        expect(cache.get(address)).toBe(code && dump.fileOffset(code.load) + code.offset);
      }
    }),
  );
});

test("code that appears elsewhere is no change", async () => {
  const process = await processWith(reused());
  expect(process.nameAt(0x100, 15)).toBe("first");
  expect(process.space.advanceTo(25)).toBe(false);
});

test("a child keeps its parent's code as of the fork, and adds its own", async () => {
  const parent = await processWith(
    createDump([load("old", 0x100, 8, 10), load("new", 0x100, 8, 20), load("child's", 0x100, 8, 30, { pid: 78 })]),
  );
  const child = parent.fork(15, 78);
  expect([child.nameAt(0x100, 25), child.fork(26).nameAt(0x100, 35)]).toEqual(["old", "old"]);
  expect([child.nameAt(0x100, 35), parent.nameAt(0x100, 35)]).toEqual(["child's", "new"]);
});

test("of several dumps, the latest load wins", async () => {
  const process = await processWith(createDump([load("a1", 0x100, 8, 10), load("a2", 0x100, 8, 30)]));
  await process.add(createDump([load("b", 0x100, 8, 20)]));
  expect([15, 25, 35].map((time) => process.nameAt(0x100, time))).toEqual(["a1", "b", "a2"]);
});

test("a file hides the code from before it was mapped, as perf inject's images do", async () => {
  const process = await processWith(reused());
  expect([9, 10, 11].map((mappedAt) => process.nameAt(0x100, 15, mappedAt))).toEqual(["first", undefined, undefined]);
});

test("call-frame sections count from the code's start, wherever it moves", async () => {
  const loaded = load("f", 0x100, 13, 10);
  const data = Uint8Array.of(1, 2, 3, 4);
  const unwinding = { kind: "unwindingInfo", time: 0n, data, headerSize: 1, mappedSize: 4 } as const;
  const { space } = await processWith(createDump([unwinding, loaded, move(loaded, 0x200, 20)]));
  space.advanceTo(25);
  const code = space.codeAt(0x205)!;
  const { address, bytes } = code.frameSections()!.ehFrame!;
  expect([code.start, address, [...readAll(bytes)]]).toEqual([0x200, 16, [1, 2, 3]]);
});

describe("clocks", () => {
  const inCycles = (...times: number[]) =>
    createDump(
      times.map((time, at) => load(`f${at}`, 0x100, 8, time)),
      { flags: JIT_FLAG_ARCH_TIMESTAMP },
    );

  test("cycles are converted", async () => {
    // Half a nanosecond a cycle, from a zero of -1000.
    const timeConversion = { timeShift: 10n, timeMult: 512n, timeZero: 2n ** 64n - 1000n };
    const process = new Process();
    expect(await process.add(inCycles(4000, 6000), { clockid: undefined, timeConversion })).toEqual([]);
    expect([999, 1000, 1999, 2000].map((time) => process.nameAt(0x100, time))).toEqual([undefined, "f0", "f0", "f1"]);
  });

  test("if they differ, only addresses with one tenant are named", async () => {
    const process = new Process();
    expect(await process.add(reused(), PERF_CLOCK)).toEqual([expect.stringMatching(/^jit-wrong-clock: .*-k mono/)]);
    expect([0x100, 0x108, 0x110].map((at) => process.nameAt(at, 1))).toEqual(["first", undefined, "second"]);
  });

  test.each([
    ["cycles with -k mono", inCycles(5), MONOTONIC, /^jit-wrong-clock: .*without -k/],
    ["cycles with no conversion", inCycles(5), PERF_CLOCK, /^jit-wrong-clock: .*CLOCK_MONOTONIC/],
    ["wall-clock times", createDump([load("f", 0, 1, 1.8e18)]), MONOTONIC, /^jit-wrong-clock: .*-k realtime/],
    ["microseconds", createDump([load("f", 0, 1, 101e6)]), MONOTONIC, /^jit-wrong-clock/],
    ["an earlier process", createDump([load("f", 0, 1, 90 * SECOND)]), MONOTONIC, /^jit-no-dump: .*earlier process/],
  ])("%s", async (_, dump, clock, problem) => {
    expect(await new Process().add(dump, clock, 100 * SECOND)).toEqual([expect.stringMatching(problem)]);
  });
});
