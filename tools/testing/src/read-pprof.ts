import { gunzipSync } from "node:zlib";
import { PbfReader } from "pbf";

type Fields = Record<number, (number | Uint8Array)[] | undefined>;

const VARINT = 0;

function decodeMessage(bytes: number | Uint8Array): Fields {
  const reader = new PbfReader(bytes as Uint8Array);
  return reader.readFields((field, fields: Fields) => {
    fields[field] = fields[field] ?? [];
    fields[field].push(reader.type === VARINT ? reader.readVarint(true) : reader.readBytes());
  }, {});
}

function readPackedVarints(bytes: number | Uint8Array = new Uint8Array()): number[] {
  const reader = new PbfReader(bytes as Uint8Array);
  const values = [];
  while (reader.pos < reader.length) values.push(reader.readVarint());
  return values;
}

/** The samples of a pprof file. It has its own field numbers, from profile.proto, so as not to share the writer's mistakes. */
export function readPprof(file: Uint8Array) {
  const profile = decodeMessage(gunzipSync(file));
  const messages = (fields: Fields, field: number) => (fields[field] ?? []).map(decodeMessage);
  const number = (fields: Fields, field: number) => (fields[field]?.[0] ?? 0) as number;
  const text = (fields: Fields, field: number) =>
    Buffer.from(profile[6]![number(fields, field)] as Uint8Array).toString();
  const indexById = (field: number) =>
    new Map(messages(profile, field).map((message) => [number(message, 1), message]));
  const [mappings, locations, functions] = [indexById(3), indexById(4), indexById(5)];

  const readFrames = (location: Fields) =>
    messages(location, 4).map((line, index, lines) => ({
      name: text(functions.get(number(line, 1))!, 2),
      file: text(functions.get(number(line, 1))!, 4) || undefined,
      line: number(line, 2),
      binary: text(mappings.get(number(location, 2))!, 5),
      inlined: index < lines.length - 1,
    }));
  return {
    types: messages(profile, 1).map((type) => text(type, 1)),
    samples: messages(profile, 2).map((sample) => ({
      /** Outermost first. */
      frames: readPackedVarints(sample[1]?.[0])
        .flatMap((id) => readFrames(locations.get(id)!))
        .reverse(),
      values: readPackedVarints(sample[2]?.[0]),
      labels: Object.fromEntries(
        messages(sample, 3).map((label) => [text(label, 1), text(label, 2) || number(label, 3)]),
      ),
    })),
  };
}
