import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Summary } from "@perfloom/profile";
import { cliPath, createTemporaryDirectory, isMissingPrerequisite, shell } from "@perfloom/testing";
import { describe, expect, onTestFinished, test } from "vitest";

/** Spins in `first` until SIGUSR1, and then in `second`. */
const SOURCE = `#include <signal.h>
#include <unistd.h>
static volatile int phase;
static void advance(int signal) { phase++; }
void first(void) { while (phase == 0); }
void second(void) { while (phase == 1); }
int main(void) { signal(SIGUSR1, advance); alarm(120); first(); second(); }
`;

function startTop(cwd: string, ...args: string[]) {
  const child = spawn(process.execPath, [cliPath, "top", "--json", "-d", "0.2", "-e", "cpu-clock", ...args], { cwd });
  onTestFinished(() => void child.kill());
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  /** Reads tables until `name` leads one. */
  async function waitForLeader(name: string) {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const rows = (JSON.parse(line.value) as Summary).events[0]?.rows;
      if (rows?.[0]?.name === name) return rows;
    }
    throw new Error(`top ended before ${name} led a table`);
  }
  return { child, waitForLeader, exited: once(child, "exit") };
}

describe.skipIf(isMissingPrerequisite("perf", "gcc"))("perfloom top", () => {
  test("follows a running process from one function to the next, and ends with it", async () => {
    const cwd = createTemporaryDirectory({ "app.c": SOURCE });
    shell("gcc -O0 app.c -o app", cwd);
    const app = spawn("./app", { cwd });
    onTestFinished(() => void app.kill());
    const { waitForLeader, exited } = startTop(cwd, "-p", String(app.pid));
    await waitForLeader("first");
    app.kill("SIGUSR1");
    await waitForLeader("second");
    expect((await waitForLeader("second")).map(({ name }) => name)).not.toContain("first");
    app.kill("SIGUSR1");
    expect(await exited).toEqual([0, null]);
  });

  test("names a command's JavaScript, passes SIGTERM on, and leaves no file", async () => {
    const script = `function spin(n) { let s = 0; while (n--) s = (s * 31 + n) | 0; return s; }
      for (const end = Date.now() + 120_000; Date.now() < end;) spin(1e6);`;
    const cwd = createTemporaryDirectory({ "app.js": script });
    const { child, waitForLeader, exited } = startTop(cwd, "--", process.execPath, "app.js");
    await waitForLeader("spin");
    child.kill("SIGTERM");
    expect(await exited).toEqual([143, null]);
    expect(readdirSync(cwd)).toEqual(["app.js"]);
  });
});
