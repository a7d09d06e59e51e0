import type { Address } from "@perfloom/bytes";
import { NONE } from "@perfloom/records";
import type { DumpClock } from "./clock.ts";
import type { JitDump } from "./jit-dump.ts";
import type { CodeInterval, CodeTimeline } from "./timeline.ts";

/** A dump as one recording uses it. */
export interface ClockedDump {
  readonly dump: JitDump;
  /** From `matchClock`; undefined if its times cannot be compared with the recording's. */
  readonly clock: DumpClock | undefined;
}

export interface FoundCode<Source> {
  readonly source: Source;
  readonly load: number;
  /** Where the code starts in memory. */
  readonly start: Address;
  /** When it was loaded or moved there; undefined if the clocks differ. */
  readonly since: number | undefined;
}

/**
 * The generated code of one process between two execs: that of its own dumps, and its ancestors'
 * as of each fork. Times are the recording's.
 */
export class CodeSpace<Source extends ClockedDump> {
  readonly #layers: Layer<Source>[] = [];
  #time = 0;
  #hasNewDump = false;

  has(dump: JitDump): boolean {
    return this.#layers.some(({ source, frozenAt }) => source.dump === dump && frozenAt === Infinity);
  }

  add(source: Source): void {
    this.#addLayer(new Layer(source, source.dump.timeline()));
    this.#hasNewDump = true;
  }

  /** The space of a child process that starts at `time`. */
  fork(time: number, childPid: number): CodeSpace<Source> {
    const child = new CodeSpace<Source>();
    child.#time = time;
    for (const { source, timeline, frozenAt } of this.#layers) {
      child.#addLayer(new Layer(source, timeline, Math.min(frozenAt, time)));
    }
    for (const source of new Set(this.#layers.map((layer) => layer.source))) {
      const own = source.dump.childTimeline(childPid);
      if (own) child.#addLayer(new Layer(source, own));
    }
    return child;
  }

  /**
   * Sets the time of the next `codeAt` calls. It returns true when an answer given since it last did,
   * `undefined` included, may no longer hold. Code that appears where nobody has asked is no change.
   */
  advanceTo(time: number): boolean {
    const layers = this.#layers;
    let changed = this.#hasNewDump;
    for (let index = 0; index < layers.length; index++) if (layers[index]!.advanceTo(time)) changed = true;
    if (changed) for (const layer of layers) layer.resetValidInterval();
    this.#time = time;
    this.#hasNewDump = false;
    return changed;
  }

  /** The latest code at an address. Where the clocks differ, there is an answer only if no other code ever lay there. */
  codeAt(address: Address): FoundCode<Source> | undefined {
    let found: FoundCode<Source> | undefined;
    for (let index = 0; index < this.#layers.length; index++) {
      const layer = this.#layers[index]!;
      const interval = layer.findInterval(address);
      if (interval === "none") continue;
      if (interval === "several") return undefined;
      const { source } = layer;
      const since = source.clock && interval.since / source.clock.ticksPerNanosecond + source.clock.zero;
      if (found && (since === undefined || found.since === undefined)) return undefined;
      if (!found || since! >= found.since!) found = { source, load: interval.load, start: interval.start, since };
    }
    return found;
  }

  #addLayer(layer: Layer<Source>): void {
    layer.advanceTo(this.#time);
    this.#layers.push(layer);
  }
}

/** What one process wrote to one dump, as it or a descendant sees it. */
class Layer<Source extends ClockedDump> {
  /** The present, and the interval in which every result since the last change holds, on the dump's clock. */
  #now = 0;
  #since = -Infinity;
  #until = Infinity;

  constructor(
    readonly source: Source,
    readonly timeline: CodeTimeline,
    /** A child sees nothing that its parent compiled after the fork. */
    readonly frozenAt = Infinity,
  ) {}

  /** Returns whether an earlier answer may have stopped being true. */
  advanceTo(time: number): boolean {
    const { clock } = this.source;
    if (!clock) return false;
    this.#now = (Math.min(time, this.frozenAt) - clock.zero) * clock.ticksPerNanosecond;
    return this.#now >= this.#until || this.#now < this.#since;
  }

  resetValidInterval(): void {
    this.#since = -Infinity;
    this.#until = Infinity;
  }

  findInterval(address: Address): CodeInterval | "none" | "several" {
    if (!this.timeline.reaches(address)) return "none";
    if (!this.source.clock) return this.timeline.findUniqueLoad(address);
    const interval = this.timeline.at(address, this.#now);
    this.#since = Math.max(this.#since, interval.since);
    this.#until = Math.min(this.#until, interval.until);
    return interval.load === NONE ? "none" : interval;
  }
}
