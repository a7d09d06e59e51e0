import { createHash } from "node:crypto";
import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { SampleRecord } from "@perfloom/records";
import {
  createTemporaryDirectory,
  getSharedPath,
  isMissingPrerequisite,
  PERF_RECORD,
  run,
  shell,
} from "@perfloom/testing";
import { PERF_VERSIONS } from "@perfloom/testing/perf-versions";
import { beforeAll, describe, expect, it } from "vitest";
import { encodePerfData, type RecordInit, readPerfData } from "../src/index.ts";
import { openPerfData, writePerfData } from "../src/node/index.ts";
import { BUILD_SPIN, collectValues, SPIN_C } from "./support.ts";

const seconds = (time = 0n) => `${time / 10n ** 9n}.${String(time % 10n ** 9n).padStart(9, "0")}`;
const formatSample = ({ tid, time, period, event, ip }: SampleRecord) =>
  `${tid} ${seconds(time)}: ${period} ${event.name}: ${ip?.toString(16)}`;

/** What perf says of each sample, in the form of `formatSample`. */
function perfLines(perf: string, path: string): string[] {
  const input = readFileSync(statSync(path).isDirectory() ? join(path, "data") : path);
  const isPipe = input[8] === 16 || input[15] === 16;
  const script = ["script", "-f", "-G", "--ns", "-F", "tid,time,period,event,ip", "-i", isPipe ? "-" : path];
  return run(perf, script, isPipe ? { input } : {})
    .trim()
    .split("\n")
    .map((line) => line.trim().replace(/ +/g, " "));
}

async function ourLines(path: string): Promise<string[]> {
  const recording = await openPerfData(path);
  const samples = await collectValues(recording.samples());
  await recording.close();
  expect(recording.damage).toEqual([]);
  return samples.map(formatSample);
}

const corpus = (name: string) => getSharedPath("corpus", name);
const getRecords = async (name: string) => collectValues((await openPerfData(corpus(name))).records());

for (const { version, perf } of PERF_VERSIONS) {
  describe.skipIf(isMissingPrerequisite(perf, "gcc"))(`against ${version} perf`, () => defineRecordingTests(perf));
  describe.skipIf(isMissingPrerequisite(perf, getSharedPath("corpus")))(`public recordings, with ${version} perf`, () =>
    defineCorpusTests(perf),
  );
}

function defineRecordingTests(perf: string): void {
  const record = PERF_RECORD.replace("perf", `'${perf}'`);
  const RECORDINGS = {
    plain: `${record} -g -m 4 -o plain`,
    zstd: `${record} --call-graph dwarf -z -o zstd`,
    threads: `${record} -g --threads -o threads`,
    "zstd-threads": `${record} -g --threads -z -o zstd-threads`,
    pipe: `${record} -g -o - >pipe`,
    "zstd-pipe": `${record} -g -z -o - >zstd-pipe`,
    fields: `${record} -k mono -d --sample-cpu --sample-identifier --switch-events --namespaces --all-cgroups --buildid-mmap -I --data-page-size --code-page-size -W -s -o fields`,
    events: `${record} -e page-faults/period=1/ -e task-clock/freq=499/ -o events`,
    group: `${record.replace("cpu-clock", "'{cpu-clock,page-faults}:S'")} -o group`,
  };
  let directory: string;
  const at = (name: string) => join(directory, name);
  const originalLines = new Map<string, string[]>();
  const getOriginalLines = (name: string) =>
    originalLines.getOrInsertComputed(name, () => perfLines(perf, at(name)).sort());

  beforeAll(() => {
    directory = createTemporaryDirectory({ "spin.c": SPIN_C });
    shell([BUILD_SPIN, ...Object.values(RECORDINGS).map((command) => `${command} ./spin`)].join("\n"), directory);
  });

  it.each(Object.keys(RECORDINGS))("gives the samples of %s in time order", async (name) => {
    const lines = await ourLines(at(name));
    expect(lines.length).toBeGreaterThan(50);
    expect(lines.toSorted()).toEqual(getOriginalLines(name));
    const times = lines.map((line) => Number.parseFloat(line.split(" ")[1]!));
    expect(times).toEqual(times.toSorted((a, b) => a - b));
  });

  it.each(
    ["plain", "zstd", "threads", "pipe", "group", "fields", "events"].flatMap((name) =>
      (["file", "pipe"] as const).flatMap((layout) => [false, true].map((compress) => ({ name, layout, compress }))),
    ),
  )(
    "writes a copy of $name as a $layout, compressed: $compress, that perf reads the same",
    async ({ name, ...options }) => {
      await writePerfData(at("copy"), (await openPerfData(at(name))).records(), options);
      const expected = getOriginalLines(name);
      expect(perfLines(perf, at("copy")).sort()).toEqual(expected);
      expect((await ourLines(at("copy"))).sort()).toEqual(expected);
    },
  );

  it("keeps a copy of a compressed recording compressed", async () => {
    await writePerfData(at("copy"), (await openPerfData(at("zstd"))).records());
    expect(statSync(at("copy")).size).toBeLessThan(2 * statSync(at("zstd")).size);
  });

  it("splits a zstd frame that exceeds one record", () => {
    const records = Array.from({ length: 300 }, (_, index): RecordInit => {
      const userStack = createHash("shake128", { outputLength: 4096 }).update(String(index)).digest();
      return { kind: "sample", pid: 5, time: BigInt(index + 1), ip: 0x10n, period: 1n, userStack };
    });
    writeFileSync(at("made"), encodePerfData(records, { compress: true }));
    expect(perfLines(perf, at("made"))).toEqual(records.map(({ time }) => `5 ${seconds(time)}: 1 cpu-clock: 10`));
  });

  it("gives a clock's samples under --no-period the period that the kernel records without it", async () => {
    shell(`${record} --no-period -o no-period ./spin`, directory);
    const getPeriods = (lines: string[]) => new Set(lines.map((line) => line.split(" ")[2]));
    expect(getPeriods(await ourLines(at("no-period")))).toEqual(getPeriods(perfLines(perf, at("plain"))));
  });

  it("keeps names, stacks and build ids in a copy of raw records", async () => {
    const recording = await openPerfData(at("zstd"));
    async function* raw() {
      for await (const cursor of recording.cursors({ order: "file" })) while (cursor.next()) yield cursor.raw();
    }
    await writePerfData(at("copy"), raw(), { header: recording.header });
    const script = (name: string) => run(perf, ["script", "--no-inline", "-i", at(name)]);
    expect(script("copy")).toContain("leaf");
    expect(script("copy")).toBe(script("zstd"));
  });

  it.each([true, false])("makes a recording from nothing that perf reads, little-endian: %s", (littleEndian) => {
    const records: RecordInit[] = [
      { kind: "comm", time: 1n, pid: 5, comm: "app" },
      { kind: "mmap2", time: 2n, pid: 5, start: 0x1000n, length: 0x1000n, path: "/opt/app" },
      {
        kind: "sample",
        time: 3n,
        pid: 5,
        ip: 0x1004n,
        period: 7n,
        event: "cycles",
        branches: [{ from: 0x1010n, to: 0x1020n, mispredicted: true, cycles: 9 }],
      },
    ];
    writeFileSync(
      at("made"),
      encodePerfData(records, { littleEndian, header: { buildIds: [{ id: "ab".repeat(20), path: "/opt/app" }] } }),
    );
    expect(run(perf, ["script", "-F", "comm,period,event,ip,dso", "-i", at("made")])).toMatch(
      /app +7 cycles: +1004 \(\/opt\/app\)/,
    );
    expect(run(perf, ["script", "-F", "brstack", "-i", at("made")])).toContain("0x1010/0x1020/M/-/-/9");
    expect(run(perf, ["buildid-list", "-i", at("made")])).toContain(`${"ab".repeat(20)} /opt/app`);
  });

  it("reads gzip, and all that a truncated gzip file holds", async () => {
    const packed = gzipSync(readFileSync(at("plain")));
    writeFileSync(at("gz"), packed);
    expect(await ourLines(at("gz"))).toEqual(await ourLines(at("plain")));
    writeFileSync(at("gz"), packed.subarray(0, packed.length / 2));
    const cut = await openPerfData(at("gz"));
    expect((await collectValues(cut.samples())).length).toBeGreaterThan(20);
    expect(cut.damage).toMatchObject([{ code: "cut-short" }]);
    await cut.close();
  });

  it("says when the files of --threads are missing", async () => {
    copyFileSync(at("threads/data"), at("alone"));
    expect((await openPerfData(at("alone"))).damage).toMatchObject([{ code: "threads-missing" }]);
  });

  it("leaves no file behind when the records fail", async () => {
    const empty = createTemporaryDirectory();
    await expect(writePerfData(join(empty, "out"), [{ kind: "sample", event: 9 }])).rejects.toMatchObject({
      code: "unknown-event",
    });
    expect(readdirSync(empty)).toEqual([]);
  });
}

function defineCorpusTests(perf: string): void {
  it("give a copy that perf reads, even where perf 6.1 rejects the original", async () => {
    const path = join(createTemporaryDirectory(), "copy");
    await writePerfData(path, await getRecords("linux-perf-data/sleep.data"));
    expect(perfLines(perf, path)).toEqual(await ourLines(corpus("linux-perf-data/sleep.data")));
  });

  it("decode a tracepoint's fields as perf does", async () => {
    const path = join(createTemporaryDirectory(), "copy");
    const records = (await getRecords("LinuxTracepoints/perf.data")).filter(
      (record) => record.event?.name === "sched:sched_switch" || record.kind !== "sample",
    );
    await writePerfData(path, records);
    const expected = run(perf, ["script", "-F", "trace", "-i", path], {
      env: { TRACEEVENT_PLUGIN_DIR: "/nonexistent" },
    });
    const switches = records.flatMap((record) => (record.kind === "sample" ? [record.fields!] : []));
    expect(switches.length).toBeGreaterThan(10);
    const numbers = (line: string) =>
      /prev_comm=(.*) prev_pid=(\d+) .* next_comm=(.*) next_pid=(\d+)|^(.*):(\d+) \[.* ==> (.*):(\d+) \[/
        .exec(line.trim())!
        .slice(1)
        .filter(Boolean)
        .join();
    expect(
      switches.map((fields) => [fields.prev_comm, fields.prev_pid, fields.next_comm, fields.next_pid].join()),
    ).toEqual(expected.trim().split("\n").map(numbers));
  });
}

describe.skipIf(isMissingPrerequisite(getSharedPath("corpus")))("public recordings", () => {
  it("survive a copy", async () => {
    const entries: { file: string; kind: string }[] = JSON.parse(readFileSync(corpus("expected.json"), "utf8"));
    for (const { file } of entries.filter(({ kind }) => kind !== "jitdump")) {
      const original = await openPerfData(corpus(file));
      const copy = await readPerfData(encodePerfData(await collectValues(original.records({ order: "file" }))));
      const [before, after] = await Promise.all(
        [original, copy].map(async (each) => (await collectValues(each.samples())).map(formatSample).join()),
      );
      expect(after === before, file).toBe(true);
      expect([...original.damage, ...copy.damage], file).toEqual([]);
    }
  });

  it("keep the whole path of an MMAP2 from before Linux 3.16, where perf drops 8 bytes", async () => {
    expect(await getRecords("hotspot/perf.data.true.v2")).toContainEqual(
      expect.objectContaining({ kind: "mmap2", path: "/usr/lib64/ld-2.17.so" }),
    );
  });

  it("take features from the record types of an early pipe format", async () => {
    const { header } = await openPerfData(corpus("perf_data_converter/perf.data.piped.host-3.2"));
    expect(header.features).toMatchObject({ osRelease: "3.2.5-gg987", arch: "x86_64", cpus: { online: 32 } });
  });
});
