import { readFileSync } from "node:fs";
import { join } from "node:path";
import { summarize } from "@perfloom/profile";
import { createTemporaryDirectory, run } from "@perfloom/testing";
import { expect, test } from "vitest";
import { checkMutations, getStackWeights, importAs } from "./support.ts";

function createNode(id: number, functionName: string, lineNumber: number, rest: object = {}) {
  const url = lineNumber < 0 ? "" : "file:///my%20app/app.js";
  return { id, callFrame: { functionName, url, lineNumber, columnNumber: lineNumber < 0 ? -1 : 8 }, ...rest };
}

const NODES = [
  createNode(1, "(root)", -1, { children: [2, 5] }),
  createNode(2, "", 0, { children: [3, 4] }),
  createNode(3, "render", 4, { hitCount: 2, positionTicks: [{ line: 6, ticks: 2 }] }),
  createNode(4, "render", 9, { hitCount: 1 }),
  createNode(5, "(idle)", -1, { hitCount: 1 }),
];
/** The samples are at 100, 400, 200 and 800 µs of 2,000. */
const PROFILE = {
  nodes: NODES,
  startTime: 5000,
  endTime: 7000,
  samples: [3, 3, 4, 5],
  timeDeltas: [100, 300, -200, 600],
};
const FIRST_RENDER = "(anonymous app.js:1:9);render (app.js:5:9)";
const SECOND_RENDER = "(anonymous app.js:1:9);render (app.js:10:9)";

const importChanged = (changes: object) => importAs("cpuprofile", JSON.stringify({ ...PROFILE, ...changes }));

test("a sample lasts until the next in time, and idle time is no CPU time", () => {
  const profile = importChanged({});
  expect(profile.events.map(({ name }) => name)).toEqual(["cpu-clock", "idle"]);
  expect(getStackWeights(profile)).toEqual({ [FIRST_RENDER]: 500_000, [SECOND_RENDER]: 200_000 });
  expect(getStackWeights(profile, "idle")).toEqual({ "(idle)": 1_200_000 });
  expect([...profile.timeline!.time]).toEqual([0, 100_000, 300_000, 700_000]);
  expect(profile.recordings).toMatchObject([{ format: "cpuprofile", timeOrigin: 5_100_000n }]);
  expect(summarize(profile, { by: "line" }).events[0]!.rows[0]).toMatchObject({
    file: "/my app/app.js",
    line: 6,
    self: 500_000,
  });
});

test("reads hit counts where there are no samples, and parents in place of children", () => {
  const parents = [undefined, 1, 2, 2, 1];
  const nodes = NODES.map((node, index) => ({ ...node, children: undefined, parent: parents[index] })).reverse();
  const profile = importChanged({ nodes, samples: undefined, timeDeltas: undefined });
  expect(getStackWeights(profile)).toEqual({ [FIRST_RENDER]: 1_000_000, [SECOND_RENDER]: 500_000 });
});

test("reads a byte order mark and indented JSON", () => {
  const text = `\ufeff${JSON.stringify(PROFILE, undefined, "\t").replaceAll("\n", "\r\n")}`;
  expect(getStackWeights(importAs("cpuprofile", text))).toEqual(getStackWeights(importChanged({})));
});

test.each([
  [{ samples: [3, 3, 4, 9] }, /node 9, which does not exist/],
  [{ timeDeltas: [1] }, /4 samples but 1 timeDeltas/],
  [{ endTime: "7000" }, /endTime is not valid/],
  [{ nodes: [...NODES, NODES[0]] }, /same id/],
  [{ nodes: [...NODES, createNode(6, "f", 1, { children: [3] })] }, /node 3 has two parents/],
  [{ nodes: [...NODES, createNode(6, "f", 1, { children: [6] })] }, /cycle/],
  [{ extra: JSON.parse("[".repeat(40) + "]".repeat(40)) }, /more than 32 levels of JSON nesting/],
])("rejects case %#", (changes, message) => {
  expect(() => importChanged(changes)).toThrow(message);
});

test("mutations give a profile or a PerfloomError", () =>
  checkMutations("cpuprofile", Buffer.from(JSON.stringify(PROFILE))));

/** It measures its own phases, so that the expected costs hold on a loaded machine. */
const SCRIPT = `
function spin(milliseconds) {
  const start = performance.now();
  while (performance.now() - start < milliseconds);
  return performance.now() - start;
}
function heavy() { return spin(900); }
function light() { return spin(300); }
console.log(JSON.stringify({ heavy: heavy(), light: light() }));
`;

test("the costs in a profile from node --cpu-prof are the times that the program measured", () => {
  const cwd = createTemporaryDirectory({ "app.js": SCRIPT });
  const elapsed = JSON.parse(run(process.execPath, ["--cpu-prof", "--cpu-prof-name=out", "app.js"], { cwd }));
  const { rows } = summarize(importAs("cpuprofile", readFileSync(join(cwd, "out")))).events[0]!;
  for (const name of ["heavy", "light"]) {
    const row = rows.find((one) => one.name === name)!;
    expect(row.file).toBe(join(cwd, "app.js"));
    // The garbage collector's samples have no callers.
    expect(row.total / 1e6 / elapsed[name]).toBeGreaterThan(0.75);
    expect(row.total / 1e6 / elapsed[name]).toBeLessThan(1.25);
  }
});
