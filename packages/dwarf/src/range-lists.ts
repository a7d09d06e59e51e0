import type { Address } from "@perfloom/bytes";
import { Attribute } from "./constants.ts";
import { createParseError } from "./errors.ts";
import { readOffset } from "./forms.ts";
import type { UnitContext } from "./unit-context.ts";

export type RangeVisitor = (start: Address, end: Address) => void;

const ListEntry = {
  endOfList: 0,
  indexedBase: 1,
  indexedStartAndEnd: 2,
  indexedStartAndLength: 3,
  offsetPair: 4,
  base: 5,
  startAndEnd: 6,
  startAndLength: 7,
} as const;

/** Calls `visit` for each range in a list that the linker kept. `list` is an offset, or an index if `indexed`. */
export function visitRangeList(unit: UnitContext, list: number, indexed: boolean, visit: RangeVisitor): void {
  const { version, offsetSize } = unit.header;
  if (version < 5) {
    visitPairs(unit, list + (unit.skeleton?.root.number(Attribute.gnuRangesBase) ?? 0), visit);
  } else if (indexed) {
    // A split unit names no base: its offsets follow the table's header.
    const base = unit.root.number(Attribute.rangeListsBase) ?? (offsetSize === 4 ? 12 : 20);
    const offset = readOffset(unit.file.section("rnglists").at(base + list * offsetSize), offsetSize);
    visitEntries(unit, base + offset, visit);
  } else {
    visitEntries(unit, list, visit);
  }
}

/** Up to DWARF 4. The lists of a split unit stay in the linked file. */
function visitPairs(unit: UnitContext, offset: number, visit: RangeVisitor): void {
  const { addressSize } = unit.header;
  const section = (unit.skeleton ?? unit).file.section("ranges");
  let base = unit.baseAddress;
  for (let at = offset; ; at += 2 * addressSize) {
    const reader = section.at(at);
    const start = reader.address(addressSize);
    const end = reader.address(addressSize);
    unit.countRange();
    if (start === 0 && end === 0) return;
    if (start === unit.highestAddress) base = end;
    else if (end > start && unit.isKept(base + start)) visit(base + start, base + end);
  }
}

function visitEntries(unit: UnitContext, offset: number, visit: RangeVisitor): void {
  const { addressSize } = unit.header;
  const section = unit.file.section("rnglists");
  let base = unit.baseAddress;
  let baseIsKept = true;
  for (let at = offset; ;) {
    const reader = section.at(at);
    const entryStart = reader.position;
    const kind = reader.u8();
    let start = 0;
    let end = 0;
    switch (kind) {
      case ListEntry.endOfList:
        return;
      case ListEntry.offsetPair:
        start = base + reader.uleb();
        end = base + reader.uleb();
        if (!baseIsKept) end = start;
        break;
      case ListEntry.base:
      case ListEntry.indexedBase:
        base = kind === ListEntry.base ? reader.address(addressSize) : unit.readIndexedAddress(reader.uleb());
        baseIsKept = unit.isKept(base);
        break;
      case ListEntry.startAndLength:
        start = reader.address(addressSize);
        end = start + reader.uleb();
        break;
      case ListEntry.indexedStartAndLength:
        start = unit.readIndexedAddress(reader.uleb());
        end = start + reader.uleb();
        break;
      case ListEntry.startAndEnd:
        start = reader.address(addressSize);
        end = reader.address(addressSize);
        break;
      case ListEntry.indexedStartAndEnd:
        start = unit.readIndexedAddress(reader.uleb());
        end = unit.readIndexedAddress(reader.uleb());
        break;
      default:
        throw createParseError(`a range list has an entry of the unknown kind ${kind}`);
    }
    at += reader.position - entryStart;
    unit.countRange();
    if (end > start && unit.isKept(start)) visit(start, end);
  }
}
