import type { CpuUse, PerfHeader } from "@perfloom/records";
import { getFrequency } from "./losses.ts";
import { EventRole, getEventRoles, isSystemWide } from "./wall/event-roles.ts";

/** In nanoseconds. A runnable thread rarely waits this long for a CPU. */
const MIN_GAP = 100e6;

/** Compares a program's CPU samples with the time from its first record to its last. */
export class CpuUseMeter {
  /** By event index: the nanoseconds that a sample stands for, or 0. */
  readonly #samplePeriods: number[];
  #cpuTime = 0;
  #gapTime = 0;
  #firstTime = 0;
  #lastTime = 0;

  constructor(header: PerfHeader) {
    const roles = isSystemWide(header) ? [] : getEventRoles(header);
    this.#samplePeriods = header.events.map(({ attr }, index) =>
      roles[index] === EventRole.Cpu && getFrequency(attr) > 0 ? 1e9 / getFrequency(attr) : 0,
    );
  }

  addSample(event: number, time: number): void {
    this.#cpuTime += this.#samplePeriods[event] ?? 0;
    this.addRecord(time);
  }

  /** `time` is 0 for a record that has none. */
  addRecord(time: number): void {
    if (time <= this.#lastTime || time >= 2 ** 63) return;
    if (this.#firstTime === 0) this.#firstTime = time;
    else if (time - this.#lastTime > MIN_GAP) this.#gapTime += time - this.#lastTime;
    this.#lastTime = time;
  }

  /** `missedCount` is the number of samples that were lost or throttled. */
  finish(missedCount: number): CpuUse | undefined {
    const period = this.#samplePeriods.find((nanoseconds) => nanoseconds > 0);
    if (period === undefined || this.#lastTime === this.#firstTime) return undefined;
    const cpuTime = Math.round(this.#cpuTime + missedCount * period);
    return { cpuTime, elapsedTime: this.#lastTime - this.#firstTime, gapTime: this.#gapTime };
  }
}
