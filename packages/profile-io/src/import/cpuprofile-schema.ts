import { PerfloomError } from "@perfloom/bytes";
import * as v from "valibot";
import { parseJson } from "./json.ts";

const Integer = v.pipe(v.number(), v.safeInteger());
const Count = v.pipe(Integer, v.minValue(0));
/** Counted from 0; -1 if unknown. */
const Position = v.pipe(Integer, v.minValue(-1), v.maxValue(2 ** 31 - 2));
const Microseconds = v.pipe(v.number(), v.minValue(-(2 ** 53)), v.maxValue(2 ** 53));

const Node = v.object({
  id: Integer,
  callFrame: v.object({
    functionName: v.string(),
    url: v.optional(v.string(), ""),
    lineNumber: v.optional(Position, -1),
    columnNumber: v.optional(Position, -1),
  }),
  hitCount: v.optional(Count),
  children: v.optional(v.array(Integer)),
  /** In place of `children`, in profiles that were taken out of a trace. */
  parent: v.optional(Integer),
  /** The node's own samples by line, counted from 1. */
  positionTicks: v.optional(v.array(v.object({ line: Position, ticks: Count }))),
});

/** `Profiler.Profile` of the Chrome DevTools Protocol. */
const CpuProfile = v.object({
  nodes: v.array(Node),
  startTime: Microseconds,
  endTime: Microseconds,
  samples: v.optional(v.array(Integer)),
  /** The time from the previous sample, or from `startTime`. */
  timeDeltas: v.optional(v.array(Microseconds)),
});

export type CpuProfile = v.InferOutput<typeof CpuProfile>;
export type CpuProfileNode = v.InferOutput<typeof Node>;

export function createCpuProfileError(message: string): PerfloomError {
  return new PerfloomError("bad-cpuprofile", message);
}

export function decodeCpuProfile(bytes: Uint8Array): CpuProfile {
  const { success, output, issues } = v.safeParse(CpuProfile, parseJson(bytes, "bad-cpuprofile"), { abortEarly: true });
  if (success) return output;
  throw createCpuProfileError(
    `${v.getDotPath(issues[0]) ?? "its JSON"} is not valid (${issues[0].message.slice(0, 200)})`,
  );
}
