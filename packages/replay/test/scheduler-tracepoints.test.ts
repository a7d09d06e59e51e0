import { encodePerfData, type RecordInit, readPerfData } from "@perfloom/perf-format";
import { EventType } from "@perfloom/records";
import { expect, test } from "vitest";
import { replay } from "../src/index.ts";
import { lines, map, noBinaries } from "./support.ts";

const FIELDS = { sched_switch: ["prev_state", "next_pid"], sched_waking: ["pid"] };
const HARDIRQ = 0x08;
const PREEMPTED = 0x100;
const SLEEPING = 1;

/** `values` are `common_flags`, `common_pid`, and then those of `FIELDS`. */
function createSample(name: keyof typeof FIELDS, tid: number, time: number, ...values: number[]): RecordInit {
  const raw = new Uint8Array(Int32Array.of(...values, 0, 0).buffer).subarray(0, 20);
  return { kind: "sample", event: name, pid: tid && 1, tid, time: BigInt(time), ip: BigInt(time), raw };
}

async function listCosts(event: string, cmdline: string[], records: RecordInit[]) {
  const events = Object.keys(FIELDS).map((name, index) => ({
    name,
    attr: { type: EventType.TRACEPOINT, config: BigInt(index) },
  }));
  const names = ["reader", "writer"].map((comm, index): RecordInit => ({ kind: "comm", pid: 1, tid: index + 1, comm }));
  const header = { events, features: { cmdline } };
  const recording = await readPerfData(encodePerfData([map(1, "/app", 0, 0x1000), ...names, ...records], { header }));
  for (const [id, [name, own]] of Object.entries(FIELDS).entries()) {
    const fields = ["common_flags", "common_pid", ...own].map((field, index) => {
      return { name: field, type: "int", offset: 4 * index, size: index === 0 ? 1 : 4, signed: true };
    });
    recording.header.events[id]!.tracepoint = { system: "sched", name, id, littleEndian: true, fields };
  }
  return lines(await replay(recording, { binaries: noBinaries, event })).map((line) => line.replaceAll("+0", ""));
}

/** The root namespace's tids are `tidOffset` above the recording's. */
const createSchedule = (tidOffset: number) => [
  createSample("sched_switch", 2, 0x10, 0, tidOffset + 2, PREEMPTED, 0),
  createSample("sched_switch", 1, 0x20, 0, tidOffset + 1, SLEEPING, tidOffset + 2),
  createSample("sched_waking", 2, 0x50, 0, tidOffset + 2, tidOffset + 1),
  createSample("sched_switch", 2, 0x55, 0, tidOffset + 2, SLEEPING, tidOffset + 1),
  createSample("sched_waking", 1, 0x60, HARDIRQ, tidOffset + 1, tidOffset + 2),
];

test.each([0, 700])("a whole machine's sched_switch samples give waits and wakers (tid offset %i)", async (offset) => {
  const cmdline = ["perf", "record", "-a"];
  expect(await listCosts("off-cpu", cmdline, createSchedule(offset))).toEqual([
    "writer;/app+10;[preempted] 16",
    "reader;/app+20;[blocked] 48",
    "reader;/app+20;[runnable] 5",
    "writer;/app+55;[blocked] 11",
  ]);
  expect(await listCosts("off-wake", cmdline, createSchedule(offset))).toEqual([
    "reader;/app+20;[woken by writer];/app+50 48",
    "writer;/app+55;[woken by an interrupt] 11",
  ]);
});

test("one program's sched_switch samples lack the ends of its waits, and give no wall time", async () => {
  await expect(listCosts("wall", ["perf", "record", "./app"], createSchedule(0))).rejects.toThrow('no event "wall"');
});
