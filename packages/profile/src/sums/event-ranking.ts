import type { Profile } from "@perfloom/records";
import { type CallSite, createCallSiteFinder } from "../call-sites.ts";
import { requireNames } from "../inline-chains.ts";
import { compareText, eventTotals } from "./summarize.ts";
import type { EventTotals } from "./types.ts";

export interface RankedEvent extends EventTotals {
  /** The position in the program that causes most of its cost, and that part of `period`. */
  readonly site?: CallSite & { readonly period: number };
}

/** The events by their cost. Costs in different units do not compare, so each unit's events stay together. */
export function rankEvents(profile: Profile): RankedEvent[] {
  requireNames(profile);
  const { samples, events } = profile;
  const findCallSite = createCallSiteFinder(profile);
  const sites = events.map(() => new Map<string, CallSite & { period: number }>());
  for (let row = 0; row < samples.length; row++) {
    const site = findCallSite(samples.stack[row]!);
    if (site.function === undefined) continue;
    sites[samples.event[row]!]!.getOrInsert(JSON.stringify(site), { ...site, period: 0 }).period +=
      samples.period[row]!;
  }
  const getUnitIndex = ({ unit }: EventTotals) => events.findIndex((event) => event.unit === unit);
  return eventTotals(profile)
    .map((totals, event) => ({ ...totals, site: [...sites[event]!.values()].sort((a, b) => b.period - a.period)[0] }))
    .sort((a, b) => getUnitIndex(a) - getUnitIndex(b) || b.period - a.period || compareText(a.name, b.name));
}
