import { byteSource } from "@perfloom/bytes";
import { RecordType } from "@perfloom/records";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { encodePerfData, type RecordInit, type Recording, readPerfData } from "../src/index.ts";
import { collectValues, compressed, inPieces, readSamples } from "./support.ts";

const ROUND: RecordInit = { kind: "finished-round" };
const sampleOffset = (time: bigint, more = {}): RecordInit => ({ kind: "sample", time, ...more });

describe("time order", () => {
  it("is a stable sort of rounds that overlap, on any clock", async () => {
    // Each round reaches into the next. The wall clock's nanoseconds are too many for a number.
    const rounds = fc.array(fc.array(fc.nat(19), { minLength: 1 }), { minLength: 1 });
    const origins = fc.constantFrom(1n, 2n ** 32n - 20n, 1_800_000_000_000_000_000n);
    return await fc.assert(
      fc.property(rounds, origins, fc.integer({ min: 1, max: 200 }), async (offsets, origin, pieceSize) => {
        const times = offsets.map((round, index) => round.map((offset) => origin + BigInt(10 * index + offset)));
        let ip = 0n;
        const records = times.flatMap((round) => [...round.map((time) => sampleOffset(time, { ip: ip++ })), ROUND]);
        const expected = times
          .flat()
          .map((time, index) => ({ time, ip: BigInt(index) }))
          .sort((a, b) => Number(a.time - b.time));
        expect(await readSamples(inPieces(encodePerfData(records, { layout: "pipe" }), [pieceSize]))).toMatchObject(
          expected,
        );
      }),
    );
  });

  it("can be turned off", async () => {
    const file = encodePerfData([sampleOffset(2n), sampleOffset(1n)]);
    expect(await readSamples(file, { order: "file" })).toMatchObject([{ time: 2n }, { time: 1n }]);
  });

  it("gives a pipe's records before the pipe ends", async () => {
    const start = encodePerfData([sampleOffset(1n), ROUND, sampleOffset(2n), ROUND], { layout: "pipe" });
    const stream = new ReadableStream<Uint8Array>({ start: (controller) => controller.enqueue(start) });
    const samples = (await readPerfData(stream)).samples();
    expect((await samples.next()).value).toMatchObject({ time: 1n });
    await samples.return();
  });

  describe("without rounds", () => {
    const COUNT = 2400;
    const userStack = new Uint8Array(40_000);
    const readTimes = (file: (index: number) => number) =>
      encodePerfData(Array.from({ length: COUNT }, (_, index) => sampleOffset(BigInt(1 + file(index)), { userStack })));

    /** Checks the order, and returns how many bytes of buffers held the records. */
    async function readInOrder(recording: Recording): Promise<number> {
      const buffers = new Set<ArrayBufferLike>();
      const times: number[] = [];
      for await (const cursor of recording.cursors()) {
        while (cursor.next()) {
          buffers.add(cursor.bytes.buffer);
          if (cursor.type === RecordType.SAMPLE) times.push(cursor.time);
        }
      }
      expect(times).toEqual(Array.from({ length: COUNT }, (_, index) => index + 1));
      expect(recording.damage).toEqual([]);
      return [...buffers].reduce((sum, buffer) => sum + buffer.byteLength, 0);
    }

    it("holds little of a file in which each CPU's records follow the last one's", async () => {
      const file = readTimes((index) => (index % (COUNT / 3)) * 3 + Math.floor(index / (COUNT / 3)));
      const recording = await readPerfData(byteSource(file));
      expect(await readInOrder(recording)).toBeLessThan(file.length / 3);
      expect(recording.progress.bytesRead).toBe(recording.progress.totalBytes);
    });

    it("orders a compressed file", async () => {
      await readInOrder(
        await readPerfData(
          await compressed(
            readTimes((index) => index + 99 - 2 * (index % 100)),
            60_000,
          ),
        ),
      );
    });
  });
});

describe("reading again", () => {
  const pipe = encodePerfData([sampleOffset(1n)], { layout: "pipe" });

  it("gives the same from a source", async () => {
    const recording = await readPerfData(pipe);
    expect(await collectValues(recording.records())).toEqual(await collectValues(recording.records()));
    expect(recording.header.events).toHaveLength(1);
  });

  it("is rejected for a stream", async () => {
    const recording = await readPerfData(inPieces(pipe, [50]));
    await collectValues(recording.records());
    await expect(collectValues(recording.records())).rejects.toMatchObject({ code: "already-read" });
  });
});
