import { PerfloomError } from "@perfloom/bytes";
import type { Profile } from "@perfloom/records";
import { countSamples, keepSamples } from "../shaping/filter-samples.ts";
import { listMarkedRows } from "../tables/compact.ts";
import { pickRows } from "../tables/declaration.ts";

export function requireCpus({ timeline }: Profile): void {
  if (timeline && (timeline.length === 0 || timeline.cpu.some((cpu) => cpu >= 0))) return;
  throw new PerfloomError("no-cpu", "the samples do not hold their CPU; record with `perf record --sample-cpu`");
}

/** Keeps the samples that were taken on the CPUs that `isSelected` passes. It needs the timeline. */
export function selectCpus(profile: Profile, isSelected: (cpu: number) => boolean): Profile {
  requireCpus(profile);
  const { samples } = profile;
  const rows = listMarkedRows(Uint8Array.from(profile.timeline!.cpu, (cpu) => Number(isSelected(cpu))));
  const timeline = pickRows("timeline", profile.timeline!, rows);
  const [count, period] = [new Float64Array(samples.length), new Float64Array(samples.length)];
  for (let row = 0; row < timeline.length; row++) {
    count[timeline.sample[row]!]!++;
    period[timeline.sample[row]!]! += timeline.weight[row]!;
  }
  const kept = Uint8Array.from(count, (value) => Number(value > 0));
  return keepSamples({ ...profile, samples: { ...samples, count, period }, timeline }, kept, countSamples(profile));
}
