// What a kernel with hardware counters returns, mocked at the system calls.
import { constants } from "node:os";
import { decodeAttr } from "@perfloom/perf-format";
import type { PerfEventAttr } from "@perfloom/records";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { Counters, type CountersOptions, type Reading, summarize } from "../src/index.ts";
import type { SystemCalls } from "../src/system-calls.ts";

const { EACCES, EBUSY, ECHILD, EINVAL, EMFILE, ENOENT, ENOSYS, EOPNOTSUPP, EPERM, ESRCH, E2BIG } = constants.errno;
const MS = 1_000_000;

interface Opened {
  attr: PerfEventAttr;
  leader: number;
  isClosed?: boolean;
  /** Enabled and running times and the values, or what `read` returns instead. */
  state: (number | bigint)[] | number;
}

let opened: Opened[];
let getOpenError: (attr: PerfEventAttr, leader: number) => number | false;
let failedReads: number;

vi.mock("../src/system-calls.ts", () => ({
  getSystemCalls: (): SystemCalls => ({
    open(bytes, _thread, leader) {
      const attr = decodeAttr(bytes);
      const errno = leader >= 0 && attr.pinned ? EINVAL : getOpenError(attr, leader);
      return errno ? -errno : opened.push({ attr, leader, state: [0, 0] }) - 1;
    },
    setEnabled(descriptor, enabled) {
      if (enabled && opened[descriptor]!.state === 0) opened[descriptor]!.state = [0, 0];
      return 0;
    },
    read(descriptor, into) {
      const { state } = opened[descriptor]!;
      if (failedReads-- > 0) return -ECHILD;
      if (typeof state === "number") return state;
      const count = 1 + opened.filter(({ leader }) => leader === descriptor).length;
      new BigUint64Array(into.buffer).fill(0n).set([count, ...state].map(BigInt));
      return 8 * (3 + count);
    },
    close(descriptor) {
      opened[descriptor]!.isClosed = true;
    },
  }),
}));

beforeEach(() => {
  opened = [];
  getOpenError = () => false;
  failedReads = 0;
});

/** Measures while the leaders go to these states. */
function advance(counters: Counters, ...states: Opened["state"][]): Reading[] {
  const leaders = opened.filter(({ leader, isClosed }) => leader < 0 && !isClosed);
  return counters.measure(() => {
    for (const [index, state] of states.entries()) leaders[index]!.state = state;
  }).readings;
}

const count = (events: string, states: Opened["state"][], options?: CountersOptions) =>
  advance(new Counters(events, options), ...states);

describe("readings", () => {
  it("scales by the interval's own times", () => {
    const counters = new Counters("cycles");
    expect(advance(counters, [100, 100, 2 ** 40])).toMatchObject([{ status: "exact", value: 2 ** 40 }]);
    expect(advance(counters, [500, 200, 2 ** 40 + 7])).toMatchObject([
      { status: "scaled", value: 28, counted: 7, runningShare: 0.25 },
    ]);
  });

  it("scales counts whose product with the time passes 64 bits", () => {
    expect(count("cycles", [[9e12, 3e12, 7e14]])).toMatchObject([{ value: 21e14 }]);
  });

  it("gives no value for a group that never runs", () => {
    const readings = count("{cycles,instructions},branches", [
      [100, 0, 0, 0],
      [100, 100, 0],
    ]);
    expect(readings.map(({ status, value }) => [status, value])).toEqual([
      ["not-counted", undefined],
      ["not-counted", undefined],
      ["exact", 0],
    ]);
    expect(readings[0]).toMatchObject({ reason: expect.stringContaining("nmi_watchdog") });
  });

  it("calls a pinned group that reads as nothing unscheduled, and tries it again", () => {
    const counters = new Counters("{cycles,instructions:D}");
    expect(opened.map(({ attr }) => attr.pinned)).toEqual([true, false]);
    expect(advance(counters, 0).map(({ status }) => status)).toEqual(["unscheduled", "unscheduled"]);
    expect(advance(counters, [10, 10, 3, 4]).map(({ value }) => value)).toEqual([3, 4]);
  });

  it("notices that a child's copy of a pinned counter could not be scheduled", () => {
    const states = [
      [40 * MS, 40 * MS, 5],
      [99.9 * MS, 99.9 * MS, 6],
      [100 * MS, 100 * MS],
    ];
    expect(count("cycles:D,branches:D", states, { inherit: true })).toMatchObject([
      { status: "unscheduled" },
      { status: "exact", value: 6 },
    ]);
  });

  it("reads again while a new thread has part of a group", () => {
    failedReads = 3;
    expect(count("cycles", [[1, 1, 9]])).toMatchObject([{ value: 9 }]);
  });

  it("keeps a group together when its leader is not supported or a member does not fit", () => {
    getOpenError = ({ config }, leader) => (config === 0n ? ENOENT : config === 4n && leader >= 0 && EINVAL);
    expect(count("{cycles,instructions,branches,branch-misses}", [[1, 1, 11, 12]])).toMatchObject([
      { status: "not-supported" },
      { value: 11 },
      { status: "not-counted", reason: expect.stringContaining("split the group") },
      { value: 12 },
    ]);
  });

  it("leaves the kernel out if it must, and says so", () => {
    getOpenError = ({ excludeKernel }) => !excludeKernel && EACCES;
    expect(count("task-clock,faults,cs,faults:u", [[1, 1, 5, 6, 0, 6]])).toMatchObject([
      { value: 5, kernelExcluded: false },
      { value: 6, kernelExcluded: true },
      { status: "not-counted", reason: expect.stringContaining("perf_event_paranoid=1") },
      { value: 6, kernelExcluded: false },
    ]);
    expect(() => new Counters("faults:k")).toThrow(expect.objectContaining({ code: "EACCES" }));
  });
});

describe("open errors", () => {
  it.each([ENOENT, EOPNOTSUPP, EINVAL])("error %i means not supported", (errno) => {
    getOpenError = () => errno;
    expect(count("LLC-loads", [])).toMatchObject([{ status: "not-supported" }]);
  });

  it.each([
    [EPERM, "--cap-add PERFMON"],
    [EMFILE, "ulimit -n"],
    [EBUSY, "stop that profiler"],
    [ENOSYS, "CONFIG_PERF_EVENTS"],
    [ESRCH, "check the process id"],
    [E2BIG, "too old"],
  ])("error %i names its fix, and leaves nothing open", (errno, fix) => {
    getOpenError = ({ config }) => config === 4n && errno;
    expect(() => new Counters("cycles,{instructions,branches}")).toThrow(fix);
    expect(opened.map(({ isClosed }) => isClosed)).toEqual([true, true]);
  });
});

describe("summarize", () => {
  it("gives the usual ratios, between counts of the same levels", () => {
    const events = "{task-clock,cycles,instructions,branches,branch-misses,LLC-loads,LLC-load-misses,instructions:u}";
    const readings = count(events, [[1, 1, 2e9, 6e9, 9e9, 1000, 50, 400, 100, 8e9]]);
    expect(summarize([readings], 4).map((summary) => "ratio" in summary && Object.values(summary.ratio!))).toEqual([
      [0.5, "CPUs used"],
      [3, "GHz"],
      [1.5, "per cycle"],
      [500, "per second"],
      [5, "% of branches"],
      [200, "per second"],
      [25, "% missed"],
      [4e9, "per second"],
    ]);
  });

  it("gives the spread, and the worst status of the runs", () => {
    const counters = new Counters("cycles,branches");
    const runs = [
      advance(counters, [10, 10, 2], [10, 10, 1]),
      advance(counters, [20, 15, 4], [20, 10, 1]),
      advance(counters, [30, 25, 13], [30, 20, 2]),
    ];
    const deviation = Math.sqrt(13);
    expect(summarize(runs)).toMatchObject([
      {
        status: "scaled",
        value: 5,
        runningShare: 0.5,
        spread: { min: 2, max: 9, deviation, error: deviation / Math.sqrt(3) },
      },
      { status: "not-counted" },
    ]);
  });
});
