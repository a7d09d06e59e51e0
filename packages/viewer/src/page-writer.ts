/// <reference path="./data/built-page.d.ts" />
import { printable } from "@perfloom/bytes";
import {
  checkIntegerWeights,
  type DiffOptions,
  diffProfiles,
  findings,
  mergeProfiles,
  requireNames,
  shownFunctions,
} from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { combineSides, describeComparison } from "./data/comparison.ts";
import { embedCode } from "./data/embed-code.ts";
import { type CodeSource, type PageData, Side, type Warning } from "./data/page-data.ts";
import { encodeProfile } from "./data/profile-codec.ts";
import { reduceProfile } from "./data/reduce-profile.ts";
import { serializePageData } from "./data/serialize.ts";
import { escapeWarnings, findProcessWarnings } from "./data/warnings.ts";

export interface PageOptions {
  /** The default is the name of the busiest process. */
  readonly title?: string;
  /** The row of `profile.events` to show first. The page offers all. */
  readonly event?: number;
  /** Shown at the top, for every process. The default is the `findings` of the selected process. */
  readonly warnings?: readonly Warning[];
  /** For a transformed profile: the one before the transforms, which findings are about. */
  readonly untransformed?: Profile;
  /** Source text and disassembly to embed, or `"server"` if the page is to fetch them from where it is served. */
  readonly code?: CodeSource | "server";
}

/** The options of `diffProfiles`, so `event` is a name here: its row may differ between the runs. */
export interface ComparisonPageOptions extends DiffOptions {
  readonly title?: string;
}

/** One run of a program, or several. */
export type Runs = Profile | readonly Profile[];

/** The viewer with a symbolized profile, as one HTML page. */
export async function createPage(profile: Profile, options: PageOptions = {}): Promise<string> {
  const { title = findBusiestProcess(profile), event = 0, warnings, untransformed = profile, code } = options;
  requireNames(profile);
  checkIntegerWeights(profile, "the HTML page");
  // The page has no directories of binaries, by which it could tell the functions that share a row.
  const shown = shownFunctions(profile);
  const frames = { ...profile.frames, function: profile.frames.function.map((func) => shown[func]!) };
  const reduced = reduceProfile({ ...profile, frames }, code !== undefined);
  return renderPage({
    title: printable(title),
    profile: await encodeProfile(reduced),
    event,
    warningScopes: [
      { warnings: escapeWarnings(warnings ?? findings(untransformed)) },
      ...(warnings ? [] : findProcessWarnings(untransformed, profile)),
    ],
    code: typeof code === "object" ? await embedCode(reduced, code) : code,
  });
}

/** The viewer with old and new runs, and what `diffProfiles` finds to have changed. */
export async function createComparisonPage(
  oldRuns: Runs,
  newRuns: Runs,
  options: ComparisonPageOptions = {},
): Promise<string> {
  const diff = diffProfiles(oldRuns, newRuns, options);
  for (const { profile } of [diff.old, diff.new]) checkIntegerWeights(profile, "the HTML page");
  const warnings = [...findSideWarnings("Old", [oldRuns].flat()), ...findSideWarnings("New", [newRuns].flat())];
  return renderPage({
    title: printable(options.title ?? findBusiestProcess(diff.new.profile)),
    profile: await encodeProfile(reduceProfile(combineSides(diff), false)),
    event: Side.NEW,
    warningScopes: [{ warnings: escapeWarnings(warnings) }],
    comparison: describeComparison(diff),
  });
}

function findSideWarnings(side: string, runs: readonly Profile[]): Warning[] {
  const whole = runs.length === 1 ? runs[0]! : mergeProfiles(runs);
  return findings(whole).map((finding) => ({ ...finding, summary: `${side}: ${finding.summary}` }));
}

async function renderPage(data: PageData): Promise<string> {
  const { head, policy, body, tail } = (await import("../dist/viewer-page.js")).pageText;
  const connections = data.code === "server" ? "; connect-src 'self'" : "";
  const json = serializePageData(data);
  return `${head}${policy}${connections}${body}<script id="data" type="application/json">${json}</script>${tail}`;
}

function findBusiestProcess({ threads, samples }: Profile): string {
  const counts = new Float64Array(threads.length);
  for (let row = 0; row < samples.length; row++) counts[samples.thread[row]!]! += samples.count[row]!;
  const busiest = counts.reduce((best, count, thread) => (count > counts[best]! ? thread : best), 0);
  return threads[busiest]?.processName || "Profile";
}
