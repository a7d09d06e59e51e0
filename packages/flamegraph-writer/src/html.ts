import type { Profile } from "@perfloom/records";
import type { CodeSource, ComparisonPageOptions, PageOptions, Runs } from "@perfloom/viewer";
import { checkEvent } from "./events.ts";

export interface HtmlOptions extends PageOptions {
  /** The source text and disassembly to embed. Without it, the page holds none, even if the profile does. */
  readonly code?: CodeSource;
}

export type DiffHtmlOptions = ComparisonPageOptions;

// The viewer is imported on use, as folded stacks do not need it.

/** The viewer with a symbolized profile, as one page that needs no network. */
export async function toHtml(profile: Profile, options: HtmlOptions = {}): Promise<string> {
  checkEvent(profile, options.event ?? 0);
  return (await import("@perfloom/viewer")).createPage(profile, options);
}

/** The viewer with old and new runs, coloured by what `diffProfiles` finds to have changed. */
export async function toDiffHtml(oldRuns: Runs, newRuns: Runs, options: DiffHtmlOptions = {}): Promise<string> {
  return (await import("@perfloom/viewer")).createComparisonPage(oldRuns, newRuns, options);
}
