import { PerfloomError } from "@perfloom/bytes";
import { NONE, type Profile, UNKNOWN_INLINED_FUNCTION } from "@perfloom/records";
import { findLanguage, findLanguagesByName, LANGUAGES } from "@perfloom/runtimes";
import { hideFunctions } from "./hide-functions.ts";

/** Throws unless `language` is known and at least one of `profiles` has a function in it. */
export function requireLanguage(profiles: readonly Profile[], language: string): void {
  const names = LANGUAGES.map(({ name }) => name);
  if (!names.includes(language)) {
    throw new PerfloomError("bad-option", `unknown language ${language}; expected one of ${names.join(", ")}`);
  }
  const present = new Set(profiles.flatMap(listFunctionLanguages));
  if (present.has(language) || profiles.every(({ samples }) => samples.length === 0)) return;
  if (profiles.every(hasNamesOnly)) {
    const cause = `the profile has only function names, and none of them identifies the language ${language}`;
    throw new PerfloomError("bad-option", `${cause}; use the recording, or a .perfloom or pprof file`);
  }
  const others = names.filter((name) => present.has(name));
  const fix = others.length > 0 ? `it has ${others.join(", ")}` : "record with perfloom record -- COMMAND to name them";
  throw new PerfloomError("bad-option", `the profile has no function in the language ${language}; ${fix}`);
}

/** As in folded stacks. */
function hasNamesOnly({ files, binaries }: Profile): boolean {
  return files.length === 0 && binaries.every(({ kind }) => ["unknown", "marker", "kernel"].includes(kind));
}

function listFunctionLanguages(profile: Profile): (string | undefined)[] {
  const { functions, files, binaries } = profile;
  if (hasNamesOnly(profile)) return findLanguagesByName(functions.name).map((language) => language?.name);
  return functions.name.map((name, row) => {
    if (name === UNKNOWN_INLINED_FUNCTION) return "js";
    const binary = binaries[functions.binary[row]!]!;
    // A script in a `.cpuprofile` may have any URL.
    const runtime = binary.path === "[JavaScript]" ? "node" : binary.runtime;
    const file = files[functions.file[row]!];
    return findLanguage({ name, linkageName: functions.linkageName[row]!, file, runtime })?.name;
  });
}

/**
 * Removes all frames but those in `language`, so that their cost goes to the nearest caller that is. Samples with no
 * such frame share one function, so totals do not change.
 */
export function keepLanguage(input: Profile, language: string): Profile {
  const isKept = listFunctionLanguages(input).map((name) => name === language);
  const { frames, locations, stacks, samples } = input;
  const frameHasLanguage = new Uint8Array(frames.length);
  for (let frame = 0; frame < frames.length; frame++) {
    frameHasLanguage[frame] =
      Number(isKept[frames.function[frame]!]) | (frameHasLanguage[frames.inlinedAt[frame]!] ?? 0);
  }
  const stackHasLanguage = new Uint8Array(stacks.length);
  for (let stack = 0; stack < stacks.length; stack++) {
    const frame = locations.frame[stacks.location[stack]!]!;
    stackHasLanguage[stack] = frameHasLanguage[frame]! | (stackHasLanguage[stacks.parent[stack]!] ?? 0);
  }

  const profile = appendRootStack(input, `[outside ${language}]`);
  const stack = samples.stack.map((own) => (stackHasLanguage[own] ? own : stacks.length));
  // The marker of truncated stacks stays, as does the appended function.
  const hidden = Uint8Array.from(profile.functions.binary, (binary, row) =>
    Number(isKept[row] === false && profile.binaries[binary]!.kind !== "marker"),
  );
  return hideFunctions({ ...profile, samples: { ...samples, stack } }, hidden);
}

/** Appends a function named `name`, and a stack of only that function. */
function appendRootStack(profile: Profile, name: string): Profile {
  const { binaries, functions, frames, locations, stacks } = profile;
  const binary = binaries.length;
  return {
    ...profile,
    binaries: [...binaries, { kind: "unknown", path: name }],
    functions: appendRow(functions, { name, linkageName: name, binary, file: NONE, line: 0 }),
    frames: appendRow(frames, { function: functions.length, file: NONE, line: 0, discriminator: 0, inlinedAt: NONE }),
    locations: appendRow(locations, { binary, offset: 0, address: 0, frame: frames.length, nativeSymbol: NONE }),
    stacks: appendRow(stacks, { parent: NONE, location: locations.length }),
  };
}

function appendRow<Table extends { length: number }>(
  table: Table,
  row: Record<Exclude<keyof Table, "length">, number | string>,
): Table {
  const columns = Object.entries<number | string>(row).map(([name, value]) => {
    const column = table[name as keyof Table] as string[] | Int32Array | Float64Array;
    if (Array.isArray(column)) return [name, [...column, value]];
    const extended = new (column instanceof Int32Array ? Int32Array : Float64Array)(table.length + 1);
    extended.set(column);
    extended[table.length] = value as number;
    return [name, extended];
  });
  return { ...Object.fromEntries(columns), length: table.length + 1 };
}
