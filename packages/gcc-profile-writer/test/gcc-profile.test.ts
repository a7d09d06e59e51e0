import { createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, perfloom, shell } from "@perfloom/testing";
import { expect, test } from "vitest";
import { findGccVersion } from "../src/index.ts";

const PROGRAM = `volatile unsigned long sink;
__attribute__((noinline)) void spin(void) {
  for (long index = 0; index < 200000000; index++)
    sink += index;
}
int main(void) { spin(); }
`;

for (const [title, gcc] of [
  ["Debian's GCC", "gcc"],
  ["the newest GCC", process.env.NEWEST_GCC ?? "$NEWEST_GCC"],
] as const) {
  test.skipIf(isMissingPrerequisite(gcc, "perf"))(
    `${title} reads the counts in an .afdo file`,
    { timeout: 60_000 },
    () => {
      const cwd = createTemporaryDirectory({ "app.c": PROGRAM });
      shell(`${gcc} -O2 -g -Wl,--build-id app.c -o app && ${PERF_RECORD} -o perf.data ./app`, cwd);
      expect(perfloom(["convert", "--binary", "app", "-o", "app.afdo"], { cwd }).stderr).toContain("-fauto-profile");
      // The text format shows the same counts.
      const text = perfloom(["convert", "--binary", "app", "-f", "llvm", "-o", "-"], { cwd }).stdout;
      const maxCount = Math.max(...Array.from(text.matchAll(/^ [\d.]+: (\d+)$/gm), (match) => Number(match[1])));
      expect(maxCount).toBeGreaterThan(5);

      const dump = shell(
        `${gcc} -O2 -g -Werror -c -fauto-profile=app.afdo -fdump-ipa-afdo-details-blocks app.c && cat *.c.*afdo`,
        cwd,
      );
      expect(dump).toMatch(new RegExp(`count:? ${maxCount}\\b`));
    },
  );
}

test("the compiler's version is the newest in .comment, unless clang is there", () => {
  const startupFiles = "GCC: (GNU) 8.5.0 20210514 (Red Hat 8.5.0-18)\0";
  expect(findGccVersion(`${startupFiles}GCC: (Debian 12.2.0-14) 12.2.0\0`)).toBe(12);
  expect(findGccVersion(`${startupFiles}Debian clang version 14.0.6\0`)).toBeUndefined();
});
