// What `diff` and `view --vs` compare: two lists of inputs, two selections of a dataset, or an interval and the rest of its run.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { Binaries } from "@perfloom/binaries";
import { PerfloomError } from "@perfloom/bytes";
import { isDataset } from "@perfloom/pipeline";
import { splitByTime } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { UsageError } from "../../failure.ts";
import { checkStandardInput, createBinaries, loadUntransformed, type ProfileFlags } from "../../load-profile.ts";
import { getEmptyFilterAdvice } from "../../sample-filter.ts";

type SideFlags = ProfileFlags & { vs?: string[] };

/** Runs, and the input of each. */
interface Side {
  readonly runs: Profile[];
  readonly names: readonly string[];
}

interface Sides {
  readonly oldSide: Side;
  readonly newSide: Side;
  /** The default of `--scale`. */
  readonly scale: number | "auto" | undefined;
  readonly isSameRun: boolean;
  readonly title: string;
}

export async function loadSides(given: readonly string[], flags: SideFlags): Promise<Sides> {
  if (given.length === 1 && !flags.vs && flags.time !== undefined && !isDataset(given[0]!)) {
    const { runs } = await loadSide(given, { ...flags, time: undefined }, await createBinaries(flags), true);
    const { rest, interval, scale } = splitByTime(runs[0]!, flags.time);
    return {
      oldSide: { runs: [rest], names: given },
      newSide: { runs: [interval], names: given },
      scale,
      isSameRun: true,
      title: `${basename(given[0]!)} → the interval`,
    };
  }

  const isCondition = (word: string) => word.includes("=") && !existsSync(word);
  const conditions = given.length === 1 && isDataset(given[0]!) && flags.vs?.every(isCondition) ? flags.vs : undefined;
  const [oldInputs, newInputs] = splitInputs(given, conditions ? given : flags.vs);
  const inputs = [...oldInputs, ...newInputs];
  checkStandardInput(inputs);
  const newSelection = conditions && (await import("./datasets.ts")).replaceConditions(flags, conditions);
  const binaries = await createBinaries(flags);
  return {
    oldSide: await loadSide(oldInputs, flags, binaries),
    newSide: await loadSide(newInputs, { ...flags, ...newSelection }, binaries),
    // Two selections of a fleet never did equal work.
    scale: inputs.some(isDataset) ? "auto" : undefined,
    isSameRun: false,
    title: `${basename(oldInputs[0]!)} → ${conditions?.join(" ") ?? basename(newInputs[0]!)}`,
  };
}

/** A dataset gives several runs. */
async function loadSide(
  inputs: readonly string[],
  flags: SideFlags,
  binaries: Binaries,
  timeline = false,
): Promise<Side> {
  const side = { runs: [] as Profile[], names: [] as string[] };
  for (const input of inputs) {
    const loaded = isDataset(input)
      ? await (await import("./datasets.ts")).loadRuns(input, flags)
      : [await loadUntransformed([input], flags, { binaries, timeline })];
    const runs = loaded.filter(({ samples }) => samples.length > 0);
    if (runs.length === 0) {
      const advice = getEmptyFilterAdvice(flags) ?? "perfloom info shows what it holds";
      throw new PerfloomError("no-samples", `${input} has nothing to compare: ${advice}`);
    }
    side.runs.push(...runs);
    side.names.push(...runs.map(() => input));
  }
  return side;
}

function splitInputs(given: readonly string[], versus?: readonly string[]): [readonly string[], readonly string[]] {
  if (versus) return [given, versus];
  if (given.length === 2) return [given.slice(0, 1), given.slice(1)];
  throw new UsageError(
    "diff takes two recordings, OLD NEW, or several of each as OLD... --vs NEW..., or one with --time",
  );
}
