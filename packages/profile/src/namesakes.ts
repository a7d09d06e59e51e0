import type { Profile } from "@perfloom/records";
import { formatAnonymousName, getAnonymousPosition, getColumnSuffix, isAnonymousName } from "@perfloom/runtimes";
import { isGenerated } from "./binary-name.ts";

/** A file name with an extension or a position, in parentheses, and an ordinal; either may be absent. */
const QUALIFIER = /(?: \((?:[^()]|\([^()]*\))*(?::\d+|\.\w+|>)\))?(?: #\d+)?$/;

interface Namesake {
  readonly rows: number[];
  readonly pathComponents: string[];
  /** `:LINE:COLUMN`, or empty. */
  readonly position: string;
}

/** A function's name without the suffix that `qualifyNamesakes` adds. */
export function stripQualifier(name: string): string {
  return isAnonymousName(name) || !/[)\d]$/.test(name) ? name : name.replace(QUALIFIER, "");
}

/**
 * Gives distinct generated functions distinct names, because most outputs identify a function by name alone. Two
 * methods named `render` become `render (app.js:1:21)` and `render (app.js:2:22)`, with as many path components as
 * it takes. It is idempotent, so it also applies to a merge of profiles that it has qualified.
 */
export function qualifyNamesakes(profile: Profile): Profile {
  const { functions, binaries, files } = profile;
  const groups = new Map<string, Map<string, Namesake>>();
  for (let row = 0; row < functions.length; row++) {
    const [name, linkageName] = [functions.name[row]!, functions.linkageName[row]!];
    // A name with parameters is qualified already, and its variants, such as bridge methods, are one function.
    if (!isGenerated(binaries[functions.binary[row]!]!) || !linkageName || /^(?:_[ZR]|L[^ ]*;)/.test(linkageName))
      continue;
    const file = files[functions.file[row]!] ?? "";
    const column = getColumnSuffix(linkageName);
    const anonymousPosition = getAnonymousPosition(name);
    const position = anonymousPosition ?? (column ? `:${functions.line[row]}${column}` : "");
    const pathComponents = file ? file.split("/") : [];
    const baseName = anonymousPosition ? `\0${pathComponents.at(-1)}${position}` : getBaseName(name, linkageName);
    groups
      .getOrInsertComputed(baseName, () => new Map())
      .getOrInsert(`${file}\0${column ? position + column : linkageName}`, { rows: [], pathComponents, position })
      .rows.push(row);
  }

  let names: string[] | undefined;
  for (const [baseName, group] of groups) {
    if (group.size === 1) continue;
    names ??= [...functions.name];
    const namesakes = [...group.keys()].sort().map((key) => group.get(key)!);
    const occurrences = new Map<string, number>();
    for (const [index, location] of getShortestLocations(namesakes).entries()) {
      const name =
        baseName[0] === "\0" ? formatAnonymousName(location) : location ? `${baseName} (${location})` : baseName;
      const ordinal = (occurrences.get(name) ?? 0) + 1;
      occurrences.set(name, ordinal);
      for (const row of namesakes[index]!.rows) names[row] = ordinal > 1 ? `${name} #${ordinal}` : name;
    }
  }
  return names ? { ...profile, functions: { ...functions, name: names } } : profile;
}

/** A runtime's own name may look qualified. */
function getBaseName(name: string, linkageName: string): string {
  return linkageName.startsWith(name) ? name : stripQualifier(name);
}

/** For each namesake, its position after the fewest trailing path components that tell their files apart. */
function getShortestLocations(namesakes: readonly Namesake[]): string[] {
  const getPaths = (count: number) => namesakes.map(({ pathComponents }) => pathComponents.slice(-count).join("/"));
  const fileCount = new Set(getPaths(Infinity)).size;
  let componentCount = 1;
  while (new Set(getPaths(componentCount)).size < fileCount) componentCount++;
  return getPaths(componentCount).map((path, index) => {
    const { position } = namesakes[index]!;
    return fileCount > 1 || position ? path + position : "";
  });
}
