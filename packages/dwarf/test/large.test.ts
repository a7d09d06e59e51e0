import { ByteWriter, boundedStore } from "@perfloom/bytes";
import { DebugInfo } from "@perfloom/dwarf";
import { expect, test } from "vitest";
import { Attribute, Form, Tag } from "../src/constants.ts";

const UNIT_COUNT = 64;
const UNIT_SIZE = 2 ** 20;
const HEADER_SIZE = 11;
const ROOT_SIZE = 9;
const CODE_SIZE = 0x100;
const VARIABLE_TAG = 0x34;
const LOCATION = 0x02;

const addressOf = (unit: number) => (unit + 1) * CODE_SIZE;

function abbreviations(): Uint8Array {
  const code = [Attribute.lowPc, Form.addr, Attribute.highPc, Form.data4];
  const table = [
    [1, Tag.compileUnit, 1, ...code],
    [2, Tag.subprogram, 0, Attribute.name, Form.string],
    [3, Tag.subprogram, 0, ...code, Attribute.abstractOrigin, Form.refAddr],
    [4, VARIABLE_TAG, 0, LOCATION, Form.block4],
  ];
  return new Uint8Array([...table.flatMap((abbreviation) => [...abbreviation, 0, 0]), 0]);
}

/** As after LTO: each unit's function takes its name from an entry in the next unit. */
function units(): Uint8Array {
  const writer = new ByteWriter(true, UNIT_COUNT * UNIT_SIZE);
  for (let unit = 0; unit < UNIT_COUNT; unit++) {
    const origin = ((unit + 1) % UNIT_COUNT) * UNIT_SIZE + HEADER_SIZE + ROOT_SIZE;
    writer
      .u32(UNIT_SIZE - 4)
      .u16(4)
      .u32(0)
      .u8(4);
    writer.u8(1).u32(addressOf(unit)).u32(CODE_SIZE);
    writer.u8(2).cString(`declared_in_${unit}`);
    writer.u8(3).u32(addressOf(unit)).u32(CODE_SIZE).u32(origin);
    const filler = (unit + 1) * UNIT_SIZE - writer.length - 6;
    writer.u8(4).u32(filler).zeros(filler).u8(0);
  }
  return writer.written();
}

test("only the units that are hit get read, and their buffers are recycled", () => {
  const contents = new Map([
    ["abbrev", abbreviations()],
    ["info", units()],
  ]);
  let wholeUnitsRead = 0;
  const buffers = new Set<ArrayBufferLike>();
  const info = new DebugInfo({
    littleEndian: true,
    section(name) {
      const bytes = contents.get(name) ?? new Uint8Array();
      return boundedStore(bytes.length, (position, length, target) => {
        wholeUnitsRead += Math.floor(length / UNIT_SIZE);
        const part = bytes.subarray(position, position + length);
        if (target) buffers.add(target.buffer);
        target?.set(part);
        return target ?? part;
      });
    },
  });
  const nameIn = (unit: number) => info.lookup(addressOf(unit) + 1)?.function?.name;

  expect([nameIn(0), nameIn(0)]).toEqual(["declared_in_1", "declared_in_1"]);
  expect(wholeUnitsRead).toBe(1);
  for (let unit = 1; unit < UNIT_COUNT; unit++) expect(nameIn(unit)).toBe(`declared_in_${(unit + 1) % UNIT_COUNT}`);
  expect(wholeUnitsRead).toBe(UNIT_COUNT);
  expect(nameIn(0)).toBe("declared_in_1");
  expect(wholeUnitsRead).toBe(UNIT_COUNT + 1);
  expect(buffers.size).toBeGreaterThan(0);
  expect(buffers.size).toBeLessThan(UNIT_COUNT / 4);
  expect(info.problems).toEqual([]);
});
