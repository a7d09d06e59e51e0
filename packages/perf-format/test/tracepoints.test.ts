import { ByteWriter, encodeText } from "@perfloom/bytes";
import { EventType, Feature, RecordType, SampleField } from "@perfloom/records";
import { describe, expect, it } from "vitest";
import { encodePerfData, type HeaderInit } from "../src/index.ts";
import { readSamples } from "./support.ts";

const FORMAT = `name: demo
ID: 33
format:
\tfield:short level;\toffset:0;\tsize:2;\tsigned:1;
\tfield:char tag[2];\toffset:2;\tsize:2;\tsigned:0;
\tfield:__data_loc char[] path;\toffset:4;\tsize:4;\tsigned:0;
\tfield:__rel_loc u16[] ports;\toffset:8;\tsize:4;\tsigned:0;
\tfield:unsigned long args[2];\toffset:12;\tsize:16;\tsigned:0;
\tfield:int absent;\toffset:400;\tsize:4;\tsigned:1;

print fmt: "%d", REC->level
`;

function tracingData(littleEndian: boolean): Uint8Array {
  const format = encodeText(FORMAT);
  const writer = new ByteWriter(littleEndian)
    .text("\x17\x08Dtracing")
    .cString("0.6")
    .u8(littleEndian ? 0 : 1)
    .u8(8)
    .u32(4096);
  writer.cString("header_page").u64(0).cString("header_event").u64(0).u32(0);
  return writer.u32(1).cString("app").u32(1).u64(format.length).bytes(format).written();
}

function recording(littleEndian: boolean) {
  const raw = new ByteWriter(littleEndian)
    .u16(-2)
    .text("ok")
    .u32((4 << 16) | 28)
    .u32((4 << 16) | 20);
  raw.u64(1).u64(-1).cString("/ab").u16(80).u16(443);
  const attr = { type: EventType.TRACEPOINT, config: 33n, sampleType: SampleField.RAW };
  const header: HeaderInit = { littleEndian, events: [{ attr }] };
  return { header, sample: { kind: "sample", raw: raw.written() } as const };
}

const FIELDS = { level: -2, tag: "ok", path: "/ab", ports: [80, 443], args: [1n, 2n ** 64n - 1n] };

describe("a tracepoint's fields", () => {
  it.each([
    ["file", true],
    ["file", false],
    ["pipe", true],
    ["pipe", false],
  ] as const)("are decoded from a %s, little-endian: %s", async (layout, littleEndian) => {
    const { header, sample } = recording(littleEndian);
    const features = { raw: { [Feature.TRACING_DATA]: tracingData(littleEndian) } };
    const [read] = await readSamples(encodePerfData([sample], { layout, header: { ...header, features } }));
    expect(read?.fields).toEqual(FIELDS);
  });

  it("are decoded with the tracing data in simpleperf's record", async () => {
    const { header, sample } = recording(true);
    const formats = tracingData(true);
    const data = new ByteWriter().u32(formats.length).bytes(formats).align(64).written();
    const [read] = await readSamples(
      encodePerfData([{ kind: "unknown", type: RecordType.SIMPLEPERF_TRACING_DATA, data }, sample], { header }),
    );
    expect(read?.fields).toEqual(FIELDS);
  });
});
