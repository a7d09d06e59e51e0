import type { Profile } from "@perfloom/records";
import { anyStacks, computeReferenceCosts, createProfile } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type DiffOptions, diffProfiles, type ProfileDiff, regressions } from "../src/index.ts";

type Costs = Record<string, number>;

/** A run of one build, with stacks that hang under `main`. */
function createRun(costs: Costs, build = "/old/app", length = 1): Profile {
  const inBuild = (frame: string) => (frame.includes("!") ? frame : `${build}!${frame}`);
  return createProfile(
    Object.entries(costs).map(
      ([stack, cost]) => `${`main;${stack}`.split(";").map(inBuild).join(";")} ${Math.round(cost * length)}`,
    ),
  );
}

const compareCosts = (before: Costs, after: Costs, options?: DiffOptions, length = 1) =>
  diffProfiles(createRun(before), createRun(after, "/new/app", length), options);

const listChanges = ({ rows }: ProfileDiff) =>
  rows.filter((row) => row.verdict !== "noise").map((row) => `${row.name} ${row.verdict}`);

/** The same numbers on every run of the tests. */
async function createNormalGenerator(seed: number): Promise<() => number> {
  const uniform = await fc.sample(fc.noBias(fc.integer({ min: 1, max: 1e9 })), { seed, numRuns: 100_000 });
  let next = 0;
  const draw = () => uniform[next++]! / 1e9;
  return () => Math.sqrt(-2 * Math.log(draw())) * Math.cos(2 * Math.PI * draw());
}

/** A caller with `count` callees of one cost. */
const createCallees = (caller: string, count: number, cost: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${caller};${caller}${index}`, cost]));

const EVEN = { a: 4000, b: 3000, c: 5000, d: 4000 };

describe("the scale between runs", () => {
  test.each([0.3, 1, 7])("is found for a run %d times as long, and one slowdown shifts nothing else", (length) => {
    const diff = compareCosts(EVEN, { ...EVEN, b: 3600 }, {}, length);
    expect(diff.scale).toBeCloseTo(length);
    expect(listChanges(diff)).toEqual(["b slower"]);
    expect(diff.rows[0]!.self.relative).toBeCloseTo(0.2);
    expect(diff.rows.find((row) => row.name === "a")!.self.relative).toBeCloseTo(0);
  });

  test("is not set by a function that is most of the run", () => {
    const light = { a: 1500, b: 1000, c: 1000 };
    expect(listChanges(compareCosts({ hot: 30_000, ...light }, { hot: 36_000, ...light }, {}, 2))[0]).toBe(
      "hot slower",
    );
  });

  test.each([
    [{ work: 1000 }, { work: 60, "wrapper;work": 3940 }],
    [{ work: 1000 }, { "wrapper;work": 4000 }],
    [
      { "before;work": 1000, rest: 10 },
      { "after;work": 4000, rest: 40 },
    ],
    [
      { a: 400, b: 300, c: 300 },
      { "wrapper;a": 1600, "wrapper;b": 1200, "wrapper;c": 1200 },
    ],
  ])("is not set by callers that differ, as in %j and %j", (before, after) => {
    expect(compareCosts(before, after, { scale: "auto" }).scale).toBeCloseTo(4);
    expect(compareCosts(after, before, { scale: "auto" }).scale).toBeCloseTo(1 / 4);
  });

  test("of a longer run is not set by the kernel's fixed cost of starting a process", () => {
    const start = { "[kernel.kallsyms]!execve": 14 };
    expect(listChanges(compareCosts({ work: 400, ...start }, { work: 4800, ...start }, { scale: "auto" }))).toEqual([]);
  });

  test("between two functions, is that of equal work", () => {
    expect(listChanges(compareCosts({ a: 9000, b: 3000 }, { a: 10_800, b: 3000 }))[0]).toBe("a slower");
    expect(listChanges(compareCosts({ a: 9000, b: 3000 }, { a: 9000, b: 2400 }))).toEqual(["b faster"]);
  });

  test("can be given, and then shows what slows everything", () => {
    expect(listChanges(compareCosts(EVEN, EVEN, {}, 1.5))).toEqual([]);
    expect(listChanges(compareCosts(EVEN, EVEN, { scale: 1 }, 1.5))).toContain("c slower");
    expect(() => compareCosts(EVEN, EVEN, { scale: 0 })).toThrow("above 0");
  });

  test("comes from the whole runs, whatever is in focus", () => {
    expect(listChanges(compareCosts(EVEN, { ...EVEN, b: 3600 }, { focus: "b" }))[0]).toBe("b slower");
  });

  test("allows for different sampling rates", () => {
    const createAtPeriod = (period: number, costs: Costs) =>
      createProfile(
        Object.entries(costs).map(([name, cost]) => `count=${(cost * 1000) / period} ${name} ${cost * 1000}`),
      );
    expect(listChanges(diffProfiles(createAtPeriod(1000, EVEN), createAtPeriod(250, { ...EVEN, b: 3600 })))).toEqual([
      "b slower",
    ]);
    // The same costs from a hundredth of the samples prove nothing.
    expect(listChanges(diffProfiles(createAtPeriod(100_000, EVEN), createAtPeriod(250, { ...EVEN, b: 3600 })))).toEqual(
      [],
    );
  });
});

describe("verdicts", () => {
  test("a function that changed comes before the callers that include the change", () => {
    const diff = compareCosts({ ...EVEN, "wrap;leaf": 3000 }, { ...EVEN, "wrap;leaf": 3900, d: 3300 });
    expect(listChanges(diff)).toEqual(["leaf slower", "d faster", "wrap slower"]);
    expect(regressions(diff, 0.25).map((row) => row.name)).toEqual(["leaf", "wrap"]);
    expect(regressions(diff, 0.35)).toEqual([]);
  });

  test("a function whose callees all changed alike comes before them", () => {
    const createCosts = (factor: number) => ({
      ...EVEN,
      ...createCallees("sort", 3, 4000 * factor),
      sort: 10 * factor,
    });
    const listFirst = (diff: ProfileDiff) => listChanges(diff).slice(0, 2);
    expect(listFirst(compareCosts(createCosts(1), createCosts(1.2)))).toEqual(["sort slower", "sort0 slower"]);
    expect(listFirst(compareCosts(createCosts(1.2), createCosts(1), {}, 3))).toEqual(["sort faster", "sort0 faster"]);
  });

  test("a slowdown is found in a function whose work a shared helper does", () => {
    const spinning = { "a;spin": 4000, "b;spin": 4000, "c;spin": 4000, "d;spin": 4000 };
    expect(listChanges(compareCosts(spinning, { ...spinning, "c;spin": 4800 }))).toEqual(["c slower"]);
  });

  test.each([1.2, 1.7])(
    "a caller of half the functions that takes %d times as long does not inflate the noise",
    (factor) => {
      const steady = { ...createCallees("parse", 6, 900), ...createCallees("count", 6, 900) };
      const [before, after] = [800, 800 * factor].map((cost) => ({ ...steady, ...createCallees("sort", 13, cost) }));
      const diff = compareCosts(before!, after!, {}, 0.7);
      expect(diff.scale).toBeCloseTo(0.7);
      expect(regressions(diff, 0.1).map((row) => row.name)).toContain("sort");
      expect(listChanges(diff).filter((change) => !/^sort\d* slower|^main/.test(change))).toEqual([]);
    },
  );

  test("the heavier of two callers is the one that changed, if the rest did the same work", () => {
    const steady = createCallees("parse", 12, 900);
    const diff = compareCosts(
      { ...steady, ...createCallees("sort", 13, 900) },
      { ...steady, ...createCallees("sort", 13, 1170) },
    );
    expect(diff.scale).toBeCloseTo(1);
    expect(listChanges(diff)).toContain("sort slower");
  });

  test("a given scale is not undone by the noise around a worse one", () => {
    const diff = compareCosts({ a: 862, b: 207, c: 94 }, { a: 1030, b: 201, c: 83 }, { scale: 1 });
    expect(listChanges(diff)[0]).toBe("a slower");
  });

  test("a heavy function does not set the scale through a light one that agrees with all", () => {
    expect(listChanges(compareCosts({ a: 3440, b: 810, c: 342 }, { a: 4220, b: 813, c: 362 }))[0]).toBe("a slower");
  });

  test("fewer samples are sufficient if the other functions are underdispersed", () => {
    const before = { a: 500, b: 500, c: 500, d: 500, e: 500, f: 500 };
    expect(listChanges(compareCosts(before, { a: 590, b: 503, c: 498, d: 500, e: 496, f: 502 }))).toEqual(["a slower"]);
    expect(listChanges(compareCosts(before, { a: 590, b: 530, c: 475, d: 500, e: 470, f: 520 }))).toEqual([]);
  });

  test("new work is slower, but a new wrapper around old work is not", () => {
    const diff = compareCosts(EVEN, { ...EVEN, check: 400 });
    expect(regressions(diff, 5)).toMatchObject([{ name: "check", self: { old: 0, new: 400, relative: null } }]);
    expect(listChanges(compareCosts(EVEN, { a: 4000, b: 3000, "wrap;c": 5000, d: 4000 }))).toEqual([]);
  });

  test("a real change that is too small to matter is no regression", () => {
    const diff = compareCosts({ a: 500_000, b: 500_000, tiny: 100 }, { a: 500_000, b: 500_000, tiny: 400 });
    expect([listChanges(diff), regressions(diff, 0.1)]).toEqual([["tiny slower"], []]);
  });

  test("a burst in one kernel function is tolerated, but not more system calls", () => {
    const kernel = (name: string) => `a;[kernel.kallsyms]!${name}`;
    expect(listChanges(compareCosts({ ...EVEN, [kernel("clear")]: 5 }, { ...EVEN, [kernel("clear")]: 1500 }))).toEqual(
      [],
    );
    const calls = (cost: number) => Object.fromEntries([..."stuvwxyz"].map((name) => [kernel(name), cost]));
    expect(listChanges(compareCosts({ ...EVEN, ...calls(20) }, { ...EVEN, ...calls(300) }))).toContain("a slower");
  });

  test("an unchanged binary on a loaded machine needs more evidence than a rebuilt one", () => {
    const noisy = { ...EVEN, a: 5800, b: 3600 };
    const [before, e] = [createRun({ ...EVEN, e: 4000 }), { e: 4000 }];
    expect(listChanges(diffProfiles(before, createRun({ ...noisy, ...e })))).toEqual([]);
    expect(listChanges(diffProfiles(before, createRun({ ...noisy, ...e }, "/new/app")))[0]).toBe("a slower");
    expect(listChanges(diffProfiles(before, createRun({ ...noisy, ...e }), { noise: 0.02 }))[0]).toBe("a slower");
  });

  test("several runs tell a function that always varies from one that changed", () => {
    const runs = (build: string, b: number, varying: number[]) =>
      varying.map((a, index) => createRun({ ...EVEN, a, b, e: 2000 }, build, 1 + index / 2));
    const diff = diffProfiles(
      runs("/old/app", 3000, [4000, 6500, 4200]),
      runs("/new/app", 3600, [7000, 4100, 7500, 7200]),
    );
    expect(listChanges(diff)).toEqual(["b slower"]);
    expect([diff.old.runs, diff.new.runs]).toEqual([3, 4]);
  });

  test.each([0, 0.06])(
    "among 300 functions that vary by %d beyond sampling, false alarms are rare",
    async (variation) => {
      const normal = await createNormalGenerator(7);
      const sampleCosts = (slowdown = 1): Costs =>
        Object.fromEntries(
          Array.from({ length: 300 }, (_, rank) => {
            const mean = (20_000 / (rank + 1)) * (1 + variation * normal()) * (rank === 2 ? slowdown : 1);
            return [`f${rank}`, Math.max(1, mean + Math.sqrt(mean) * normal())];
          }),
        );
      const alarms = Array.from({ length: 40 }, () => listChanges(compareCosts(sampleCosts(), sampleCosts())));
      expect(alarms.filter((found) => found.length > 0).length).toBeLessThanOrEqual(2);
      expect(listChanges(compareCosts(sampleCosts(), sampleCosts(1.2 + 12 * variation)))[0]).toBe("f2 slower");
    },
  );

  test.each([2, 3, 4, 6])("among %d functions sampled at random, few rebuilds fail", async (count) => {
    const normal = await createNormalGenerator(count);
    const means = Array.from({ length: count }, (_, rank) => 2000 / (rank + 1));
    const sampleCosts = () =>
      Object.fromEntries(means.map((mean, rank) => [`f${rank}`, mean + Math.sqrt(mean) * normal()]));
    const failed = Array.from(
      { length: 500 },
      () => regressions(compareCosts(sampleCosts(), sampleCosts()), 0.05).length,
    );
    expect(failed.filter(Boolean).length).toBeLessThanOrEqual(10);
  });

  test("a profile does not differ from itself, and every function leads to its row", async () => {
    await fc.assert(
      fc.property(anyStacks, (stacks) => {
        const diff = diffProfiles(createProfile(stacks), createProfile(stacks.toReversed()));
        const expected = computeReferenceCosts(stacks);
        expect(listChanges(diff)).toEqual([]);
        expect(new Map(diff.rows.map((row) => [row.name, [row.self.old, row.total.new, row.newSamples]]))).toEqual(
          new Map([...expected].map(([name, cost]) => [name, [cost.self, cost.total, cost.samples]])),
        );
        diff.new.profile.functions.name.forEach((name, func) => {
          expect(diff.rows[diff.new.rowOfFunction[func]!]?.name).toBe(expected.has(name) ? name : undefined);
        });
      }),
    );
  });
});

describe("functions are paired", () => {
  const listPairs = (before: string, after: string) =>
    diffProfiles(createProfile(before), createProfile(after), { scale: 1 })
      .rows.map(({ name, self }) => `${name} ${self.old}>${self.new}`)
      .sort();

  test.each([
    ["directories and lines", "/a/app!f@/a/x.c:1 1", "/b/app!f@/b/x.c:9 2", ["f 1>2"]],
    ["a renamed binary and file", "/app-old!f@x.c 1", "/prog!f@y.c 2", ["f 1>2"]],
    ["functions of one name in two files", "f@/a/x.c 1\nf@/a/y.c 2", "f@/b/y.c 3\nf@/b/x.c 4", ["f 1>4", "f 2>3"]],
    ["versions of libraries", "/x.so.1!f 1\n/y.so.1!f 2", "/y.so.2!f 3\n/x.so.2!f 4", ["f 1>4", "f 2>3"]],
    ["the dumps of a JIT", "/jit-1.dump!f@a.js 1\n/jit-2.dump!f@a.js 2", "/jit-3.dump!f@a.js 4", ["f 3>4"]],
    ["moved closures", "(anonymous a.js:3:7)@a.js 1", "(anonymous a.js:5:7)@a.js 2", ["(anonymous a.js:5:7) 1>2"]],
    [
      "Java's lambdas",
      "A$$Lambda.0x01f.createRun() 1",
      "A$$Lambda.0x2a0.createRun() 2",
      ["A$$Lambda.0x2a0.createRun() 1>2"],
    ],
  ])("across %s", (_, before, after, expected) => {
    expect(listPairs(before, after)).toEqual(expected);
  });

  /** Callbacks of one script, as [line, cost]. */
  const createScript = (callbacks: number[][], getName = (line: number) => `(anonymous a.js:${line}:3)`) =>
    callbacks.map(([line, cost]) => `/jit-1.dump!${getName(line!)}@a.js ${cost}`).join("\n");

  test.each([
    ["anonymous functions", (line: number) => `(anonymous a.js:${line}:3)`],
    ["functions of one name", (line: number) => `render (a.js:${line}:3)`],
    ["C++ lambdas", (ordinal: number) => `f()::{lambda(int)#${ordinal}}::operator()(int)`],
    ["Java lambdas", (ordinal: number) => `A.lambda$main$${ordinal}(int)`],
    ["Go closures", (ordinal: number) => `main.run.func${ordinal}`],
  ])("in order, when adjacent %s are shifted", (_, getName) => {
    const [before, after] = [1, 2].map((first) =>
      createScript(
        [
          [first, 700],
          [first + 1, 100],
        ],
        getName,
      ),
    );
    expect(listPairs(before!, after!)).toEqual([`${getName(2)} 700>700`, `${getName(3)} 100>100`]);
  });

  test("whatever lines are inserted, and whichever light functions each run happens to sample", async () => {
    const anyCallback = fc.record({
      gap: fc.integer({ min: 1, max: 3 }),
      cost: fc.constantFrom(1, 1, 300, 1000, 4000),
      isSampled: fc.tuple(fc.boolean(), fc.boolean()),
    });
    const anyInsertion = fc.record({ index: fc.nat(7), lineCount: fc.integer({ min: 1, max: 4 }) });
    const anyScript = fc.array(anyCallback, { minLength: 1, maxLength: 8 });
    await fc.assert(
      fc.property(anyScript, fc.array(anyInsertion, { maxLength: 3 }), (callbacks, insertions) => {
        const [before, after] = [0, 1].map((side) => {
          let line = 0;
          const sampled = callbacks.flatMap(({ gap, cost, isSampled }, index) => {
            line += gap;
            for (const insertion of insertions) if (insertion.index === index) line += side * insertion.lineCount;
            return cost > 1 || isSampled[side] ? [[line, cost]] : [];
          });
          return createProfile(`main 1000\n${createScript(sampled)}`);
        });
        expect(listChanges(diffProfiles(before!, after!, { scale: 1, noise: 0.02 }))).toEqual([]);
      }),
      { numRuns: 500 },
    );
  });

  test("and a shifted function that got slower is still found", () => {
    const [before, after] = [
      createScript([
        [1, 700],
        [2, 100],
        [3, 700],
      ]),
      createScript([
        [2, 700],
        [3, 700],
        [4, 700],
      ]),
    ];
    expect(listPairs(before, after)).toContain("(anonymous a.js:3:3) 100>700");
  });

  test("when only one side needs a position in the name, and within their own files", () => {
    expect(listPairs("render@a.js 500", "render (a.js:4:1)@a.js 500")).toEqual(["render (a.js:4:1) 500>500"]);
    expect(listPairs("f@/a/x/m.c 1\nf@/a/y/m.c 2", "f@/b/y/m.c 3\nf@/b/x/m.c 4")).toEqual(["f 1>4", "f 2>3"]);
  });

  test("with imported functions, which have no binary or file", () => {
    const recorded = "/bin/app!f@x.c 100\n[kernel.kallsyms]!read 50";
    expect(listPairs("[unknown]!f 100\n[unknown]!read 50", recorded)).toEqual(["f 100>100", "read 50>50"]);
  });

  test("but not those whose names differ by a digit, nor the kernel's with a program's", () => {
    expect(listPairs("sha1 1", "sha2 2")).toEqual(["sha1 1>0", "sha2 0>2"]);
    expect(listPairs("memcpy 1", "[kernel.kallsyms]!memcpy 2")).toEqual(["memcpy 0>2", "memcpy 1>0"]);
  });

  /** Functions named as `app+0x10` have no name. */
  const createUnnamed = (text: string) => {
    const profile = createProfile(text);
    const linkageName = profile.functions.name.map((name) => (name.includes("+0x") ? "" : name));
    return { ...profile, functions: { ...profile.functions, linkageName } };
  };

  test.each(["/bin/app", "/bin/renamed"])("but not if only one side has names for %s", (path) => {
    const library = "/libc.so!memcpy 1000";
    const diff = diffProfiles(
      createUnnamed(`app+0x10 3000\n${library}`),
      createUnnamed(`${path}!f 2000\n${path}!g 1000\n${library}`),
    );
    expect(diff.rows.map(({ name, verdict }) => `${name} ${verdict}`)).toEqual([
      "(unnamed code) noise",
      "memcpy noise",
    ]);
    expect(diff.unnamedShare).toBeCloseTo(0.75);
  });

  test("and a row of several binaries' code names them all", () => {
    const diff = diffProfiles(createUnnamed("app+0x10 3000"), createUnnamed("/libc.so!start;/bin/renamed!f 3000"));
    expect(diff.rows).toMatchObject([{ name: "(unnamed code)", binary: "libc.so, renamed" }]);
  });

  test("and a binary's unnamed code is compared as a whole", () => {
    expect(diffProfiles(createUnnamed("app+0x10 1\napp+0x20 2"), createUnnamed("app+0x30 3")).rows).toMatchObject([
      { name: "(unnamed code)", binary: "app", oldSamples: 3, newSamples: 3 },
    ]);
  });
});

test("the event is one that both runs have", () => {
  const [before, after] = [createProfile("event=faults f\nevent=cycles:P f"), createProfile("event=cycles:ppp f")];
  expect(diffProfiles(before, after)).toMatchObject({ old: { event: 1 }, new: { event: 0 } });
  expect(() => diffProfiles(before, after, { event: "faults" })).toThrow("not every run has faults");
  expect(() => diffProfiles(before, createProfile("event=cycles:u f"))).toThrow(
    "(old: faults, cycles:P; new: cycles:u)",
  );
  expect(() => diffProfiles(before, createProfile(""))).toThrow("new: no samples");
});
