import { isIntervalEvent, NONE, type Profile, type TimelineTable } from "@perfloom/records";
import { type InlineChains, inlineChains } from "../inline-chains.ts";
import { requireTimeline, type TimelineRange } from "./time-ranges.ts";

/** Equal divisions of a span of time. */
export interface Buckets {
  readonly start: number;
  readonly duration: number;
  readonly count: number;
}

/** The rows of the timeline that belong to one event of one recording. */
export class EventRows {
  readonly profile: Profile;
  readonly event: number;
  readonly timeline: TimelineTable;
  /** In time order. */
  readonly rows: Int32Array;
  /** Whether each row lasts for its weight. */
  readonly isInterval: boolean;
  #chains: InlineChains | undefined;

  constructor(profile: Profile, event: number, recording: number) {
    const { samples, threads } = profile;
    const timeline = requireTimeline(profile, "use the recording itself, or a .perfloom file");
    const isKept = samples.event.map((own, row) =>
      Number(own === event && (threads[samples.thread[row]!]!.recording ?? 0) === recording),
    );
    const rows = new Int32Array(timeline.length);
    let length = 0;
    for (let row = 0; row < timeline.length; row++) if (isKept[timeline.sample[row]!]) rows[length++] = row;
    this.profile = profile;
    this.event = event;
    this.timeline = timeline;
    this.rows = rows.subarray(0, length);
    this.isInterval = isIntervalEvent(profile.events[event]!);
  }

  /** Calls `visit` with each part of the weight of `row`, which only an interval has several of. */
  forEachBucket(row: number, buckets: Buckets, visit: (bucket: number, weight: number) => void): void {
    const { start, duration, count } = buckets;
    const time = this.timeline.time[row]! - start;
    const weight = this.timeline.weight[row]!;
    const first = Math.min(Math.floor(time / duration), count - 1);
    const end = time + weight;
    let bucket = first;
    for (; this.isInterval && bucket < count - 1 && (bucket + 1) * duration < end; bucket++) {
      visit(bucket, (bucket + 1) * duration - Math.max(time, bucket * duration));
    }
    visit(bucket, bucket === first ? weight : end - bucket * duration);
  }

  /** The part of the weight of `row` that lies in `range`. */
  getWeightIn(row: number, { start, end }: TimelineRange): number {
    const time = this.timeline.time[row]!;
    const weight = this.timeline.weight[row]!;
    if (this.isInterval) return Math.max(Math.min(time + weight, end) - Math.max(time, start), 0);
    return time >= start && time <= end ? weight : 0;
  }

  get chains(): InlineChains {
    this.#chains ??= inlineChains(this.profile);
    return this.#chains;
  }

  /** Visits the sites on the stack of a row of `samples`, leaf first. */
  forEachSite(sample: number, visit: (site: number) => void): void {
    const { first } = this.chains;
    const { parent, location } = this.profile.stacks;
    for (let stack = this.profile.samples.stack[sample]!; stack !== NONE; stack = parent[stack]!) {
      for (let site = first[location[stack]! + 1]! - 1; site >= first[location[stack]!]!; site--) visit(site);
    }
  }
}
