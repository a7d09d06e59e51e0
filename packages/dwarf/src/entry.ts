import type { Address, ByteReader } from "@perfloom/bytes";
import type { Abbreviations } from "./abbreviations.ts";
import { Attribute, Form } from "./constants.ts";
import { createParseError } from "./errors.ts";
import { Encoding, getEncoding, isReadInPlace, readIndirectForm, readValue } from "./forms.ts";
import { type RangeVisitor, visitRangeList } from "./range-lists.ts";
import type { UnitContext } from "./unit-context.ts";

const MAX_LINE = 2 ** 31 - 1;

const Operation = { const4u: 0x0c, plus: 0x22, addrx: 0xa1, gnuAddrIndex: 0xfb } as const;

/** One debugging information entry. Its values are raw numbers until they are asked for. */
export class Entry<Unit extends UnitContext & { readonly abbreviations: Abbreviations }> {
  readonly unit: Unit;
  readonly offset: number;
  readonly tag: number;
  readonly #attributes: readonly number[];
  readonly #forms: readonly number[];
  readonly #values: number[];

  /** Decodes the entry that `reader` stands at. */
  constructor(unit: Unit, offset: number, reader: ByteReader) {
    this.unit = unit;
    this.offset = offset;
    const shift = offset - reader.position;
    const { tag, layout } = unit.abbreviations.get(reader.uleb());
    const { attributes, forms, encodings, constants } = layout;
    this.#values = constants.slice();
    this.tag = tag;
    this.#attributes = attributes;
    this.#forms = forms;
    for (let index = 0; index < encodings.length; index++) {
      let encoding = encodings[index]!;
      if (encoding === Encoding.indirect) {
        const form = readIndirectForm(reader);
        this.#forms = this.#forms.with(index, form);
        encoding = getEncoding(form, unit.header);
      }
      if (encoding !== 0) this.#values[index] = readValue(reader, encoding, unit.header);
      if (isReadInPlace(encoding)) this.#values[index]! += shift;
    }
  }

  has(attribute: number): boolean {
    return this.#attributes.includes(attribute);
  }

  number(attribute: number): number | undefined {
    const index = this.#attributes.indexOf(attribute);
    return index < 0 ? undefined : this.#values[index];
  }

  /** 0 if it has none, or one that no source file can have. */
  line(attribute: number): number {
    const line = this.number(attribute) ?? 0;
    return line > 0 && line <= MAX_LINE ? line : 0;
  }

  string(attribute: number): string | undefined {
    const index = this.#attributes.indexOf(attribute);
    if (index < 0) return undefined;
    const form = this.#forms[index]!;
    const value = this.#values[index]!;
    return form === Form.string ? this.unit.readInlineString(value) : this.unit.string(form, value);
  }

  /** Undefined also if the attribute is there, but holds a plain number. */
  address(attribute: number): Address | undefined {
    const index = this.#attributes.indexOf(attribute);
    if (index < 0) return undefined;
    const form = this.#forms[index]!;
    if (form === Form.addr) return this.#values[index];
    if (form === Form.llvmAddrxOffset || form === Form.exprloc)
      return this.#readOffsetAddress(form, this.#values[index]!);
    const indexed = form === Form.addrx || form === Form.gnuAddrIndex || (form >= Form.addrx1 && form <= Form.addrx4);
    return indexed ? this.unit.readIndexedAddress(this.#values[index]!) : undefined;
  }

  /** The raw reference to the entry that this one completes or is a copy of. */
  getOriginReference(): { readonly form: number; readonly offset: number } | undefined {
    let index = this.#attributes.indexOf(Attribute.abstractOrigin);
    if (index < 0) index = this.#attributes.indexOf(Attribute.specification);
    return index < 0 ? undefined : { form: this.#forms[index]!, offset: this.#values[index]! };
  }

  /** Calls `visit` for each range of its code that the linker kept. */
  visitRanges(visit: RangeVisitor): void {
    const list = this.#attributes.indexOf(Attribute.ranges);
    if (list >= 0) {
      visitRangeList(this.unit, this.#values[list]!, this.#forms[list] === Form.rnglistx, visit);
      return;
    }
    const start = this.address(Attribute.lowPc);
    if (start === undefined) return;
    const end = this.address(Attribute.highPc) ?? start + (this.number(Attribute.highPc) ?? 0);
    if (end > start && this.unit.isKept(start)) visit(start, end);
  }

  /** An index into `.debug_addr` plus an offset, which LLVM writes as a form of its own or as an expression. */
  #readOffsetAddress(form: number, valueOffset: number): Address {
    const reader = this.unit.getReaderAt(valueOffset);
    const isExpression = form === Form.exprloc;
    const length = isExpression ? reader.uleb() : 0;
    const end = reader.position + length;
    const expectOperation = (...operations: number[]) => {
      if (isExpression && !operations.includes(reader.u8()))
        throw createParseError("an address has an unsupported expression");
    };
    expectOperation(Operation.addrx, Operation.gnuAddrIndex);
    const index = reader.uleb();
    if (reader.position === end) return this.unit.readIndexedAddress(index);
    expectOperation(Operation.const4u);
    const offset = reader.u32();
    expectOperation(Operation.plus);
    return this.unit.readIndexedAddress(index) + offset;
  }
}
