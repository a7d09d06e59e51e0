import { binaryName } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";
import { ImportBuilder } from "../import-builder.ts";
import { type PprofEvent, readEvents } from "./events.ts";
import { readLocations } from "./locations.ts";
import { PprofMessage, ProfileField } from "./messages.ts";
import { createPprofError } from "./protobuf.ts";
import { SampleDecoder } from "./samples.ts";
import { ThreadLabels } from "./threads.ts";

export { isPprof } from "./messages.ts";

const NANOSECONDS_PER_MILLISECOND = 1e6;

/**
 * Reads a pprof file that is not gzipped. A cost cannot be negative, so an event with a negative value is left out
 * and reported: `inuse_space` in the difference of two heap profiles, but not `alloc_space`.
 */
export function parsePprof(bytes: Uint8Array, name: string): Profile {
  const message = new PprofMessage(bytes);
  const { events, valueCount } = readEvents(message);
  const negativeEvents = new Set<PprofEvent>();
  const builder = readSamples(message, events, valueCount, negativeEvents);
  if (negativeEvents.size === 0) return builder.finish();

  const names = [...negativeEvents].map(({ event }) => event.name).join(", ");
  const cause = `${names} has negative values, as in a difference of two profiles`;
  const otherEvents = events.filter((event) => !negativeEvents.has(event));
  if (otherEvents.length === 0) throw createPprofError(`${cause}; pass those two to perfloom diff`);
  const error = { code: "negative-values", message: `${name}: ${cause}, and was left out` };
  return readSamples(message, otherEvents, valueCount, negativeEvents).finish({
    parseErrors: [error],
  });
}

function readSamples(
  message: PprofMessage,
  events: readonly PprofEvent[],
  valueCount: number,
  negativeEvents: Set<PprofEvent>,
): ImportBuilder {
  const builder = new ImportBuilder();
  const time = message.getIntegers(ProfileField.TIME_NANOS).at(-1) ?? 0;
  const duration = message.getIntegers(ProfileField.DURATION_NANOS).at(-1) ?? 0;
  builder.recording = {
    format: "pprof",
    ...(time > 0 && { startTime: time / NANOSECONDS_PER_MILLISECOND }),
    ...(duration > 0 && { duration }),
    labels: {},
  };
  for (const { event } of events) builder.events.push(event);
  const { locationRows, mainBinary } = readLocations(message, builder);
  const threads = new ThreadLabels(message, builder, mainBinary?.kind === "elf" ? binaryName(mainBinary) : "");
  const decoder = new SampleDecoder(valueCount);
  const { locationIds, values } = decoder;

  message.forEachSample((sample) => {
    decoder.decode(sample, threads.addLabel);
    const thread = threads.takeThread();
    let stack = decoder.depth === 0 ? builder.internEmptyStack() : NONE;
    for (let index = decoder.depth - 1; index >= 0; index--) {
      const location = locationRows.get(locationIds[index]!);
      if (location === undefined)
        throw createPprofError(`a sample refers to location ${locationIds[index]}, which does not exist`);
      stack = builder.stack(stack, location);
    }
    for (let row = 0; row < events.length; row++) {
      const { weightIndex, countIndex, scale } = events[row]!;
      const weight = values[weightIndex]!;
      const count = countIndex === undefined ? Math.sign(weight) : values[countIndex]!;
      if (weight < 0 || count < 0) negativeEvents.add(events[row]!);
      else if (weight > 0 || count > 0) builder.addSamples(row, thread, stack, count, weight * scale);
    }
  });
  return builder;
}
