import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { encodePprof } from "@perfloom/pprof-writer";
import { findings, summarize } from "@perfloom/profile";
import {
  anyStacks,
  computeReferenceCosts,
  createProfile,
  createTemporaryDirectory,
  isMissingPrerequisite,
  listStacks,
  run,
} from "@perfloom/testing";
import * as fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { checkMutations, getStackWeights, importAs } from "./support.ts";

describe("perfloom's own files", () => {
  test("keep their events, threads, costs and counts", async () => {
    await fc.assert(
      fc.property(anyStacks, (stacks) => {
        const original = createProfile(stacks);
        const imported = importAs("pprof", encodePprof(original));
        expect(imported.events).toEqual(original.events);
        expect(new Set(imported.threads)).toEqual(new Set(original.threads));
        for (const { name: event, rows } of summarize(imported).events) {
          const costs = rows.map(({ name, self, total, samples }) => [name, { self, total, samples }] as const);
          expect(new Map(costs)).toEqual(computeReferenceCosts(stacks, event));
        }
      }),
    );
  });

  test("keep their binaries, lines and inlined frames", () => {
    const original = createProfile(
      "event=cpu-clock:u [cut: depth limit]![cut: depth limit];main@a.c:3;+f@b.h:4;[kernel.kallsyms]!read 7",
    );
    const imported = importAs("pprof", encodePprof(original));
    expect(listStacks(imported)).toEqual(listStacks(original));
    expect(new Set(imported.binaries)).toEqual(new Set(original.binaries));
  });
});

type Field = [number, bigint | number | string | Field[]];

function encodeVarint(value: bigint): number[] {
  return value < 0x80n ? [Number(value)] : [Number(value & 0x7fn) | 0x80, ...encodeVarint(value >> 7n)];
}

function encodeMessage(fields: Field[]): number[] {
  return fields.flatMap(([field, value]) => {
    if (typeof value === "number" || typeof value === "bigint")
      return [field * 8, ...encodeVarint(BigInt.asUintN(64, BigInt(value)))];
    const bytes = typeof value === "string" ? [...Buffer.from(value)] : encodeMessage(value);
    return [field * 8 + 2, ...encodeVarint(BigInt(bytes.length)), ...bytes];
  });
}

/** Numbers the values from 1, as the fields of a message. */
const createFields = (...values: Field[1][]) => values.map((value, index): Field => [index + 1, value]);

/** Two sample types, with ids that differ only below a double's precision, and a location with no function. */
function createPprof(types: string[], values: number[], extra: Field[] = []): Uint8Array {
  const id = 2n ** 63n;
  return new Uint8Array(
    encodeMessage([
      ...["", "main", "/bin/app", ...types].map((text): Field => [6, text]),
      [1, createFields(3, 4)],
      [1, createFields(5, 6)],
      [2, [[1, id + 1n], [1, id], ...values.map((value): Field => [2, value])]],
      [3, createFields(1, 0x7f00_0000_1000, 0x7f00_0000_2000, 0x1000, 2)],
      [4, createFields(id, 1, 0x7f00_0000_1010, createFields(1, 12))],
      [4, createFields(id + 1n, 1, 0x7f00_0000_1234)],
      [5, createFields(1, 1)],
      ...extra,
    ]),
  );
}

describe("files of other writers", () => {
  const HEAP_TYPES = ["alloc_space", "bytes", "inuse_space", "bytes"];

  test("times are converted to nanoseconds, and code with no function gets its file offset", () => {
    const profile = importAs(
      "pprof",
      createPprof(
        ["sample", "count", "cpu", "microseconds"],
        [3, 30],
        [
          [9, 2e15],
          [10, 5e9],
        ],
      ),
    );
    expect(profile.events).toEqual([{ name: "cpu-clock", unit: "nanoseconds" }]);
    expect(listStacks(profile)).toMatchObject([
      { frames: [{ name: "main", line: 12 }, { name: "app+0x1234" }], count: 3, weight: 30_000 },
    ]);
    expect(profile.recordings).toMatchObject([{ format: "pprof", startTime: 2e9, duration: 5e9 }]);
  });

  test("an event with negative values is left out and reported", () => {
    const profile = importAs("pprof", createPprof(HEAP_TYPES, [64, -32]));
    expect(getStackWeights(profile, "alloc_space")).toEqual({ "main;app+0x1234": 64 });
    expect(findings(profile)).toMatchObject([
      { errorCode: "negative-values", summary: expect.stringContaining("inuse_space") },
    ]);
    expect(() => importAs("pprof", createPprof(HEAP_TYPES, [-1, -1]))).toThrow(/pass those two to perfloom diff$/);
  });

  test.each<[Uint8Array, RegExp]>([
    [createPprof(HEAP_TYPES, [1]), /1 values, but there are 2 sample types/],
    [
      createPprof(
        HEAP_TYPES,
        [1, 1],
        [
          [
            2,
            [
              [1, 9],
              [2, 1],
              [2, 1],
            ],
          ],
        ],
      ),
      /location 9, which does not exist/,
    ],
    [createPprof(HEAP_TYPES, [1, 1], [[5, createFields(1, 1)]]), /functions have the same id/],
    [createPprof(HEAP_TYPES, [1, 1], [[14, 99]]), /string 99/],
    [createPprof(HEAP_TYPES, [1, 1]).subarray(0, -1), /truncated or corrupt/],
    [createPprof(HEAP_TYPES, [1, 1], [[2, [[1, "\x01".repeat(70_000)]]]]), /more than 65,536 frames in one stack/],
  ])("rejects case %#", (bytes, message) => {
    expect(() => importAs("pprof", bytes)).toThrow(message);
  });
});

test("mutations give a profile or a PerfloomError", async () => {
  await checkMutations(
    "pprof",
    encodePprof(createProfile("main@a.c:3;+f@b.h:4;g 7\nevent=cycles thread=io main@a.c:5 2")),
  );
  await checkMutations("pprof", createPprof(["samples", "count", "cpu", "ms"], [1, 2]));
});

const GO = process.env.NEWEST_GO ?? "go";
const GO_PROGRAM = `package main

import ("os"; "runtime"; "runtime/pprof"; "sync"; "time")

var kept [][]byte
var mutex sync.Mutex

func inlined(n int) []byte { return make([]byte, n) }
func generic[T any](value T) *T { kept = append(kept[len(kept)/9999*5000:], inlined(100)); return &value }
func recurse(depth int) {
	if depth == 0 { generic(depth); generic("text"); return }
	recurse(depth - 1)
}

func main() {
	runtime.MemProfileRate = 4096
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)
	cpu, _ := os.Create("cpu")
	pprof.StartCPUProfile(cpu)
	var group sync.WaitGroup
	for worker := 0; worker < 2; worker++ {
		group.Add(1)
		go func() {
			defer group.Done()
			for round := 0; round < 10; round++ {
				mutex.Lock()
				time.Sleep(time.Millisecond)
				for i := 0; i < 40000; i++ { recurse(5) }
				mutex.Unlock()
			}
		}()
	}
	group.Wait()
	pprof.StopCPUProfile()
	runtime.GC()
	for _, name := range []string{"heap", "allocs", "block", "mutex", "goroutine"} {
		file, _ := os.Create(name)
		pprof.Lookup(name).WriteTo(file, 0)
	}
}`;

describe.skipIf(isMissingPrerequisite(GO))("Go's own profiles", () => {
  let cwd: string;
  beforeAll(() => {
    cwd = createTemporaryDirectory({ "main.go": GO_PROGRAM });
    run(GO, ["run", "main.go"], { cwd });
  }, 600_000);

  function runPprofTop(file: string, unit: string, flags: string[]) {
    const unitFlag = `-unit=${{ nanoseconds: "ns", bytes: "B" }[unit] ?? "minimum"}`;
    const output = run(GO, ["tool", "pprof", "-top", "-nodefraction=0", "-symbolize=none", unitFlag, ...flags, file], {
      cwd,
    });
    const rows = output.matchAll(/^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.+?)(?: \((?:partial-)?inline\))?$/gm);
    const costs = new Map(Array.from(rows, ([, flat, cumulative, name]) => [name, [Number(flat), Number(cumulative)]]));
    return { type: /^Type: (.*)/m.exec(output)![1], costs };
  }

  test.each([
    ["cpu", 1],
    ["heap", 4],
    ["allocs", 4],
    ["block", 2],
    ["mutex", 2],
    ["goroutine", 1],
  ])(
    "%s equals go tool pprof -top, for the default sample type and all others",
    { timeout: 600_000 },
    (file, eventCount) => {
      const profile = importAs("pprof", gunzipSync(readFileSync(join(cwd, file))));
      const { events } = summarize(profile);
      expect(events).toHaveLength(eventCount);
      events.forEach(({ name, unit, rows }, index) => {
        const { type, costs } = runPprofTop(file, unit, index === 0 ? [] : [`-sample_index=${name}`]);
        expect(name).toBe(type === "cpu" ? "cpu-clock" : type);
        expect(costs.size).toBeGreaterThan(1);
        expect(new Map(rows.map((row) => [row.name, [row.self, row.total]]))).toEqual(costs);
      });
      expect(findings(profile).filter(({ code }) => file !== "cpu" || code !== "few-samples")).toEqual([]);
    },
  );
});
