import { PerfloomError } from "@perfloom/bytes";

export function createParseError(message: string): PerfloomError {
  return new PerfloomError("bad-dwarf", message);
}

export function hex(value: number): string {
  return `0x${value.toString(16)}`;
}
