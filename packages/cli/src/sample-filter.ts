import type { FilterFlags } from "./flags.ts";

/** The flags that choose samples, apart from a command's others. */
export function getSampleFilter({ event, pid, tid, comm, time }: FilterFlags): FilterFlags {
  return { event, pid, tid, comm, time };
}

/** What to tell a user whose flags left no samples; nothing if there were no such flags. */
export function getEmptyFilterAdvice(flags: FilterFlags): string | undefined {
  const given = Object.entries(getSampleFilter(flags)).flatMap(([name, value]) => (value ? [`--${name}`] : []));
  if (given.length === 0) return undefined;
  const advice = flags.time
    ? "times are the recording's own, as perfloom info shows them, or offsets from its start, as in +1.5,+2"
    : "perfloom report --by thread lists what was sampled";
  return `no sample matches ${given.join(" and ")}; ${advice}`;
}
