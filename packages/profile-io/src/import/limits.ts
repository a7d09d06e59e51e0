import { PerfloomError } from "@perfloom/bytes";

/** They bound the memory that a small compressed file can claim. docs/inputs.md lists them. */
export const LIMITS = {
  "frames in one stack": 2 ** 16,
  "inlined frames in one location": 2 ** 10,
  "bytes in one name": 2 ** 20,
  "distinct stack prefixes": 2 ** 25,
  "distinct samples": 2 ** 25,
  "entries in one table": 2 ** 22,
  "sample types": 2 ** 12,
  "bytes of JSON": 2 ** 28,
  "JSON values": 2 ** 25,
  "levels of JSON nesting": 32,
} as const;

export function checkLimit(quantity: keyof typeof LIMITS, value: number): void {
  const limit = LIMITS[quantity];
  if (value <= limit) return;
  throw new PerfloomError("too-large", `it has more than ${limit.toLocaleString("en-US")} ${quantity}`);
}
