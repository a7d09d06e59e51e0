import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createTemporaryDirectory, isMissingPrerequisite, run } from "@perfloom/testing";
import { beforeAll, describe, expect, it } from "vitest";
import { Counters, countCommand, measure, type Reading } from "../src/index.ts";

const MEGABYTE = 2 ** 20;

function expectNear({ status, value }: Reading, min: number, tolerance: number): void {
  expect(status).toBe("exact");
  expect(value).toBeGreaterThanOrEqual(min);
  expect(value).toBeLessThanOrEqual(min + tolerance);
}

/** Takes a fault every 4 MB, which no page is as large as. */
function touch(faults: number): number {
  const memory = new Uint8Array(faults * 4 * MEGABYTE);
  for (let at = 0; at < memory.length; at += 4 * MEGABYTE) memory[at + 3 * MEGABYTE] = 1;
  return faults;
}

describe.skipIf(process.platform !== "linux" || isMissingPrerequisite("gcc"))("on this machine", () => {
  let faults: string;
  beforeAll(() => {
    faults = join(createTemporaryDirectory(), "faults");
    run("gcc", ["-O1", "-pthread", fileURLToPath(new URL("faults.c", import.meta.url)), "-o", faults]);
    measure(() => touch(10), "page-faults:u");
  });

  it("measures the calling thread, also when nested, and not its children", () => {
    const outer = measure(() => [touch(50), measure(() => touch(100), "page-faults:u")] as const, "page-faults:u");
    expect(outer.result[1].result).toBe(100);
    expectNear(outer.result[1].readings[0]!, 100, 45);
    expectNear(outer.readings[0]!, 150, 95);
    expect(measure(() => spawnSync(faults, ["9000", "m"]), "page-faults:u").readings[0]!.value).toBeLessThan(3000);
  });

  it("waits for a promise, and goes on working after a throw", async () => {
    expect(() => measure(() => JSON.parse("{"), "page-faults:u")).toThrow(SyntaxError);
    await expect(measure(() => Promise.reject(new Error("no")), "page-faults:u")).rejects.toThrow("no");
    // What the test runner has queued would run, and be counted, during the wait.
    await setTimeout(200);
    const { result, readings } = await measure(() => setTimeout(1, 100).then(touch), "page-faults:u");
    expect(result).toBe(100);
    expectNear(readings[0]!, 100, 200);
  });

  it("counts hardware events where there are any, and gives no number elsewhere", () => {
    const loop = () => Array.from({ length: 1e6 }, (_, index) => index).length;
    const [instructions] = measure(loop, "instructions:u").readings;
    const hasPmu = readdirSync("/sys/bus/event_source/devices").some((pmu) => /^(cpu$|armv)/.test(pmu));
    if (hasPmu) expect(instructions!.value).toBeGreaterThan(1e6);
    else expect(instructions!.status).toBe("not-supported");
  });

  it("counts a running process's threads, old and new, and its children", async () => {
    const child = spawn(faults, ["2000", "wmtg"]);
    await once(child.stdout, "data");
    const counters = new Counters("page-faults:u,task-clock", { pid: child.pid });
    counters.start();
    expect(counters.read()[1]).toSatisfy(({ status, value }) => status === "not-counted" || value < 5e6);
    child.stdin.end();
    await once(child, "exit");
    expectNear(counters.stop()[0]!, 8000, 300);
    counters.close();
    expect(() => counters.start()).toThrow("closed");
    expect(() => new Counters("page-faults:u", { pid: child.pid })).toThrow("it is not running");
  });

  it.each(["m", "t", "c", "g", "mtcg"])("counts a command's known faults in %s", async (locations) => {
    const median = async (pages: number) => {
      const { runs } = await countCommand(faults, [`${pages}`, locations], { events: "page-faults:u", repeat: 3 });
      return runs.map(({ readings }) => readings[0]!.value!).sort((a, b) => a - b)[1]!;
    };
    expect(Math.abs((await median(3001)) - (await median(1)) - 3000 * locations.length)).toBeLessThan(15);
  });

  it("keeps commands that run at the same time apart", async () => {
    const events = "page-faults:u";
    const slow = countCommand("sleep", ["0.5"], { events });
    await setTimeout(150);
    spawnSync(faults, ["5000", "m"]);
    expectNear((await countCommand(faults, ["4000", "m"], { events })).events[0]!, 4000, 150);
    expectNear((await slow).events[0]!, 10, 300);
    expect((await slow).seconds.mean).toBeGreaterThan(0.45);
  });

  it("closes all that it opens", async () => {
    const openFiles = () => readdirSync("/proc/self/fd").length;
    const before = openFiles();
    await countCommand("true", [], { repeat: 20 });
    await expect(countCommand(join(createTemporaryDirectory(), "nothing"))).rejects.toMatchObject({
      code: "command-not-found",
    });
    const text = join(createTemporaryDirectory(), "text");
    writeFileSync(text, "");
    await expect(countCommand(text)).rejects.toMatchObject({ code: "cannot-run" });
    await expect(countCommand(join(text, "below"))).rejects.toMatchObject({ code: "cannot-run" });
    expect(openFiles()).toBe(before);
    for (let count = 1; count < 60; count++) measure(() => {}, `task-clock${" ".repeat(count)}`);
    expect(openFiles()).toBeLessThanOrEqual(before + 16);
  });
});
