import type { ProfileEvent } from "@perfloom/records";
import { checkLimit } from "../limits.ts";
import { decodeValueType, type PprofMessage, ProfileField } from "./messages.ts";
import { createPprofError } from "./protobuf.ts";

/** An event, and which of a sample's values it takes. */
export interface PprofEvent {
  readonly event: ProfileEvent;
  readonly weightIndex: number;
  /** Undefined if the file does not count its samples. */
  readonly countIndex: number | undefined;
  /** Converts a value to the event's unit. */
  readonly scale: number;
}

/** perfloom's own files name each event: its count's sample type, its weight's, and its name in perf. */
const EVENT_COMMENT = /^#perfloom\.event (\S+) (\S+) (.*)$/s;
const NANOSECONDS_PER_UNIT = new Map([
  ["nanosecond", 1],
  ["ns", 1],
  ["microsecond", 1e3],
  ["us", 1e3],
  ["millisecond", 1e6],
  ["ms", 1e6],
  ["second", 1e9],
  ["s", 1e9],
]);

/** The events of a file's sample types, the default one first, and the number of values in a sample. */
export function readEvents(message: PprofMessage): { events: PprofEvent[]; valueCount: number } {
  checkLimit("sample types", message.getIntegers(ProfileField.SAMPLE_TYPE).length);
  const types = message
    .mapMessages(ProfileField.SAMPLE_TYPE, (type) => decodeValueType(type))
    .map(({ type, unit }) => ({ type: message.getString(type), unit: message.getString(unit) }));
  if (types.length === 0) throw createPprofError("it has no sample type");
  const comments = new Map<string | undefined, { countType?: string; perfName?: string }>();
  for (const comment of message.getIntegers(ProfileField.COMMENT)) {
    const [, countType, weightType, perfName] = EVENT_COMMENT.exec(message.getString(comment)) ?? [];
    comments.set(weightType, { countType, perfName });
  }

  const events: PprofEvent[] = [];
  for (let index = 0; index < types.length; index++) {
    const [first, second] = [types[index]!, types[index + 1]];
    const canBeCount = first.unit === "count" && !comments.has(first.type);
    const isSampleCount = canBeCount && /^samples?$/.test(first.type);
    const isPair =
      canBeCount &&
      second !== undefined &&
      (isSampleCount || [`${second.type}_samples`, comments.get(second.type)?.countType].includes(first.type));
    const countIndex = isPair || isSampleCount ? index : undefined;
    if (isPair) index++;
    const { type, unit } = types[index]!;
    const scale = NANOSECONDS_PER_UNIT.get(unit.replace(/(?<=second)s$/, ""));
    const event = {
      name: comments.get(type)?.perfName ?? (type === "cpu" && scale ? "cpu-clock" : type),
      unit: scale ? "nanoseconds" : unit || "count",
      ...(countIndex === undefined && { lacksSampleCounts: true }),
    };
    events.push({ event, weightIndex: index, countIndex, scale: scale ?? 1 });
  }

  // As in pprof, the default is the last sample type unless the file names another.
  const defaultType = message.getString(message.getIntegers(ProfileField.DEFAULT_SAMPLE_TYPE).at(-1) ?? 0);
  const defaultIndex = defaultType === "" ? -1 : types.findIndex(({ type }) => type === defaultType);
  const first =
    events.find(({ weightIndex, countIndex }) => [weightIndex, countIndex].includes(defaultIndex)) ?? events.at(-1)!;
  return { events: [first, ...events.filter((event) => event !== first)], valueCount: types.length };
}
