import { highHalf, lowHalf, TripleIndex, withRoom } from "@perfloom/bytes";
import { ReadFormat } from "@perfloom/records";
import { readU64 } from "../format/framing.ts";
import type { SampleLayout } from "../format/sample-layout.ts";
import type { HeaderState } from "./header-state.ts";
import type { SampleParts } from "./sample-parts.ts";

/** Counters are read as totals. This works out the delta of each since its last sample. */
export class CounterDeltas {
  /** For each counter of the last sample: its event, or -1 if none has its id, and its delta. */
  events = new Int32Array(8);
  periods = new Float64Array(8);

  readonly #state: HeaderState;
  readonly #counters = new TripleIndex();
  #totals = new Float64Array(64);

  constructor(state: HeaderState) {
    this.#state = state;
  }

  measure(sample: SampleParts & { event: number; tid: number; cpu: number }, layout: SampleLayout): void {
    const { view, littleEndian, readCount } = sample;
    const { eventIndexById, layouts } = this.#state;
    const grouped = layout.readFormat & ReadFormat.GROUP;
    const firstValueOffset = sample.readOffset + (grouped ? 8 + layout.readTimesSize : 0);
    const idOffset = grouped ? 8 : 8 + layout.readTimesSize;
    // An inherited counter has a total in each thread, under one id.
    const thread = layout.attr.inherit ? sample.tid : 0;
    this.events = withRoom(this.events, readCount);
    this.periods = withRoom(this.periods, readCount);

    for (let member = 0; member < readCount; member++) {
      const valueOffset = firstValueOffset + member * layout.readValueSize;
      let counter: number;
      if (layout.readFormat & ReadFormat.ID) {
        const idPosition = valueOffset + idOffset;
        const fallback = member === 0 && layouts.length === 1 ? 0 : -1;
        this.events[member] = eventIndexById.get(readU64(view, idPosition, littleEndian)) ?? fallback;
        counter = this.#counters.intern(
          highHalf(view, idPosition, littleEndian) | 0,
          lowHalf(view, idPosition, littleEndian) | 0,
          thread,
        );
      } else {
        // Members follow their leader, and the sample's own id or CPU tells the copies apart.
        const event = sample.event + member;
        const copy = layout.sample.id < 0 ? sample.cpu : lowHalf(view, sample.start + layout.sample.id, littleEndian);
        this.events[member] = event < layouts.length ? event : -1;
        counter = this.#counters.intern(~event, copy | 0, thread);
      }
      this.#totals = withRoom(this.#totals, counter + 1);
      const total = readU64(view, valueOffset, littleEndian);
      const before = this.#totals[counter]!;
      // A total that fell has started again, as when a new thread takes an old one's id.
      this.periods[member] = total >= before ? total - before : total;
      this.#totals[counter] = total;
    }
  }
}
