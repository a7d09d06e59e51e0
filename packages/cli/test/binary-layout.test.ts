import { createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, perfloom, shell } from "@perfloom/testing";
import { describe, expect, it } from "vitest";

/** The padding functions cover every address near `work`, so that any wrong offset gives a wrong name. */
const SOURCES = {
  "work.c": `
    void padding_before(void) { asm volatile(".skip 16384"); }
    static inline __attribute__((always_inline)) void spin(void) { for (long i = 0; i < 300000000; i++) asm volatile(""); }
    __attribute__((noinline)) void work(void) { spin(); }
    void padding_after(void) { asm volatile(".skip 16384"); }
    #ifdef EXTRA
    void padding_extra(void) { asm volatile(".skip 16384"); }
    #endif`,
  "main.c": "void work(void); int main(void) { work(); return 0; }",
};
const CC = "gcc -O1 -g -fno-toplevel-reorder -Wl,--build-id=0x00112233445566778899aabbccddeeff01234567";
const EXECUTABLE = `${CC} -fno-pie -no-pie main.c work.c`;
const LIBRARY = `${CC} -shared -fPIC work.c`;
const LINK_TO_LIBRARY = "gcc main.c ./libwork.so -o app";
const PATCH = "patchelf --set-rpath /a/directory/with/a/long/name";
const RECORD = `${PERF_RECORD} -o perf.data`;
const extractDebugFile = (path: string) => `objcopy --only-keep-debug ${path} store/debug`;
const moveText = (address: string) => `-Wl,--section-start=.text=${address}`;

/** The fractions of the cost in `spin` inlined into `work`, and in any function that never ran. */
function measureAttribution(script: string, inputs: string[] = []) {
  const cwd = createTemporaryDirectory(SOURCES);
  shell(`mkdir store; ${script}`, cwd);
  const args = ["convert", ...inputs, "-f", "folded", "-o", "-", "--debug-dir", "store"];
  const { status, stdout, stderr } = perfloom(args, { cwd });
  expect(status, stderr).toBe(0);
  const lines = stdout.trim().split("\n");
  const sumCost = (pattern: RegExp) =>
    lines.reduce((sum, line) => sum + (pattern.test(line) ? Number(line.split(" ").at(-1)) : 0), 0);
  return { right: sumCost(/;work;spin\b/) / sumCost(/./), wrong: sumCost(/padding/), stderr };
}

describe.skipIf(isMissingPrerequisite("gcc", "perf", "patchelf", "ld.lld"))(
  "a file with the right build id and another layout",
  () => {
    it.each([
      [
        "a debug file from before patchelf",
        `${EXECUTABLE} -o app; ${extractDebugFile("app")}; ${PATCH} app; ${RECORD} ./app; rm app`,
      ],
      [
        "a debug file from after patchelf",
        `${EXECUTABLE} -o app; ${PATCH} app; ${extractDebugFile("app")}; ${RECORD} ./app; rm app`,
      ],
      ["a copy from before patchelf", `${EXECUTABLE} -o app; cp app store; ${PATCH} app; ${RECORD} ./app; rm app`],
      ["patchelf after the recording", `${EXECUTABLE} -o app; ${RECORD} --buildid-mmap ./app; ${PATCH} app`],
      [
        "patchelf between two runs",
        `${EXECUTABLE} -o app; ${RECORD} --buildid-mmap sh -c './app; ${PATCH} app; ./app'`,
      ],
      [
        "patchelf on a file from lld",
        `${EXECUTABLE} -fuse-ld=lld -o app; cp app store; ${PATCH} app; ${RECORD} ./app; rm app`,
      ],
      [
        "patchelf on a file whose code is in its first segment",
        `${EXECUTABLE} -Wl,-z,noseparate-code -o app; cp app store; ${PATCH} app; ${RECORD} ./app; rm app`,
      ],
      [
        "a library's debug file at other addresses, as after prelink",
        `${LIBRARY} -o other; ${extractDebugFile("other")}; ${LIBRARY} -s -Wl,-Ttext-segment=0x2000 -o libwork.so; ${LINK_TO_LIBRARY}; ${RECORD} ./app`,
      ],
      [
        "a library's debug file alone, with .text moved",
        `${LIBRARY} ${moveText("0x12000")} -o other; ${extractDebugFile("other")}; ${LIBRARY} ${moveText("0x10000")} -o libwork.so; ${LINK_TO_LIBRARY}; ${RECORD} ./app; rm libwork.so`,
      ],
    ])("gives the right names: %s", (_, script) => {
      const { right, wrong } = measureAttribution(script);
      expect(wrong).toBe(0);
      expect(right).toBeGreaterThan(0.7);
    });

    it.each([
      ["the binary", "strip app"],
      ["the mappings", "rm app"],
    ])("gives no names if its code has another size than in %s", (_, afterRecording) => {
      const debugFile = `${EXECUTABLE} -DEXTRA -o other; ${extractDebugFile("other")}`;
      const result = measureAttribution(`${debugFile}; ${EXECUTABLE} -o app; ${RECORD} ./app; ${afterRecording}`);
      expect(result).toMatchObject({ right: 0, wrong: 0, stderr: expect.stringContaining("do not match") });
    });
  },
);
