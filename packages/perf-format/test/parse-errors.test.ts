import { gzipSync } from "node:zlib";
import { encodeText, PerfloomError } from "@perfloom/bytes";
import { RecordType } from "@perfloom/records";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  describeEvent,
  encodePerfData,
  type PerfDataInput,
  type RecordInit,
  readPerfData,
  summarize,
} from "../src/index.ts";
import {
  collectValues,
  compressed,
  compressedRecord,
  getDataSection,
  inPieces,
  ZSTD_FRAME_START,
  zstdBlock,
} from "./support.ts";

const COUNT = 40;
/** Its header, ip, thread, time and period. */
const SAMPLE_SIZE = 40;
const samples = Array.from(
  { length: COUNT },
  (_, index): RecordInit => ({ kind: "sample", time: BigInt(index + 1), ip: 5n }),
);
const header = { features: { hostname: "host" } };
const file = encodePerfData(samples, { header });
const dataOffset = getDataSection(file).byteOffset;

async function salvage(input: PerfDataInput): Promise<[number, ...string[]]> {
  const recording = await readPerfData(input);
  const { length } = await collectValues(recording.samples());
  return [length, ...recording.damage.map(({ code }) => code)];
}

function changed(bytes: Uint8Array, at: number, values: number[]): Uint8Array {
  const copy = bytes.slice();
  copy.set(values, at);
  return copy;
}

describe("a truncated recording gives every whole record and a parse error", () => {
  it("as a file", async () => {
    for (let kept = 0; kept < COUNT * SAMPLE_SIZE; kept += 13) {
      expect(await salvage(file.subarray(0, dataOffset + kept))).toEqual([Math.floor(kept / SAMPLE_SIZE), "cut-short"]);
    }
    expect(await salvage(file.subarray(0, -1))).toEqual([COUNT, "features-lost"]);
  });

  it("as a pipe", async () => {
    const pipe = encodePerfData(samples, { layout: "pipe" });
    expect(await salvage(inPieces(pipe.subarray(0, -SAMPLE_SIZE - 1), [7]))).toEqual([COUNT - 2, "cut-short"]);
  });

  it("inside a compressed record", async () => {
    const pipe = await compressed(file, 5000, RecordType.COMPRESSED, "pipe");
    expect(await salvage(pipe.subarray(0, -SAMPLE_SIZE - 1))).toEqual([COUNT - 2, "cut-short"]);
  });

  it("when perf was killed", async () => {
    const unfinished = changed(file, 48, [0, 0]).subarray(0, dataOffset + 10.5 * SAMPLE_SIZE);
    expect(await salvage(unfinished)).toEqual([10, "unfinished"]);
  });
});

describe("corruption in the middle", () => {
  it("costs only the records that it touches", async () => {
    expect(await salvage(changed(file, dataOffset + 10 * SAMPLE_SIZE + 6, [0, 0]))).toEqual([COUNT - 1, "bad-record"]);
    const pipe = encodePerfData(samples, { layout: "pipe" });
    pipe.fill(0, pipe.length - 20 * SAMPLE_SIZE, pipe.length - 15 * SAMPLE_SIZE);
    expect(await salvage(inPieces(pipe, [3]))).toEqual([COUNT - 5, "bad-record"]);
  });

  it("drops a sample that turns to zeros", async () => {
    const zeroed = file.slice().fill(0, dataOffset + 10.5 * SAMPLE_SIZE);
    expect(await salvage(zeroed)).toEqual([10, "features-lost", "bad-record"]);
  });

  it("drops a sample whose callchain does not fit", async () => {
    const chained = encodePerfData([1n, 2n].map((time) => ({ kind: "sample", time, callchain: [1n] })));
    expect(await salvage(changed(chained, getDataSection(chained).byteOffset + SAMPLE_SIZE, [2]))).toEqual([
      1,
      "bad-sample",
    ]);
  });

  it("is told once, however often it is read", async () => {
    const recording = await readPerfData(changed(file, dataOffset + 6, [0, 0]), { name: "x.data" });
    await collectValues(recording.records());
    await collectValues(recording.records());
    expect(recording.damage).toEqual([
      { code: "bad-record", message: expect.stringMatching(/^x\.data: skipped 1 corrupt range/) },
    ]);
  });
});

describe("zstd", () => {
  it("reads records that straddle compressed ones, in both forms", async () =>
    await fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 700 }),
        fc.constantFrom(RecordType.COMPRESSED, RecordType.COMPRESSED2),
        fc.nat(99),
        async (size, type, piece) => {
          expect(await salvage(inPieces(await compressed(file, size, type, "pipe"), [piece + 1]))).toEqual([COUNT]);
        },
      ),
      { numRuns: 30 },
    ));

  it("stops at a bomb", async () => {
    // Bytes of 0x08 read as records of an unknown type.
    const blocks = Buffer.concat(Array.from({ length: 16_000 }, () => zstdBlock(Uint8Array.of(8), 2 ** 17)));
    const recording = await readPerfData(
      encodePerfData([ZSTD_FRAME_START, blocks, blocks].map((payload) => compressedRecord(payload))),
    );
    await summarize(recording);
    expect(recording.damage).toMatchObject([{ code: "zstd-bomb" }]);
  });

  it("does not decompress what it has decompressed", async () => {
    expect(await salvage(await compressed(await compressed(file, 500), 500))).toEqual([0, "bad-zstd"]);
  });
});

it("takes a recording without records, and a gzipped one, as whole", async () => {
  expect(await salvage(encodePerfData([]))).toEqual([0]);
  expect(await salvage(new Blob([gzipSync(file)]))).toEqual([COUNT]);
});

it.each([
  ["not-perf-data", new Uint8Array()],
  ["not-perf-data", encodeText("cycles 100\n")],
  ["is-jitdump", encodeText("DTiJ....")],
  ["cut-in-header", file.subarray(0, 50)],
  ["cut-in-header", file.subarray(0, dataOffset - 1)],
  ["bad-header", changed(file, 16, [1])],
  ["bad-gzip", Uint8Array.of(0x1f, 0x8b, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10)],
])("rejects with %s", async (code, bytes) => {
  await expect(readPerfData(bytes, { name: "x.data" })).rejects.toMatchObject({
    code,
    message: expect.stringContaining("x.data"),
  });
});

it("gives only results or its own errors for mutated recordings", async () => {
  const registers = { mask: 3n, values: [1n, 2n] };
  const rich: RecordInit[] = [1n, 2n, 3n].flatMap((time): RecordInit[] => [
    { kind: "comm", time, comm: "app" },
    { kind: "mmap2", time, buildId: "aabb", path: "/bin/app" },
    {
      kind: "sample",
      event: "a",
      time,
      callchain: [1n, -640n, 9n],
      raw: new Uint8Array(4),
      read: { values: [{ value: time }, { value: time }] },
    },
    {
      kind: "sample",
      event: "b",
      time,
      branches: [{ from: 1n }],
      branchIndex: 1n,
      userRegisters: registers,
      userStack: new Uint8Array(16),
      interruptRegisters: registers,
      aux: new Uint8Array(8),
    },
    { kind: "callchain-deferred", time, cookie: 9n, callchain: [4n] },
    { kind: "auxtrace", data: new Uint8Array(8) },
    { kind: "cpu-map", cpus: [0, 1] },
    { kind: "event-update", eventId: 1n, scale: 2 },
    { kind: "finished-round" },
  ]);
  const full = {
    features: { cmdline: ["perf"], groups: [{ name: "g", leader: 0, size: 2 }] },
    buildIds: [{ id: "aabb", path: "/x" }],
  };
  const plain = encodePerfData(rich, { header: full });
  const originals = [
    plain,
    encodePerfData(rich, { header: full, layout: "pipe", littleEndian: false }),
    await compressed(plain, 300),
  ];
  const change = fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 255)));

  await fc.assert(
    fc.property(
      fc.constantFrom(...originals),
      fc.array(change, { minLength: 1, maxLength: 12 }),
      async (original, changes) => {
        const bytes = original.slice();
        for (const [at, value] of changes) bytes[at % bytes.length] = value;
        try {
          const recording = await readPerfData(bytes);
          for (const event of recording.header.events) describeEvent(event, recording.header);
          await collectValues(recording.records({ filter: { comm: "app" }, filterAllRecords: true }));
          await collectValues(recording.samples());
          await summarize(recording);
        } catch (error) {
          if (!(error instanceof PerfloomError && error.message.startsWith("the input "))) throw error;
        }
      },
    ),
    { numRuns: 1000 },
  );
});
