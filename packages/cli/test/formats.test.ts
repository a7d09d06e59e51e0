import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toCallgrind } from "@perfloom/callgrind-writer";
import { toFoldedText, toHtml } from "@perfloom/flamegraph-writer";
import { toPprof } from "@perfloom/pprof-writer";
import type { EventSummary } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import {
  anyStacks,
  computeReferenceCosts,
  createProfile,
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  perfloom,
  readCallgrind,
  run,
  shell,
} from "@perfloom/testing";
import { readPage } from "@perfloom/testing/read-page";
import { readPprof } from "@perfloom/testing/read-pprof";
import * as fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";

type Costs = Record<string, { self: number; total: number }>;

/** Callgrind's root of a process, and its stand-in for a recursive call. */
const CALLGRIND_EXTRA = / \(pid \d+\)$|'\d+$/;

function getStackCosts(stacks: { names: string[]; weight: number }[]): Costs {
  const costs: Costs = {};
  for (const { names, weight } of stacks.filter((stack) => stack.weight > 0)) {
    for (const name of new Set(names)) {
      costs[name] ??= { self: 0, total: 0 };
      costs[name].total += weight;
    }
    costs[names.at(-1)!]!.self += weight;
  }
  return costs;
}

function getRowCosts(rows: { name: string; self: number; total: number }[]): Costs {
  return Object.fromEntries(
    rows.filter(({ total }) => total > 0).map(({ name, self, total }) => [name, { self, total }]),
  );
}

function readFolded(text: string) {
  return text
    .trimEnd()
    .split("\n")
    .map((line) => {
      const [comm, ...names] = line.slice(0, line.lastIndexOf(" ")).split(";");
      return { comm, names, weight: Number(line.slice(line.lastIndexOf(" "))) };
    });
}

/** Each format's file, read back as its readers do, to each function's cost in one event. */
const READ = {
  callgrind(text: string, event: number): Costs {
    const functions = readCallgrind(text).functions.filter(({ name }) => !CALLGRIND_EXTRA.test(name));
    return getRowCosts(
      functions.map(({ name, self, inclusive }) => ({ name, self: self[event]!, total: inclusive[event]! })),
    );
  },
  pprof(file: Uint8Array, event: number): Costs {
    const { samples } = readPprof(file);
    const column = 2 * event + 1;
    return getStackCosts(
      samples.map(({ frames, values }) => ({ names: frames.map(({ name }) => name), weight: values[column]! })),
    );
  },
  folded: (text: string): Costs => getStackCosts(readFolded(text)),
  async html(html: string): Promise<Costs> {
    const { profile, selection } = await readPage(html);
    const { self, total } = selection.functionCosts;
    return getRowCosts(profile.functions.name.map((name, func) => ({ name, self: self[func]!, total: total[func]! })));
  },
};

async function getCostsByFormat(profile: Profile, event: number): Promise<Record<keyof typeof READ, Costs>> {
  return {
    callgrind: READ.callgrind(toCallgrind(profile), event),
    pprof: READ.pprof(await toPprof(profile), event),
    folded: READ.folded(toFoldedText(profile, { event })),
    html: await READ.html(await toHtml(profile, { event })),
  };
}

it("callgrind, pprof, folded and HTML agree on every function's self and total cost", async () => {
  await fc.assert(
    fc.property(anyStacks, async (stacks) => {
      const profile = createProfile(stacks);
      for (const [event, { name }] of profile.events.entries()) {
        const expected = getRowCosts(
          [...computeReferenceCosts(stacks, name)].map(([name, cost]) => ({ name, ...cost })),
        );
        expect(await getCostsByFormat(profile, event)).toEqual({
          callgrind: expected,
          pprof: expected,
          folded: expected,
          html: expected,
        });
      }
    }),
  );
});

/** Builds and records `source`, and gives ways to run the command line and pprof beside the recording. */
function record(source: string, renames: Record<string, string> = {}) {
  const cwd = createTemporaryDirectory({ "program.c": source });
  shell("gcc -O0 -g -fno-omit-frame-pointer -pthread program.c -o program", cwd);
  // No compiler takes every name, so a name is changed in the binary, to one of the same length.
  for (const [from, to] of Object.entries(renames)) {
    writeFileSync(join(cwd, "program"), readFileSync(join(cwd, "program"), "latin1").replaceAll(from, to), "latin1");
  }
  shell(`${PERF_RECORD} -g ./program`, cwd);
  return {
    cwd,
    cli(...args: string[]) {
      const outcome = perfloom(args, { cwd });
      expect(outcome.status, outcome.stderr).toBe(0);
      return outcome;
    },
    pprof: (...flags: string[]) => run("go", ["tool", "pprof", ...flags, "profile.pb.gz"], { cwd }),
    read: (name: string) => readFileSync(join(cwd, name)),
  };
}

describe.skipIf(isMissingPrerequisite("perf", "gcc", "go"))("a recording", () => {
  const SOURCE = `volatile long sink;
static inline __attribute__((always_inline)) void spin(long turns) {
  for (long i = 0; i < turns; i++) sink += i;
}
__attribute__((noinline)) void heavy(void) {
  spin(150000000);
}
__attribute__((noinline)) void light(int depth) {
  if (depth > 0) light(depth - 1);
  for (long i = 0; i < 20000000; i++) sink ^= i;
}
int main(void) {
  heavy();
  light(2);
}
`;
  let recording: ReturnType<typeof record>;
  let report: EventSummary;
  beforeAll(() => {
    recording = record(SOURCE);
    report = JSON.parse(recording.cli("report", "--json").stdout).events[0];
    for (const format of Object.keys(READ)) recording.cli("convert", "-f", format);
  });

  it("has the same totals and functions in go tool pprof as in report", () => {
    const top = recording.pprof("-top", "-unit=ns", "-nodefraction=0", "-nodecount=0");
    const rows = Array.from(
      top.matchAll(/^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)ns +\S+% +(.+?)(?: \(\S*inline\))?$/gm),
      (row) => ({
        name: row[3]!,
        self: Number(row[1]),
        total: Number(row[2]),
      }),
    );
    expect(top).toContain(`of ${report.period}ns total`);
    expect(
      rows
        .slice(0, 2)
        .map(({ name }) => name)
        .sort(),
    ).toEqual(["light", "spin"]);
    expect(getRowCosts(rows)).toEqual(getRowCosts(report.rows));
    expect(recording.pprof("-top", "-sample_index=samples")).toContain(`of ${report.samples} total`);
  });

  it("has its costs on the right lines in pprof's listing", () => {
    const costs = getRowCosts(report.rows);
    const listed = (name: string, line: number) => {
      const listing = recording.pprof("-unit=ns", `-list=^${name}$`);
      const [, self, total, text] = new RegExp(`^ *(\\S+) +(\\S+) +${line}:(.*)$`, "m").exec(listing)!;
      expect(text).toBe(SOURCE.split("\n")[line - 1]);
      return { self: Number.parseInt(self!, 10) || 0, total: Number.parseInt(total!, 10) };
    };
    expect(listed("spin", 3)).toEqual(costs.spin);
    expect(listed("heavy", 6)).toEqual({ self: 0, total: costs.spin!.total });
    expect(listed("main", 13).total).toBe(costs.heavy!.total);
    expect(listed("main", 14).total).toBe(costs.light!.total);
  });

  it("has the costs of report in every format", async () => {
    const expected = getRowCosts(report.rows);
    const { heavy, light, spin, main } = expected;
    expect(READ.callgrind(recording.read("callgrind.out").toString(), 0)).toMatchObject({ heavy, light, spin, main });
    expect(READ.pprof(recording.read("profile.pb.gz"), 0)).toEqual(expected);
    expect(READ.folded(recording.read("profile.folded").toString())).toEqual(expected);
    expect(await READ.html(recording.cli("convert", "-f", "html", "-o", "-").stdout)).toEqual(expected);
  });
});

describe.skipIf(isMissingPrerequisite("perf", "gcc", "go"))("a function, file and thread with odd names", () => {
  const ODD = "</script>;\n\x1b[m";
  const SHOWN = "</script>;\\x0a\\x1b[m";
  const SOURCE = `#include <pthread.h>
#include <sys/prctl.h>
volatile long sink;
#line 1 "source_to_name_.c"
void *function_to_nam(void *unused) {
  prctl(PR_SET_NAME, "thread_to_name_");
  for (long i = 0; i < 200000000; i++) sink += i;
  return 0;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, function_to_nam, 0);
  pthread_join(thread, 0);
}
`;
  let recording: ReturnType<typeof record>;
  beforeAll(() => {
    recording = record(SOURCE, { function_to_nam: `f${ODD}`, source_to_name_: `s${ODD}`, thread_to_name_: `t${ODD}` });
  });

  /** `text` has no control character but its own line ends, and shows each of `names` whole. */
  function expectText(text: string, ...names: string[]): void {
    expect(text).not.toMatch(/[^\n\P{Cc}]/u);
    expect(text).not.toContain(";\n");
    for (const name of names) expect(text).toContain(name);
  }
  const convert = (format: string) => recording.cli("convert", "-f", format, "-o", "-").stdout;

  it("stay text in callgrind", () => {
    const text = convert("callgrind");
    expectText(text);
    const func = readCallgrind(text).functions.find(({ name }) => name === `f${SHOWN}`);
    expect(func?.file).toContain(`s${SHOWN}.c`);
  });

  it("stay one frame of one line in folded stacks", () => {
    const text = convert("folded");
    expectText(text);
    const [heaviest] = readFolded(text).sort((a, b) => b.weight - a.weight);
    expect([heaviest!.comm, heaviest!.names.at(-1)]).toEqual(
      [`t${SHOWN}`, `f${SHOWN}`].map((name) => name.replace(";", ":")),
    );
  });

  it("stay text in what pprof prints", () => {
    recording.cli("convert", "-f", "pprof");
    expectText(recording.pprof("-top", "-lines"), `f${SHOWN}`, `s${SHOWN}.c:3`);
    expectText(recording.pprof("-tags"), `t${SHOWN}`);
  });

  it("stay inside the page's data", async () => {
    const html = convert("html");
    expect(html.match(/<\/script/g)).toHaveLength(2);
    const { functions, files, threads } = (await readPage(html)).profile;
    expect(functions.name).toContain(`f${SHOWN}`);
    expect(files).toContainEqual(expect.stringContaining(`s${SHOWN}.c`));
    expect(threads.map(({ name }) => name)).toContain(`t${SHOWN}`);
  });

  it("stay text in report and diff, and are exact in JSON", () => {
    expectText(recording.cli("report").stdout, `f${SHOWN}`);
    expectText(recording.cli("report", "--by", "line").stdout, `${SHOWN.slice(2)}.c:3`);
    for (const by of ["comm", "thread"]) expectText(recording.cli("report", "--by", by).stdout, `t${SHOWN}`);
    expectText(recording.cli("diff", "perf.data", "perf.data").stdout, `f${SHOWN}`);
    const json = recording.cli("report", "--json").stdout;
    expectText(json);
    expect(JSON.parse(json).events[0].rows[0].name).toBe(`f${ODD}`);
  });

  it("stay text in convert's summary, where it names a binary that is gone", () => {
    const { cwd, cli } = recording;
    const name = `b${ODD.replace("/", "")}`;
    shell(`cp program '${name}' && ${PERF_RECORD} -o gone.data './${name}' && rm '${name}'`, cwd);
    expectText(cli("convert", "gone.data").stderr, `b${SHOWN.replace("/", "")}`);
  });
});
