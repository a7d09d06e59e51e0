import { NONE, type Profile, WALL_EVENT } from "@perfloom/records";
import { findCallSiteStacks } from "../call-sites.ts";
import { findOffCpuEvent, findTimeEvent, getWaitState } from "./stacks.ts";

/**
 * Ends each wait's stack at its call site, which makes the wait that function's self cost. All waits otherwise end in
 * the same few frames. Only `samples.stack` changes, so two rows may then be equal.
 */
export function foldWaits(profile: Profile): Profile {
  const [wallEvent, offCpuEvent] = [findTimeEvent(profile, WALL_EVENT), findOffCpuEvent(profile)];
  if (wallEvent < 0 && offCpuEvent < 0) return profile;
  const { samples } = profile;
  const callSites = findCallSiteStacks(profile);
  const stack = samples.stack.map((leaf, row) => {
    const event = samples.event[row];
    const isWait = event === offCpuEvent || (event === wallEvent && getWaitState(profile, leaf) !== undefined);
    return isWait && callSites[leaf] !== NONE ? callSites[leaf]! : leaf;
  });
  return { ...profile, samples: { ...samples, stack } };
}
