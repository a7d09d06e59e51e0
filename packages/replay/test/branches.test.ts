import { readFileSync } from "node:fs";
import { openPerfData } from "@perfloom/perf-format/node";
import { BranchSample, SampleField } from "@perfloom/records";
import { createTemporaryDirectory, getSharedPath, isMissingPrerequisite, run } from "@perfloom/testing";
import { describe, expect, test } from "vitest";
import { replay } from "../src/index.ts";
import { lines, map, noBinaries, replayed, sample } from "./support.ts";

const sum = (numbers: Iterable<number>) => [...numbers].reduce((a, b) => a + b, 0);

/** Replays one sample whose branches are given oldest first. */
function withBranches(branchSampleType: number, pairs: [from: number, to: number][]) {
  const { IP, TID, TIME, PERIOD, BRANCH_STACK } = SampleField;
  const attr = { sampleType: IP | TID | TIME | PERIOD | BRANCH_STACK, branchSampleType };
  const branches = pairs.map(([from, to]) => ({ from: BigInt(from), to: BigInt(to) })).reverse();
  const maps = [map(1, "/a", 0x1000, 0x800000), map(1, "/b", 0x900000, 0x1000)];
  return replayed([...maps, sample(1, 0x1000, { branches })], { events: [{ attr }] });
}

test("ranges that cannot have run are dropped, each for its reason", async () => {
  const { branches, ranges, locations, diagnostics } = await withBranches(BranchSample.ANY, [
    [0x1000, 0x1010],
    [0x1020, 0x1040],
    [0x1030, 0x1050],
    [0x900000, 0x1000],
    [0x700000, 0x10],
    [0x20, 0],
  ]);
  expect(branches.length).toBe(5);
  expect([ranges.length, locations.offset[ranges.first[0]!], locations.offset[ranges.last[0]!]]).toEqual([
    1, 0x10, 0x20,
  ]);
  expect(diagnostics.droppedBranches).toEqual({
    "range-reversed": 1,
    "range-across-binaries": 1,
    "range-too-long": 1,
    "range-unmapped": 1,
    "zero-address": 1,
  });
});

test("a filter on the kind of branch gives branches and no ranges", async () => {
  const { branches, ranges } = await withBranches(BranchSample.ANY_CALL, [
    [0x1000, 0x1010],
    [0x1020, 0x1040],
  ]);
  expect([branches.length, ranges.length]).toEqual([2, 0]);
});

const isSkipped = isMissingPrerequisite("perf", getSharedPath("corpus"));
type Entry = { file: string; traits: string[]; perfReads: boolean; branchEntries: number; newerPerf?: Entry };
const corpus: Entry[] = isSkipped ? [] : JSON.parse(readFileSync(getSharedPath("corpus/expected.json"), "utf8"));
const hasTrait = (trait: string) => (entry: Entry) => entry.traits.includes(trait);

describe.skipIf(isSkipped)("public recordings", () => {
  const replayFile = async (file: string, pid?: number) =>
    replay(await openPerfData(getSharedPath("corpus", file)), { binaries: noBinaries, pid });
  const script = (file: string, fields: string) =>
    run("perf", [
      "script",
      "-f",
      "-i",
      getSharedPath("corpus", file),
      "-F",
      fields,
      "--no-itrace",
      "--symfs",
      createTemporaryDirectory(),
    ]);
  const histories = corpus.filter(hasTrait("branch-stack")).filter((entry) => !hasTrait("lbr-callstack")(entry));

  test.each(histories)("$file has perf's edges, counts and flags", async (entry) => {
    const { branches, diagnostics } = await replayFile(entry.file);
    const { "zero-address": empty = 0, "wrong-path": wrongPath = 0 } = diagnostics.droppedBranches;
    expect(sum(branches.count) + empty + wrongPath).toBe((entry.newerPerf ?? entry).branchEntries);
    if (!entry.perfReads) return;

    // Process by process, as we join their addresses by file offset.
    const edgesByPid = new Map<number, Map<string, number[]>>();
    for (const line of script(entry.file, "pid,brstack").trim().split("\n")) {
      const pid = Number.parseInt(line, 10);
      const edges = edgesByPid.get(pid) ?? new Map<string, number[]>();
      edgesByPid.set(pid, edges);
      for (const [, edge = "", flag] of line.matchAll(/(0x\w+\/0x\w+)\/([MP-])/g)) {
        const [count = 0, mispredicted = 0, predicted = 0] = edges.get(edge) ?? [];
        const flags = [mispredicted + Number(flag === "M"), predicted + Number(flag === "P")];
        if (!/\b0x0\b/.test(edge)) edges.set(edge, [count + 1, ...flags]);
      }
    }
    for (const [pid, edges] of edgesByPid) {
      const { count, mispredicted, predicted } = (await replayFile(entry.file, pid)).branches;
      const ours = Array.from(count, (times, row) => [times, mispredicted[row], predicted[row]]);
      expect(ours.sort(), `pid ${pid}`).toEqual([...edges.values()].sort());
    }
  });

  test.each(corpus.filter(hasTrait("lbr-callstack")))("$file has perf's callers", async ({ file }) => {
    const blocks = script(file, "ip,dso")
      .split(/\n\n+/)
      .filter((block) => block.trim());
    const userFrames = (block: string) =>
      Array.from(block.matchAll(/^\s*(\w+) \((\/.*)\)$/gm), ([, at, path]) => `${path}+${at}`);
    const theirs = blocks.map((block) => userFrames(block).slice(1).reverse().join(";"));
    const ours = lines(await replayFile(file)).map((line) =>
      line
        .split(";")
        .filter((frame) => frame.startsWith("/"))
        .slice(0, -1)
        .join(";"),
    );
    expect(theirs.filter(Boolean).length).toBeGreaterThan(10);
    expect(new Set(ours)).toEqual(new Set(theirs));
  });
});
