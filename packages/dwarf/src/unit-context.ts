import type { Address, ByteReader } from "@perfloom/bytes";
import type { Section } from "./section.ts";
import type { UnitHeader } from "./unit-header.ts";

/** What decoding attribute values, range lists and line headers requires of their unit. `Unit` implements it. */
export interface UnitContext {
  readonly file: { section(name: string): Section };
  readonly header: UnitHeader;
  readonly root: {
    number(attribute: number): number | undefined;
    string(attribute: number): string | undefined;
  };
  readonly skeleton: UnitContext | undefined;
  readonly baseAddress: Address;
  readonly highestAddress: Address;
  attempt<T>(part: string, decode: () => T): T | undefined;
  isKept(address: Address): boolean;
  countRange(): void;
  readIndexedAddress(index: number): Address;
  getReaderAt(offset: number): ByteReader;
  readInlineString(offset: number): string;
  string(form: number, value: number): string | undefined;
}
