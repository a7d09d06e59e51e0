import { PerfloomError } from "@perfloom/bytes";

export function createEventError(event: string, description: string): PerfloomError {
  return new PerfloomError("bad-event", `cannot count "${event}": ${description}`);
}
