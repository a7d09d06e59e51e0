import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { loadProfile } from "@perfloom/pipeline";
import { toPerfloom } from "@perfloom/profile-io";
import { cliPath, createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, run, shell } from "@perfloom/testing";
import { beforeAll, describe, expect, test } from "vitest";

/** It spends time in its own inlined code, in the C library and in the kernel. */
const SOURCE = `#include <cstdio>
#include <cstdlib>
#include <unistd.h>
template <class F> inline void repeat(int count, F body) { for (int i = 0; i < count; i++) body(i); }
int main() {
  char text[64];
  repeat(150000, [&](int i) { snprintf(text, sizeof text, "%f", i * 0.1); getppid(); free(malloc(atoi(text))); });
  volatile unsigned sum = 0;
  repeat(30000000, [&](int i) { sum = sum * 31 + i; });
}
`;

describe.skipIf(isMissingPrerequisite("perf", "g++"))("the index cache and workers", () => {
  let cwd: string;

  beforeAll(() => {
    cwd = createTemporaryDirectory({ "app.cpp": SOURCE });
    shell(`g++ -O1 -g -fno-omit-frame-pointer app.cpp -o app; ${PERF_RECORD} -g ./app`, cwd);
  });

  test("output is byte-identical with no cache, while concurrent runs fill it, and when it is warm", async () => {
    const env = { ...process.env, PERFLOOM_CACHE_DIR: "", XDG_CACHE_HOME: join(cwd, "cache") };
    const directory = join(cwd, "cache/perfloom/indexes");
    const convert = async (output: string, ...flags: string[]) => {
      await promisify(execFile)(process.execPath, [cliPath, "convert", "-f", "callgrind", "-o", output, ...flags], {
        cwd,
        env,
      });
      return readFileSync(join(cwd, output), "latin1");
    };
    const cold = await convert("cold", "--no-cache");
    expect(cold).toContain("app.cpp");
    expect(existsSync(directory)).toBe(false);
    expect(await Promise.all([convert("first"), convert("second")])).toEqual([cold, cold]);
    expect(await convert("warm")).toBe(cold);

    const sizes = readdirSync(directory)
      .filter((name) => name.endsWith(".index"))
      .map((name) => statSync(join(directory, name)).size);
    expect(sizes).not.toEqual([]);
    expect(JSON.parse(run(process.execPath, [cliPath, "cache", "--json"], { env }))).toMatchObject({
      directory,
      entryCount: sizes.length,
      size: sizes.reduce((sum, size) => sum + size),
    });
    expect(run(process.execPath, [cliPath, "cache", "clear"], { env })).toContain(`Removed ${sizes.length} entr`);
    expect(readdirSync(directory)).toEqual([]);
  });

  test("a saved profile is byte-identical with no worker, one and many", async () => {
    const save = async (workers: number) =>
      Buffer.from(toPerfloom(await loadProfile(join(cwd, "perf.data"), { workers }))).toString("hex");
    const expected = await save(0);
    expect([await save(1), await save(4)]).toEqual([expected, expected]);
  });
});
