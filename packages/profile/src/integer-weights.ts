import { PerfloomError } from "@perfloom/bytes";
import type { Profile } from "@perfloom/records";

/** The max fraction of an event's weight that rounding may change. */
const MAX_ROUNDING_ERROR = 0.001;

/** For a `format` that stores integers. Rejects imported weights that it would misstate. */
export function checkIntegerWeights({ events, samples }: Profile, format: string, { isSigned = false } = {}): void {
  const totals = new Float64Array(events.length);
  const errors = new Float64Array(events.length);
  const createError = (event: number, kind: string) =>
    new PerfloomError(
      "unsupported-weights",
      `${format} cannot hold the ${kind} weights of ${events[event]!.name}; write folded stacks instead`,
    );
  for (let row = 0; row < samples.length; row++) {
    const event = samples.event[row]!;
    const weight = samples.period[row]!;
    if (weight < 0 && !isSigned) throw createError(event, "negative");
    totals[event]! += Math.abs(weight);
    errors[event]! += Math.abs(weight - Math.round(weight));
  }
  const event = errors.findIndex((error, index) => error > MAX_ROUNDING_ERROR * totals[index]!);
  if (event >= 0) throw createError(event, "fractional");
}
