import { ProfileBuilder } from "@perfloom/profile";
import { NONE } from "@perfloom/records";
import {
  anyStacks,
  computeReferenceCosts,
  createProfile,
  createTemporaryDirectory,
  isMissingPrerequisite,
  readCallgrind,
  run,
} from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { toCallgrind, toCallgrindChunks } from "../src/index.ts";

const read = (stacks: Parameters<typeof createProfile>[0]) => readCallgrind(toCallgrind(createProfile(stacks)));
const named = (file: ReturnType<typeof read>, name: string) => file.functions.find((func) => func.name === name)!;

test("every function's own and inclusive cost is that of its samples, in every event", async () => {
  await fc.assert(
    fc.property(anyStacks, (stacks) => {
      const file = read(stacks);
      for (const [column, event] of [...new Set(stacks.map((stack) => stack.event))].entries()) {
        for (const [name, { self, total }] of computeReferenceCosts(stacks, event)) {
          expect([named(file, name).self[column], named(file, name).inclusive[column]]).toEqual([self, total]);
        }
        const sum = stacks.filter((stack) => stack.event === event).reduce((all, stack) => all + stack.weight, 0);
        expect(file.summary[column]).toBe(sum);
        expect(named(file, "app (pid 100)").inclusive[column]).toBe(sum);
      }
    }),
  );
});

test("calls stand on their own lines, inlined and recursive ones too", () => {
  const file = read(`
    main@m.c:5;+helper@h.h:20;leaf@l.c:31 10
    main@m.c:6;leaf@l.c:32;leaf@l.c:32;leaf@l.c:33 3`);
  const calls = (name: string) => named(file, name).calls.map((c) => `${c.file}:${c.line} ${c.callee.name} ${c.cost}`);
  expect(calls("main")).toEqual(["m.c:5 helper 10", "m.c:6 leaf 3"]);
  expect(calls("helper")).toEqual(["h.h:20 leaf 10"]);
  expect(calls("leaf")).toEqual(["l.c:32 leaf'2 3"]);
  expect(Object.fromEntries(named(file, "leaf").lines)).toEqual({ "l.c:31": [10], "l.c:33": [3] });
});

test("event names become distinct identifiers, and keep their real names", () => {
  const text = toCallgrind(createProfile("event=cpu-clock:u a\nevent=cpu/clock/u a\nevent=9p:req a"));
  expect(readCallgrind(text).events).toEqual(["CpuClockU", "CpuClockU2", "Event9pReq"]);
  expect(text).toContain("event: CpuClockU2 : cpu/clock/u\n");
});

test("a name cannot start a line of its own", () => {
  const file = read([{ frames: [{ name: "a\nfn=(9) b", file: "x\n0x0 1 99" }], weight: 5 }]);
  expect(file.functions.map(({ name, self }) => [name, self])).toEqual([
    ["app (pid 100)", [0]],
    ["a\\x0afn=(9) b", [5]],
  ]);
});

test("a large file comes in chunks of whole lines, without trailing zero costs", () => {
  const profile = createProfile(
    Array.from({ length: 4000 }, (_, index) => `event=e${index % 500} main;f${index} 3`).join("\n"),
  );
  const chunks = Array.from(toCallgrindChunks(profile), (chunk) => Buffer.from(chunk).toString());
  expect(chunks.filter((chunk) => chunk.length > 2 ** 21 || !chunk.endsWith("\n"))).toEqual([]);
  const costLines = chunks
    .join("")
    .split("\n")
    .filter((line) => line.startsWith("0x"));
  // A self cost and a call for each function, and the root's call to main.
  expect(costLines).toHaveLength(8001);
  expect(costLines.filter((line) => line.endsWith(" 0"))).toEqual([]);
});

test("negative weights are rejected, as costs are unsigned", () => {
  const profile = createProfile("main 1");
  const samples = { ...profile.samples, period: Float64Array.of(-5) };
  expect(() => toCallgrind({ ...profile, samples })).toThrow("cannot hold the negative weights of cpu-clock");
});

test("a profile of addresses is rejected", () => {
  const builder = new ProfileBuilder();
  builder.stack(NONE, builder.location(0, 16));
  expect(() => toCallgrind(builder.finish())).toThrow(/symbolize/);
});

describe.skipIf(isMissingPrerequisite("callgrind_annotate"))("callgrind_annotate", () => {
  test("counts each sample once under mutual recursion, truncated stacks and copies in two binaries", () => {
    const profile = createProfile(`
      main;ping;pong;ping;pong 100
      main;pong;ping 20
      pong;ping;ping 3
      main;copy;/lib/libx.so!copy 4000`);
    const cwd = createTemporaryDirectory({ out: toCallgrind(profile) });
    const report = run("callgrind_annotate", ["--inclusive=yes", "--threshold=100", "out"], { cwd });
    expect(report).toMatch(/^4,123 .* PROGRAM TOTALS/m);
    expect(report).toMatch(/^ *123 .*:ping \[/m);
    expect(report).toMatch(/^ *123 .*:pong \[/m);
    expect(report.match(/^4,000 .*:copy /gm)).toHaveLength(2);
  });
});
