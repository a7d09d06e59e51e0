import { join } from "node:path";
import { createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, perfloom, shell } from "@perfloom/testing";
import { beforeAll, describe, expect, it } from "vitest";

const SOURCE = `
static inline __attribute__((always_inline)) void inlined_spin(long count) {
  for (long i = 0; i < count; i++) asm volatile("");
}
static __attribute__((noinline)) void work(long count) { inlined_spin(count); }
int main(int argc, char **argv) { work(400000000L * argc); return 0; }
`;
const BUILD = "gcc -O1 -g -Wl,--build-id app.c -o app";
const RECORD = `${PERF_RECORD} --call-graph dwarf,2048 -o perf.data`;
const SPLIT = "objcopy --only-keep-debug app app.sym; strip app";
const WITH_INLINING = /;main;work;inlined_spin\b/;

/** The fraction of the cost in `cwd`'s recording whose stack matches. */
function measureFraction(stack: RegExp, cwd: string, flags: string[] = []): number {
  const env = { HOME: join(cwd, "home"), XDG_CACHE_HOME: "" };
  const { status, stdout, stderr } = perfloom(["convert", "-f", "folded", "-o", "-", ...flags], { cwd, env });
  expect(status, stderr).toBe(0);
  const lines = stdout.trim().split("\n");
  const sum = (chosen: string[]) => chosen.reduce((total, line) => total + Number(line.split(" ").at(-1)), 0);
  return sum(lines.filter((line) => stack.test(line))) / sum(lines);
}

function runInNewDirectory(script: string): string {
  const cwd = createTemporaryDirectory({ "app.c": SOURCE });
  shell(`mkdir home store; export HOME=$PWD/home; ${script}`, cwd);
  return cwd;
}

describe.skipIf(isMissingPrerequisite("gcc", "clang", "perf", "dwz", "llvm-dwp", "llvm-objcopy", "xz"))(
  "debug data, end to end",
  () => {
    describe("shipped apart from the program after it was recorded", () => {
      let cwd: string;
      beforeAll(() => {
        cwd = runInNewDirectory(`${BUILD}; ${RECORD} ./app; mkdir kept; mv app perf.data app.c kept`);
      });

      const STORE = ["--debug-dir", "store"];
      it.each<[string, string, string[]?, RegExp?]>([
        ["a debug link", `${SPLIT}; objcopy --add-gnu-debuglink=app.sym app`],
        ["zlib sections", "objcopy --compress-debug-sections=zlib app"],
        [".zdebug sections", "objcopy --compress-debug-sections=zlib-gnu app"],
        ["zstd sections in a store", `${SPLIT}; objcopy --compress-debug-sections=zstd app.sym store/x`, STORE],
        ["dwz", "cp app twin; dwz -m common -M common app twin"],
        [
          "dwz for DWARF 5, in a store",
          `cp app twin; dwz -5 -m store/y -M /gone/y app twin; ${SPLIT}; mv app.sym store/x`,
          STORE,
        ],
        ["a program with no section headers", `${SPLIT}; mv app.sym store; llvm-objcopy --strip-sections app`, STORE],
        ["the program in a store", "mv app store/x", STORE],
        ["a debug file alone", `${SPLIT}; mv app.sym store; rm app`, STORE, /;work;inlined_spin\b/],
        [
          "a symfs",
          `${SPLIT}; objcopy --add-gnu-debuglink=app.sym app; install -D -t store$PWD app app.sym; rm app app.sym`,
          ["--symfs", "store"],
        ],
        [
          "MiniDebugInfo",
          `${SPLIT}; strip -S app.sym; xz app.sym; objcopy --add-section .gnu_debugdata=app.sym.xz app`,
          [],
          /;main;work /,
        ],
      ])("%s", (_, script, flags = [], stack = WITH_INLINING) => {
        shell(`rm -rf app* store/* twin common; cp -p kept/* .; ${script}`, cwd);
        expect(measureFraction(stack, cwd, flags)).toBeGreaterThan(0.8);
      });
    });

    it.each([
      [
        "a debug link with no build ids",
        `${BUILD} -Wl,--build-id=none; ${SPLIT}; objcopy --add-gnu-debuglink=app.sym app`,
      ],
      [".dwo files", `${BUILD} -gsplit-dwarf`],
      ["a .dwp file, DWARF 4", `${BUILD} -gsplit-dwarf -gdwarf-4; llvm-dwp *.dwo -o app.dwp; rm *.dwo`],
      [
        "a .dwp file, DWARF 5",
        "clang -O1 -g -gsplit-dwarf -c app.c; clang app.o -o app; llvm-dwp app.dwo -o app.dwp; rm app.dwo",
      ],
      ["split DWARF in the object file", "clang -O1 -g -gsplit-dwarf=single -c app.c; clang app.o -o app"],
    ])("%s", (_, script) => {
      expect(measureFraction(WITH_INLINING, runInNewDirectory(`${script}; ${RECORD} ./app`))).toBeGreaterThan(0.8);
    });

    it("perf's cache after a rebuild, and the same as an archive beside the recording", () => {
      const cwd = runInNewDirectory(`${BUILD}; ${RECORD.replace(" -N", "")} ./app; ${BUILD} -Dwork=impostor`);
      expect(measureFraction(WITH_INLINING, cwd)).toBeGreaterThan(0.8);
      shell("tar -C home/.debug -c . | tar -x; rm -r home/.debug", cwd);
      expect(measureFraction(WITH_INLINING, cwd)).toBeGreaterThan(0.8);
    });

    it("no name from a program that replaced the sampled one while perf ran", () => {
      const cwd = runInNewDirectory(
        `${BUILD}; ${RECORD} -- sh -c './app; ${BUILD}.new -Dwork=impostor; mv app.new app'`,
      );
      expect(measureFraction(/impostor/, cwd)).toBe(0);
      expect(measureFraction(/^app;.*app\+0x/, cwd)).toBeGreaterThan(0.2);
    });
  },
);

const BUILD_OTHER = `${BUILD.replace("-o app", "-o other")} -Dwork=impostor`;
const RECORD_AND_CACHE = `${PERF_RECORD.replace(" -N", "")} -g -o perf.data`;

describe.skipIf(isMissingPrerequisite("gcc", "perf"))("cp -p over the sampled program", () => {
  const OVERWRITE = "-- sh -c './app; sleep 0.1; cp -p other app'";
  it.each([
    ["while perf ran, by a newer file", `${BUILD}; ${BUILD_OTHER}; ${RECORD_AND_CACHE} ${OVERWRITE}`],
    ["while perf ran, by an older file", `${BUILD_OTHER}; ${BUILD}; ${RECORD_AND_CACHE} ${OVERWRITE}`],
    ["while perf ran without its cache", `${BUILD}; ${BUILD_OTHER}; ${RECORD_AND_CACHE} -N ${OVERWRITE}; rm other`],
    [
      "while perf ran, in a copied recording",
      `${BUILD}; ${BUILD_OTHER}; ${RECORD_AND_CACHE} ${OVERWRITE}; cp perf.data copy; mv copy perf.data`,
    ],
    [
      "after a compressed recording, with a hard link in perf's cache",
      `${BUILD}; ${BUILD_OTHER}; ${RECORD_AND_CACHE} ./app; ${RECORD_AND_CACHE} -z ./app; cp -p other app`,
    ],
  ])("gives no name %s", (_, script) => {
    const cwd = runInNewDirectory(script);
    expect(measureFraction(/impostor/, cwd)).toBe(0);
    expect(measureFraction(/^app;.*app\+0x/, cwd)).toBeGreaterThan(0.2);
  });

  it("takes the earlier build from --symfs", () => {
    const cwd = runInNewDirectory(
      `${BUILD}; ${BUILD_OTHER}; install -D -t store$PWD app; ${RECORD_AND_CACHE} ${OVERWRITE}`,
    );
    expect(measureFraction(/;work\b/, cwd, ["--symfs", "store"])).toBeGreaterThan(0.2);
    expect(measureFraction(/impostor/, cwd, ["--symfs", "/"])).toBe(0);
  });

  it.each([
    [
      "a copy preceded the run",
      `${BUILD_OTHER}; ${BUILD}; cp -p app other; ${RECORD_AND_CACHE} -- sh -c './other; sleep 0.1'`,
    ],
    ["a backup of it was made", `${BUILD}; ${RECORD_AND_CACHE} -- sh -c './app; cp -p app backup'`],
    ["a later recording cached it", `${BUILD}; ${RECORD_AND_CACHE} -z ./app; ${RECORD_AND_CACHE}.2 ./app`],
    ["the recording was copied", `${BUILD}; ${RECORD_AND_CACHE}.1 ./app; rm -r home/.debug; cp perf.data.1 perf.data`],
  ])("is not suspected where only %s", (_, script) => {
    expect(measureFraction(/;work\b/, runInNewDirectory(script))).toBeGreaterThan(0.2);
  });
});
