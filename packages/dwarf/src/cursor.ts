import type { ByteReader } from "@perfloom/bytes";
import { type Abbreviation, type Abbreviations, SIBLING_STEP } from "./abbreviations.ts";
import { readValue } from "./forms.ts";
import type { Unit, UnitEntry } from "./unit.ts";

/** Walks the entries below one entry in the order of the file, without decoding their attributes. */
export class Cursor {
  /** Where the current entry starts in its unit. */
  offset = 0;
  abbreviation!: Abbreviation;
  /** Whether a sibling link has been followed, so that some entries went unseen. */
  jumped = false;
  readonly #unit: Unit;
  readonly #reader: ByteReader;
  readonly #abbreviations: Abbreviations;
  /** How many lists of children are open. */
  #depth = 0;
  /** The current entry's link to its next sibling, or 0. */
  #sibling = 0;

  constructor(unit: Unit, parentOffset: number) {
    const whole = unit.reader.seek(parentOffset);
    this.#unit = unit;
    this.#reader = whole.take(whole.remaining);
    this.#abbreviations = unit.abbreviations;
    this.#advance(-1);
  }

  /** Moves to the next entry, which is the first child if there is one. False at the end. */
  next(): boolean {
    return this.#advance(0);
  }

  /** Makes `next` pass over the current entry's descendants. */
  skipChildren(): void {
    if (!this.abbreviation.hasChildren) return;
    const depth = this.#depth - 1;
    do this.skipChildrenIfLinked();
    while (this.#advance(depth));
  }

  /** As `skipChildren`, but only where a sibling link makes that free. */
  skipChildrenIfLinked(): void {
    // A link that points backwards is corrupt, and following it would loop.
    if (this.#sibling <= this.#reader.position || !this.abbreviation.hasChildren) return;
    this.#reader.seek(this.#sibling);
    this.#depth--;
    this.jumped = true;
  }

  /** Decodes the current entry. */
  entry(): UnitEntry {
    return this.#unit.entry(this.offset);
  }

  /** Moves to the next entry that lies deeper than `floor`. */
  #advance(floor: number): boolean {
    const reader = this.#reader;
    while (this.#depth > floor && reader.position < reader.end) {
      this.offset = reader.position;
      const firstByte = reader.bytes[reader.position]!;
      let code = firstByte;
      if (firstByte < 0x80) reader.position++;
      else code = reader.uleb();
      if (code === 0) {
        this.#depth--;
        continue;
      }
      const abbreviation = this.#abbreviations.decoded[code] ?? this.#abbreviations.get(code);
      const { steps } = abbreviation;
      this.#sibling = 0;
      for (let index = 0; index < steps.length; index++) {
        const step = steps[index]!;
        if (step >= 0) reader.position += step;
        else if (step === SIBLING_STEP) this.#sibling = reader.u32();
        else readValue(reader, step, this.#unit.header);
      }
      this.abbreviation = abbreviation;
      if (abbreviation.hasChildren) this.#depth++;
      return true;
    }
    return false;
  }
}
