import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, perfloom, shell } from "@perfloom/testing";
import { expect, onTestFinished, test, vi } from "vitest";

const PROFILER_CLI = fileURLToPath(new URL("../node_modules/.bin/profiler-cli", import.meta.url));
const SOURCE = `#include <unistd.h>
volatile long sink;
static inline __attribute__((always_inline)) void inlined(void) { for (int i = 0; i < 9000000; i++) sink++; }
__attribute__((noinline)) void recurse(int depth) { inlined(); if (depth) recurse(depth - 1); sink++; }
int main(void) { recurse(4); usleep(50000); }
`;

test.skipIf(isMissingPrerequisite("perf", "gcc")).each([
  ["cpu-clock", "", []],
  [
    "wall",
    "--switch-events -e context-switches/period=1/ -e syscalls:sys_enter_clock_nanosleep",
    ["Blocked", "syscalls:sys_enter_clock_nanosleep"],
  ],
])("Mozilla's profiler-cli finds the costs of report in %s", async (event, recordFlags, markerNames) => {
  const cwd = createTemporaryDirectory({ "app.c": SOURCE });
  shell(`gcc -O1 -g -fno-omit-frame-pointer app.c -o app && ${PERF_RECORD} ${recordFlags} -g ./app`, cwd);
  expect(perfloom(["convert", "-f", "firefox"], { cwd }).status).toBe(0);

  // Its default symbol server is Mozilla's.
  const server = createServer((_, response) => response.writeHead(404).end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const env = { ...process.env, PROFILER_CLI_SESSION_DIR: createTemporaryDirectory() };
  const runProfiler = (...args: string[]) => promisify(execFile)(PROFILER_CLI, args, { cwd, env });
  const query = async (...args: string[]) => JSON.parse((await runProfiler(...args, "--json")).stdout);
  onTestFinished(async () => {
    await runProfiler("stop", "--all");
    server.close();
  });
  const symbolServer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  // On a busy machine `load` stops waiting for its daemon, which starts all the same.
  await runProfiler("load", "profile.json.gz", "--symbol-server", symbolServer, "--session", "test").catch(() => {});
  const { functions } = await vi.waitFor(
    () => query("thread", "functions", "--include-idle", "--limit", "0", "--session", "test"),
    { timeout: 60_000, interval: 500 },
  );

  const { rows } = JSON.parse(perfloom(["report", "--json", "--event", event], { cwd }).stdout).events[0];
  const actual = functions.map(({ name, selfSamples, totalSamples }: Record<string, number>) =>
    [name, Math.round(selfSamples! * 1e6), Math.round(totalSamples! * 1e6)].join(" "),
  );
  const expected = rows.map(({ name, self, total }: Record<string, number>) => [name, self, total].join(" "));
  expect(actual.sort()).toEqual(expected.sort());
  expect(actual).toContainEqual(expect.stringMatching(/^inlined [1-9]/));
  const { byType } = await query("thread", "markers", "--session", "test");
  expect(byType.map(({ markerName }: { markerName: string }) => markerName)).toEqual(
    expect.arrayContaining(markerNames),
  );
});
