import { NONE, type Profile } from "@perfloom/records";
import { isGenerated } from "../binary-name.ts";
import { requireNames } from "../inline-chains.ts";
import { compactProfile } from "../tables/compact.ts";
import { dropIdleWaits } from "../waits/idle.ts";
import { filterSamples } from "./filter-samples.ts";
import { hideFunctions } from "./hide-functions.ts";
import { keepLanguage, requireLanguage } from "./keep-language.ts";
import { matchFunctions, type Pattern } from "./patterns.ts";
import { shortenJavaName, shortName } from "./short-name.ts";
import { splitByThread } from "./split-threads.ts";

/** With several, any may match. */
export type Patterns = Pattern | readonly Pattern[];

export interface ShapeOptions {
  /** Keep only the samples that have such a function on their stack. */
  readonly focus?: Patterns;
  /** Leave out the samples that have such a function on their stack. */
  readonly drop?: Patterns;
  /** Take such functions out of the stacks. Their own cost goes to their callers. */
  readonly hide?: Patterns;
  /** False leaves out the waits for work, or for other threads to end, of all but main threads. */
  readonly idle?: boolean;
  /** Keep only the frames of this language, such as `js`. The cost of all others goes to their callers. */
  readonly language?: string;
  /** Count inlined code as part of the function that it was inlined into. */
  readonly foldInlined?: boolean;
  /** Put each thread's stacks under a root of its own. */
  readonly splitThreads?: boolean;
  /** Shorten C++ and Rust names, as `shortName` does, and remove the parameters of Java methods. */
  readonly shortNames?: boolean;
}

/** Whether these options look at functions, and so need a symbolized profile. */
export function shapingNeedsNames({ focus = [], drop = [], hide = [], idle, language }: ShapeOptions): boolean {
  return idle === false || language !== undefined || [focus, drop, hide].flat().length > 0;
}

/**
 * A profile filtered or regrouped; the input itself if nothing is requested. Patterns see the names and
 * the inlined functions of the input. Branches and ranges keep their counts.
 */
export function shapeProfile(profile: Profile, options: ShapeOptions = {}): Profile {
  return shapeProfiles([profile], options)[0]!;
}

/** Shapes profiles that are to be compared. A pattern means the same in all, and need only match in one. */
export function shapeProfiles(profiles: readonly Profile[], options: ShapeOptions = {}): Profile[] {
  if (shapingNeedsNames(options)) profiles.forEach(requireNames);
  if (options.language !== undefined) requireLanguage(profiles, options.language);
  const [focus, drop, hide] = [options.focus, options.drop, options.hide].map((patterns) =>
    findMatches(profiles, patterns),
  );
  return profiles.map((input) => {
    let profile = options.idle === false ? dropIdleWaits(input) : input;
    if (focus || drop) profile = filterSamples(profile, focus?.(profile), drop?.(profile));
    if (options.foldInlined) profile = foldInlined(profile);
    if (options.language !== undefined) profile = keepLanguage(profile, options.language);
    if (hide) profile = hideFunctions(profile, hide(profile));
    if (options.shortNames) profile = shortenNames(profile);
    if (options.splitThreads) profile = splitByThread(profile);
    return profile;
  });
}

/** Returns a function that marks the matched functions of a profile. It goes by names, as transforms renumber rows. */
function findMatches(profiles: readonly Profile[], patterns: Patterns = []) {
  const list = [patterns].flat();
  if (list.length === 0) return undefined;
  const names = profiles.flatMap(({ functions }) => functions.name);
  const linkageNames = profiles.flatMap(({ functions }) => functions.linkageName);
  const rows = list.flatMap((pattern) => matchFunctions(pattern, names, linkageNames));
  const matched = new Set(rows.map((row) => `${names[row]}\0${linkageNames[row]}`));
  return ({ functions }: Profile) =>
    Uint8Array.from(functions.name, (name, row) => Number(matched.has(`${name}\0${functions.linkageName[row]}`)));
}

function foldInlined(profile: Profile): Profile {
  const { frames, locations } = profile;
  const outermost = new Int32Array(frames.length);
  for (let frame = 0; frame < frames.length; frame++) {
    const caller = frames.inlinedAt[frame]!;
    outermost[frame] = caller === NONE ? frame : outermost[caller]!;
  }
  const frame = locations.frame.map((innermost) => outermost[innermost] ?? NONE);
  return compactProfile({ ...profile, locations: { ...locations, frame } });
}

function shortenNames(profile: Profile): Profile {
  const { functions, binaries } = profile;
  const name = functions.name.map((full, row) => {
    // A runtime's names may look like C++ by chance. Its C++ and Rust are known by their mangling.
    const isScript = isGenerated(binaries[functions.binary[row]!]!) && !/^_[ZR]/.test(functions.linkageName[row]!);
    return isScript ? shortenJavaName(full, functions.linkageName[row]!) : shortName(full);
  });
  return { ...profile, functions: { ...functions, name } };
}
