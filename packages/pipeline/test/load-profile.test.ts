import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { isSymbolized, summarize } from "@perfloom/profile";
import { toPerfloom } from "@perfloom/profile-io";
import {
  createProfile,
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  run,
  shell,
} from "@perfloom/testing";
import { beforeAll, describe, expect, test } from "vitest";
import { loadProfile } from "../src/index.ts";

const SOURCE = `volatile long sink;
__attribute__((noinline)) void spin(void) { for (long i = 0; i < 60000000; i++) sink += i; }
int main(void) { spin(); }
`;

test.each([
  ["no input", [], {}],
  ["standard input twice", ["-", "-"], {}],
  ["a URL that is no file", new URL("data:,x"), {}],
  ["a label that is no text", "perf.data", { labels: { version: 2 } }],
])("%s is an error", async (_, inputs, options) => {
  await expect(loadProfile(inputs, options)).rejects.toMatchObject({ code: "bad-option" });
});

describe.skipIf(isMissingPrerequisite("perf", "gcc", "objcopy", "nm"))("loadProfile", () => {
  let directory: string;
  let recording: string;
  let periodSum: number;

  beforeAll(() => {
    directory = createTemporaryDirectory({ "app.c": SOURCE });
    recording = join(directory, "perf.data");
    shell(`gcc -O1 -g -no-pie -fno-omit-frame-pointer app.c -o app; ${PERF_RECORD} --buildid-mmap -g ./app`, directory);
    const periods = run("perf", ["script", "-F", "period", "-G"], { cwd: directory }).trim().split(/\s+/);
    periodSum = periods.reduce((sum, period) => sum + Number(period), 0);
  });

  test("merges a recording with a saved profile and folded stacks, whatever their names", async () => {
    const [saved, folded] = [join(directory, "saved.txt"), join(directory, "folded.data")];
    writeFileSync(saved, toPerfloom(await loadProfile(recording, { labels: { run: "old" } })));
    writeFileSync(folded, "main;other 7\n");
    const profile = await loadProfile([pathToFileURL(saved), recording, folded], { labels: { team: "a" } });
    const [cpu, imported] = summarize(profile).events;
    expect([cpu.period, imported.period]).toEqual([2 * periodSum, 7]);
    expect(cpu.rows.filter(({ name }) => name === "spin")).toEqual([cpu.rows[0]]);
    expect(profile.recordings.map(({ labels }) => labels)).toEqual([
      { run: "old", team: "a" },
      { team: "a" },
      { team: "a" },
    ]);
  });

  test("symbolizes unless told not to, and then only for a pattern", async () => {
    expect(isSymbolized(await loadProfile(recording, { symbolize: false }))).toBe(false);
    const hidden = await loadProfile(recording, { symbolize: false, hide: /^spin$/ });
    expect(hidden.functions.name).not.toContain("spin");
  });

  test("reports progress, and can be aborted in either stage", async () => {
    for (const abortedStage of ["read", "symbolize"]) {
      const controller = new AbortController();
      const stages = new Set();
      const onProgress = ({ stage }) => {
        stages.add(stage);
        if (stage === abortedStage) controller.abort(new Error("enough"));
      };
      await expect(loadProfile(recording, { signal: controller.signal, onProgress })).rejects.toThrow("enough");
      expect([...stages].at(-1)).toBe(abortedStage);
    }
  });

  test("embeds the source and code of what was sampled, only on request", async () => {
    expect(await loadProfile(recording)).not.toHaveProperty("sources");
    const { sources, machineCode, nativeSymbols, files } = await loadProfile(recording, { embedSource: true });
    expect(sources.text[sources.file.indexOf(files.indexOf(join(directory, "app.c")))]).toBe(SOURCE);

    const [start, size] = /^(\w+) (\w+) T spin$/m
      .exec(shell("nm -S app", directory))
      .slice(1)
      .map((hex) => Number.parseInt(hex, 16));
    shell("objcopy -O binary app image", directory);
    const imageStart = Number.parseInt(/^\s*0 \S+\s+\w+\s+(\w+)/m.exec(shell("objdump -h app", directory))[1], 16);
    const expected = readFileSync(join(directory, "image")).subarray(start - imageStart, start - imageStart + size);
    const row = machineCode.nativeSymbol.indexOf(nativeSymbols.start.indexOf(start));
    expect([...machineCode.bytes[row]]).toEqual([...expected]);
  });

  test("embeds no file that a saved profile names, though its binary is here", async () => {
    const secret = join(directory, "secret.txt");
    writeFileSync(secret, "secret");
    utimesSync(secret, 1, 1);
    const { binaries } = await loadProfile(recording);
    const crafted = {
      ...createProfile(`main@${secret}:1`),
      binaries: binaries.filter(({ path }) => path.endsWith("/app")),
    };
    writeFileSync(join(directory, "crafted.perfloom"), toPerfloom(crafted));
    const { sources } = await loadProfile([join(directory, "crafted.perfloom"), recording], { embedSource: true });
    expect(sources.text).toContain(SOURCE);
    expect(sources.text).not.toContain("secret");
  });

  test("embeds no source that changed after the build", async () => {
    writeFileSync(join(directory, "app.c"), `// edited\n${SOURCE}`);
    const { sources } = await loadProfile(recording, { embedSource: true });
    expect(sources.text.filter((text) => text.includes("sink"))).toEqual([]);
  });
});
