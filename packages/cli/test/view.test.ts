import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { formatPercent } from "@perfloom/bytes";
import type { EventSummary } from "@perfloom/profile";
import {
  cliPath,
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  perfloom,
  shell,
} from "@perfloom/testing";
import { useBrowser, type ViewerPage } from "@perfloom/testing/browser";
import { afterEach, beforeAll, describe, expect, it } from "vitest";

const PROGRAM = `volatile long sink;
__attribute__((noinline)) void first(void) { for (long i = 0; i < 100000000; i++) sink += i; }
__attribute__((noinline)) void second(void) {
  for (long i = 0; i < 200000000; i++) sink ^= i; // source marker
}
int main(void) { first(); second(); return 0; }
`;

describe.skipIf(isMissingPrerequisite("perf", "gcc", "chromium"))("the viewer of a recording", () => {
  const open = useBrowser();
  const children: ChildProcess[] = [];
  let cwd: string;

  /** Returns the URL that it prints. */
  async function startView(...args: string[]): Promise<string> {
    const env = { ...process.env, BROWSER: join(cwd, "browser") };
    const child = spawn(process.execPath, [cliPath, "view", ...args], {
      cwd,
      env,
      stdio: ["ignore", "pipe", "ignore"],
    });
    children.push(child);
    for await (const line of createInterface({ input: child.stdout })) return line;
    throw new Error(`view ${args.join(" ")} printed no URL`);
  }

  function runCommand(...args: string[]): string {
    const { status, stdout, stderr } = perfloom(args, { cwd });
    expect(status, stderr).toBe(0);
    return stdout;
  }

  async function expectReport(viewer: ViewerPage, ...flags: string[]): Promise<void> {
    const { rows, period, samples }: EventSummary = JSON.parse(runCommand("report", "--json", ...flags)).events[0];
    expect(await viewer.getText("#summary")).toContain(` ${samples.toLocaleString("en")} samples`);
    const { name, self, total } = rows[0]!;
    expect((await viewer.getRows())[0]).toBe(
      `${name} ${formatPercent(self / period)} ${formatPercent(total / period)}`,
    );
  }

  async function expectCode(viewer: ViewerPage): Promise<void> {
    await viewer.search("second");
    await viewer.page.locator("#functions-0").click();
    await viewer.clickButton("Source");
    expect((await viewer.getRows("#source-lines"))[3]).toMatch(/^\S+% \S+% 4 for .* source marker$/);
    expect(await viewer.getRows("#assembly-lines")).toContainEqual(expect.stringMatching(/ (xor|eor) .* app\.c:4$/));
    // The costs of the instructions add up to that of the function, but for rounding.
    const costs = (await viewer.getRows("#assembly-lines")).flatMap((row) => /^(\S+)%/.exec(row)?.[1] ?? []);
    const self = Number.parseFloat((await viewer.getRows())[0]!.split(" ")[1]!);
    expect(Math.abs(costs.reduce((sum, cost) => sum + Number(cost), 0) - self)).toBeLessThan(1);
    await viewer.page.locator("#source-lines-3").click({ position: { x: 5, y: 5 } });
    expect(await viewer.page.locator("#assembly-lines .related").count()).toBeGreaterThan(2);
  }

  beforeAll(() => {
    cwd = createTemporaryDirectory({ "app.c": PROGRAM, browser: '#!/bin/sh\necho "$1" >url.tmp && mv url.tmp url\n' });
    chmodSync(join(cwd, "browser"), 0o755);
    shell(`gcc -O1 -g -fno-omit-frame-pointer app.c -o app && ${PERF_RECORD} -g ./app`, cwd);
  });

  afterEach(async () => {
    for (const child of children.splice(0)) if (child.kill("SIGINT")) await once(child, "exit");
  });

  it("is served with source and assembly, and has the numbers of report for a time range", async () => {
    const viewer = await open(await startView("--no-open"));
    await expectReport(viewer);
    const firstSample = /(\d+)\.(\d{9}):/.exec(shell("perf script --ns -F time", cwd))!;
    const formatTime = (offset: number) =>
      String(BigInt(firstSample[1]! + firstSample[2]!) + BigInt(offset)).replace(/\d{9}$/, ".$&");
    await expectReport(viewer, "--time", (await viewer.selectRange(0.1, 0.6)).map(formatTime).join());
    await viewer.pressKeys("Escape");
    await expectCode(viewer);
    expect(existsSync(join(cwd, "url"))).toBe(false);
  });

  it("opens the browser, with no secret on its command line", async () => {
    const url = await startView("--firefox");
    expect(url).toMatch(/^https:\/\/profiler\.firefox\.com\/from-url\/http%3A%2F%2F127\.0\.0\.1%3A\d+%2F/);
    await expect.poll(() => existsSync(join(cwd, "url")), { timeout: 60_000 }).toBe(true);
    const launchUrl = readFileSync(join(cwd, "url"), "utf8").trim();
    expect(url).not.toContain(new URL(launchUrl).pathname.slice(1));
    expect((await fetch(launchUrl, { redirect: "manual" })).headers.get("Location")).toBe(url);

    const { port } = new URL(launchUrl);
    const { status, stderr } = perfloom(["view", "--no-open", "--port", port], { cwd });
    expect([status, stderr]).toEqual([1, `perfloom: cannot listen on port ${port}: it is in use; choose another\n`]);
  });

  it("is one file, which holds source text only with --embed-source", async () => {
    runCommand("convert", "--embed-source", "-o", "saved.perfloom");
    for (const input of ["perf.data", "saved.perfloom"]) {
      expect(runCommand("convert", input, "-f", "html", "-o", "-").includes("source marker")).toBe(false);
    }
    const viewer = await open(runCommand("convert", "-f", "html", "-o", "-", "--embed-source", "--drop", "first"));
    await expectReport(viewer, "--drop", "first");
    await expectCode(viewer);
  });

  it("compares two runs, as a file and served", async () => {
    const pages = [
      runCommand("diff", "perf.data", "perf.data", "-o", "-"),
      await startView("perf.data", "--vs", "perf.data", "--no-open"),
    ];
    for (const page of pages) expect(await (await open(page)).getRows()).toContain("second noise 0% 0%");
  });

  it.each([
    [["--port", "70000"], 2, "Expected a port"],
    [["--firefox", "--vs", "perf.data"], 2, "cannot be used with"],
    [["--comm", "absent"], 1, "no sample matches --comm"],
    [["absent.data"], 1, "absent.data"],
  ])("rejects %j", (args, expectedStatus, message) => {
    const { status, stderr } = perfloom(["view", "--no-open", ...args], { cwd, timeout: 60_000 });
    expect([status, stderr]).toEqual([expectedStatus, expect.stringContaining(message)]);
  });
});
