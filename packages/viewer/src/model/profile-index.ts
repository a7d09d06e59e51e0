import { groupByFunction, groupByLine, type InlineChains, inlineChains, type Keys } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { type CallTable, createCallTable, findEnds } from "./call-table.ts";
import { memoize } from "./memoize.ts";
import { pruneStacks } from "./prune-stacks.ts";
import { SampleRanges } from "./sample-ranges.ts";

/** What the queries need that no selection changes. With it, a selection takes no pass over all stacks. */
export class ProfileIndex {
  readonly profile: Profile;
  readonly chains: InlineChains;
  readonly functions: Keys;
  readonly calls: CallTable;
  readonly ranges: SampleRanges;
  readonly #stackEnds: Int32Array;
  #lines: Keys | undefined;

  constructor(profile: Profile) {
    const chains = inlineChains(profile);
    this.profile = profile;
    // The writer has already given the functions that share a row one index.
    this.chains = { ...chains, function: chains.frame.map((frame) => profile.frames.function[frame]!) };
    this.functions = groupByFunction(profile, this.chains);
    // The writer has sorted the stacks into preorder.
    this.#stackEnds = findEnds(profile.stacks.parent);
    this.calls = createCallTable(profile, this.#stackEnds, this.functions);
    this.ranges = new SampleRanges(this.calls, profile.functions.length);
  }

  get lines(): Keys {
    this.#lines ??= groupByLine(this.profile, this.chains);
    return this.#lines;
  }

  listSites(func: number): number[] {
    const sites = [];
    const functions = this.chains.function;
    for (let site = functions.indexOf(func); site >= 0; site = functions.indexOf(func, site + 1)) sites.push(site);
    return sites;
  }

  readonly pruneToFunction = memoize((func: number) => {
    const isKept = new Uint8Array(this.profile.locations.length);
    for (const site of this.listSites(func)) isKept[this.chains.location[site]!] = 1;
    return pruneStacks(this.profile, this.#stackEnds, isKept);
  });

  readonly pruneToSymbol = memoize((symbol: number) =>
    pruneStacks(
      this.profile,
      this.#stackEnds,
      Uint8Array.from(this.profile.locations.nativeSymbol, (own) => Number(own === symbol)),
    ),
  );
}
