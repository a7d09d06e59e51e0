import { type Keys, sumCalls, sumSelfByKey, sumTotalByKey } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { ROOT_CALL } from "./call-table.ts";
import type { ProfileIndex } from "./profile-index.ts";
import type { PrunedStacks } from "./prune-stacks.ts";

export interface Costs {
  readonly self: Float64Array;
  readonly total: Float64Array;
}

export interface LineCost {
  /** A row of `files`, or `NONE`. */
  readonly file: number;
  /** 0 if unknown. */
  readonly line: number;
  readonly self: number;
  readonly total: number;
}

export interface CallCost {
  readonly func: number;
  readonly total: number;
}

export interface FunctionDetails {
  readonly callers: CallCost[];
  readonly callees: CallCost[];
  /** By self cost, then by total. */
  readonly lines: LineCost[];
}

/** The costs of some samples of one event, as `perfloom report` has them. */
export class Selection {
  /** The profile, with a count and a period of 0 for the samples that are not selected. */
  readonly profile: Profile;
  readonly event: number;
  readonly cost: number;
  readonly sampleCount: number;
  readonly #index: ProfileIndex;
  #functionCosts: Costs | undefined;

  constructor(index: ProfileIndex, masked: Profile, event: number) {
    this.#index = index;
    this.profile = masked;
    this.event = event;
    this.cost = index.ranges.createWeigher(masked.samples.period)(ROOT_CALL);
    this.sampleCount = masked.samples.count.reduce((sum, count) => sum + count, 0);
  }

  get functionCosts(): Costs {
    const { functions, ranges } = this.#index;
    const { period } = this.profile.samples;
    this.#functionCosts ??= {
      self: sumSelfByKey(this.profile, functions, period),
      total: ranges.totalByFunction(period),
    };
    return this.#functionCosts;
  }

  /** Right for the keys of the locations that `pruned` was made for. */
  sumByKey(keys: Keys, pruned: PrunedStacks): Costs {
    const profile = pruned.apply(this.profile);
    const { period } = profile.samples;
    return { self: sumSelfByKey(profile, keys, period), total: sumTotalByKey(profile, keys, pruned.order, period) };
  }

  describeFunction(func: number): FunctionDetails {
    const pruned = this.#index.pruneToFunction(func);
    const calls = sumCalls(pruned.apply(this.profile), this.#index.chains, pruned.order, new Set([func]), this.event);
    const [callers, callees]: [CallCost[], CallCost[]] = [[], []];
    for (let call = 0; call < calls.length; call++) {
      const [caller, callee, total] = [calls.keys.key(call, 0), calls.keys.key(call, 1), calls.sum(call, 0)];
      if (callee === func) callers.push({ func: caller, total });
      if (caller === func) callees.push({ func: callee, total });
    }
    for (const list of [callers, callees]) list.sort((a, b) => b.total - a.total);
    return { callers, callees, lines: this.listLines(func) };
  }

  listLines(func: number): LineCost[] {
    const { lines, chains } = this.#index;
    const { frames } = this.profile;
    const { self, total } = this.sumByKey(lines, this.#index.pruneToFunction(func));
    const frameByKey = new Map(this.#index.listSites(func).map((site) => [lines.key[site]!, chains.frame[site]!]));
    return Array.from(frameByKey, ([key, frame]) => ({
      file: frames.file[frame]!,
      line: frames.line[frame]!,
      self: self[key]!,
      total: total[key]!,
    }))
      .filter((row) => row.total > 0)
      .sort((a, b) => b.self - a.self || b.total - a.total);
  }
}
