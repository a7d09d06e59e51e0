import type { Binary, Diagnostics, Profile } from "@perfloom/records";
import { createProfile, type TestStacks } from "@perfloom/testing";
import { expect, test } from "vitest";
import { findings } from "../src/index.ts";

function createRecording(stacks: TestStacks, diagnostics: Partial<Diagnostics>, perfOptions = ""): Profile {
  const commandLine = `/usr/bin/perf record ${perfOptions}`.split(" ");
  return { ...createProfile(stacks, diagnostics), recordings: [{ commandLine, labels: {} }] };
}

function withBinaries(profile: Profile, changes: Partial<Binary>): Profile {
  return { ...profile, binaries: profile.binaries.map((binary) => ({ ...binary, ...changes })) };
}

const getAdvice = (profile: Profile) => findings(profile)[0]!.advice;

test.each([
  ["-g ./app", "-m 2048 "],
  ["-gm2048 ./app", "-m 8192 "],
  ["--mmap-pages=16M ./app", "-m 16384 "],
  ["-g ./app -m 4096", "-m 2048 "],
  ["-o out -- ./app -m 4096", "-m 2048 "],
])("after `perf record %s`, lost samples need %s", (perfOptions, expected) => {
  expect(getAdvice(createRecording("main 500", { lostSamples: 100 }, perfOptions))).toContain(expected);
});

test("a rate that was already used is not advised", () => {
  expect(getAdvice(createRecording("main 5", { frequency: 999 }))).toContain("-F 3999");
  expect(getAdvice(createRecording("main 5", { frequency: 4000 }))).toBe("Run the program for longer");
});

test("the advised depth limit exceeds the one that was reached", () => {
  const stack = `[cut: depth limit]![cut: depth limit]${";f".repeat(1024)} 500`;
  expect(getAdvice(createRecording(stack, { stackEnds: { "depth-limit": 500 } }))).toMatch(/--call-graph fp,4096$/);
});

test("losses count against their own event", () => {
  const eventLosses = [{ event: "page-faults", lostSamples: 100, throttledSamples: 0 }];
  const profile = createRecording("main 90000\nevent=page-faults main 100", { lostSamples: 100, eventLosses });
  expect(findings(profile)).toMatchObject([{ share: 0.5, summary: expect.stringContaining("of page-faults") }]);
});

test("a parse error keeps its code, which selects the advice", () => {
  const parseErrors = [{ code: "threads-missing", message: "data: no samples" }];
  expect(findings(createRecording("main 500", { parseErrors }))).toMatchObject([
    { code: "unfinished-file", errorCode: "threads-missing", advice: expect.stringContaining("directory") },
  ]);
});

test("each runtime of one recording gets its own advice", () => {
  const marker = "[cut: no unwind rules]![cut: no unwind rules]";
  const stacks = `${marker};/bin/go!runtime.mallocgc 300\n${marker};/bin/c!parse 100`;
  expect(findings(createRecording(stacks, { stackEnds: { "no-rules": 400 } }))).toMatchObject([
    { share: 0.75, advice: expect.stringMatching(/^Record with --call-graph fp: Go/) },
    { share: 0.25, advice: expect.stringContaining("-fasynchronous-unwind-tables") },
  ]);
});

test("--buildid-mmap is advised only if it was not used", () => {
  const binaries = [{ binary: 0, code: "missing", detail: "" } as const];
  const create = (perfOptions: string) =>
    withBinaries(createRecording("main 500", { binaries }, perfOptions), { buildId: undefined });
  expect(getAdvice(create("-g ./app"))).toContain("--buildid-mmap");
  expect(getAdvice(create("-g --buildid-mmap ./app"))).not.toContain("--buildid-mmap");
});

test("a missing kernel needs its symbol list, and a hidden address needs a new recording", () => {
  const create = (code: "missing" | "kernel-hidden") =>
    createRecording("[kernel.kallsyms]!f 500", { binaries: [{ binary: 0, code, detail: "" }] });
  expect(getAdvice(create("missing"))).toContain("--kallsyms");
  const hidden = withBinaries(create("kernel-hidden"), { anchor: { address: 0 } });
  expect(getAdvice({ ...hidden, functions: { ...hidden.functions, linkageName: [""] } })).toMatch(/record again$/);
});

test("a rejected source map affects only its script's samples", () => {
  const binaries = [{ binary: 0, code: "source-map-rejected", detail: "", sourceFile: "/b.js" } as const];
  const profile = createRecording("/jit-1.dump!f@/a.js 300\n/jit-1.dump!f@/a.js;/jit-1.dump!g@/b.js 100", { binaries });
  expect(findings(profile)).toMatchObject([{ code: "source-map-rejected", share: 0.25 }]);
});

test("each of very many missing binaries gets its finding", () => {
  const stacks = Array.from({ length: 30_000 }, (_, index) => `/lib/${index}.so!f 1`);
  const binaries = stacks.map((_, binary) => ({ binary, code: "missing", detail: "" }) as const);
  const found = findings(createProfile(stacks, { binaries }));
  expect(found.filter(({ share }) => share === 1 / stacks.length)).toHaveLength(stacks.length);
});
