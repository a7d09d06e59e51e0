import { PerfloomError } from "@perfloom/bytes";
import { BPF_OFF_CPU_EVENT, isIntervalEvent, NONE, type Profile, type ProfileEvent } from "@perfloom/records";
import { mergeProfiles } from "../merge/merger.ts";
import { shapeProfiles } from "../shaping/shape.ts";
import { eventTotals } from "../sums/summarize.ts";
import { foldWaits } from "../waits/fold-waits.ts";
import { findEvent, selectSharedEvent } from "./events.ts";
import { estimateSamplePeriod, getSiteKeys, MeasuredRun, sumValues } from "./measure.ts";
import { MACHINE_SPEED_NOISE } from "./noise.ts";
import { estimateNoiseModel, estimateTotalNoise, type MeasuredSide, selectNoise } from "./noise-model.ts";
import { pairFunctions, UNNAMED } from "./pair-functions.ts";
import { rankRows } from "./rank.ts";
import type { ComparedSide, DiffOptions, DiffRow, ProfileDiff } from "./types.ts";
import { classifyChanges } from "./verdicts.ts";
import { hasDifferentWorkloads } from "./workload.ts";

export { evaluateGate, regressions } from "./gate.ts";

type Runs = Profile | readonly Profile[];

/** The run length, in samples, at which functions are compared to pair them. */
const PAIRING_SAMPLE_COUNT = 2000;

/**
 * Compares symbolized profiles function by function. They may be of different builds and lengths.
 * Several runs on each side make the verdicts far more reliable than one long run does.
 */
export function diffProfiles(oldRuns: Runs, newRuns: Runs, options: DiffOptions = {}): ProfileDiff {
  validateOptions(options);
  const given = [[oldRuns].flat(), [newRuns].flat()] as const;
  const { event, skippedEvents } = selectSharedEvent(...given, options.event);
  // Each side is its merged profile, followed by its runs if there are several.
  const inputs = given.map((runs) => (runs.length > 1 ? [mergeProfiles(runs), ...runs] : runs));
  const samplePeriods = given.map(([first]) => estimateSamplePeriod(first!, findEvent(first!, event)));
  const whole = measureSides(inputs, event, samplePeriods);
  // A wait does not grow with the work done, so the other functions tell nothing about its expected length.
  const defaultScale = isIntervalEvent(event) || event.name === BPF_OFF_CPU_EVENT ? 1 : undefined;
  const model = estimateNoiseModel(
    whole,
    { ...options, scale: options.scale ?? defaultScale },
    options.scale === "auto" || hasDifferentWorkloads(given.flat()),
  );

  const transformed = shapeProfiles(inputs.flat(), options);
  const profiles = [transformed.slice(0, inputs[0]!.length), transformed.slice(inputs[0]!.length)];
  const comparison = transformed[0] === inputs[0]![0] ? whole : measureSides(profiles, event, samplePeriods);
  const { sides, subjects, keys, origins } = comparison;
  const { self, total } = classifyChanges(comparison, model, options.isSameRun);
  const [oldSamples, newSamples] = [sides[0].all.getSampleCounts(), sides[1].all.getSampleCounts()];
  const rowByKey = subjects.map(
    (subject, key): DiffRow => ({
      ...subject,
      verdict: self[key]!.verdict === "noise" ? total[key]!.verdict : self[key]!.verdict,
      isKernel: origins[key] === "kernel",
      self: self[key]!,
      total: total[key]!,
      oldSamples: oldSamples[key]!,
      newSamples: newSamples[key]!,
    }),
  );

  const [oldStacks, newStacks] = profiles.map(([profile]) => ({
    profile: profile!,
    event: findEvent(profile!, event),
    rowOfFunction: keys.get(profile!)!,
  }));
  const rows = rankRows({ rows: rowByKey, scale: model.scale.value, old: oldStacks!, new: newStacks! });
  const indices = new Map(rows.map((row, index) => [row, index]));
  const describeSide = (side: 0 | 1): ComparedSide => {
    const profile = profiles[side]![0]!;
    const eventRow = findEvent(profile, event);
    const { samples, period } = eventTotals(profile)[eventRow]!;
    return {
      profile,
      inputs: given[side],
      event: eventRow,
      runs: given[side].length,
      samples,
      effectiveSamples: samplePeriods[side] ? period / samplePeriods[side] : samples,
      period,
      rowOfFunction: keys.get(profile)!.map((key) => indices.get(rowByKey[key]!) ?? NONE),
    };
  };
  const [before, after] = [describeSide(0), describeSide(1)];
  const newCosts = sides[1].all.self.cost;
  const heaviestOrigin = origins[newCosts.indexOf(newCosts.reduce((a, b) => Math.max(a, b), 0))];
  const userCost = sumSelfCosts(rowByKey.filter((_, key) => origins[key] !== "kernel"));
  const getUnnamedFraction = (excluded: readonly string[]) =>
    sumSelfCosts(rowByKey.filter(({ name }, key) => name === UNNAMED && !excluded.includes(origins[key]!))) /
      userCost || 0;
  return {
    event: after.profile.events[after.event]!,
    old: before,
    new: after,
    scale: model.scale.value,
    scaleBasis: model.scaleBasis,
    noise: selectNoise(heaviestOrigin, model.noise),
    totalNoise: estimateTotalNoise(
      comparison,
      model,
      options.noise ?? selectNoise(heaviestOrigin, MACHINE_SPEED_NOISE),
    ),
    unnamedShare: getUnnamedFraction(["kernel"]),
    changedUnnamedFraction: getUnnamedFraction(["kernel", "sameBuild"]),
    skippedEvents,
    rows,
  };
}

function sumSelfCosts(rows: readonly DiffRow[]): number {
  return rows.reduce((cost, { self }) => cost + self.old + self.new, 0);
}

function validateOptions({ scale = 1, noise = 0 }: DiffOptions): void {
  if (scale !== "auto" && !(scale > 0 && Number.isFinite(scale))) {
    throw new PerfloomError("bad-option", `scale must be "auto" or a number above 0, not ${scale}`);
  }
  if (!(noise >= 0 && Number.isFinite(noise))) {
    throw new PerfloomError("bad-option", `noise must be a number of 0 or more, not ${noise}`);
  }
}

function measureSides(profiles: Profile[][], event: ProfileEvent, samplePeriods: readonly (number | undefined)[]) {
  const { subjects, keys, origins } = pairFunctions(profiles, (profile) => {
    const rows = Int32Array.from(profile.functions.name.keys());
    const { self, total } = new MeasuredRun(
      profile,
      findEvent(profile, event),
      getSiteKeys(profile, rows, rows.length),
    );
    const factor = PAIRING_SAMPLE_COUNT / (sumValues(self.cost) || 1);
    return total.cost.map((cost) => cost * factor);
  });
  const [before, after] = profiles.map((list, side): MeasuredSide => {
    const [all, ...runs] = list.map((profile) => {
      const folded = foldWaits(profile);
      const siteKeys = getSiteKeys(folded, keys.get(profile)!, subjects.length);
      return new MeasuredRun(folded, findEvent(profile, event), siteKeys, samplePeriods[side]);
    });
    return { all: all!, runs };
  });
  return { subjects, keys, origins, sides: [before!, after!] as const };
}
