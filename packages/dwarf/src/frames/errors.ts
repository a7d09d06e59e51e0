import { PerfloomError } from "@perfloom/bytes";

export function createParseError(cause: string): PerfloomError {
  return new PerfloomError("bad-call-frames", cause);
}
