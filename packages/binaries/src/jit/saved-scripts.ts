// A redeployment replaces scripts and their source maps, so a recording keeps copies beside its dumps:
// `scripts/index.json` lists the original files, and `scripts/N` is the copy of entry N.
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { decodeText, orError, PerfloomError, readAll } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";
import { indexJitDump, readPerfMap } from "@perfloom/jitdump/node";
import { getScripts, isJitMarker, isPerfMapPath, locateSourceMap } from "@perfloom/runtimes";

const SCRIPTS_DIRECTORY = "scripts";
const INDEX_NAME = "index.json";
/** Far above the largest bundles and their maps, and below the longest string. */
const MAX_SOURCE_SIZE = 256 * 2 ** 20;

export interface SourceFile {
  readonly text: string;
  /** In milliseconds since 1970. */
  readonly modifiedAt: number;
}

/** Undefined unless `path` is a readable regular file of up to 256 MiB. */
export function readSourceFile(path: string): SourceFile | undefined {
  const source = orError(() => {
    const file = openRegularFile(path);
    if (file.byteLength > MAX_SOURCE_SIZE) return undefined;
    return { text: decodeText(readAll(file)), modifiedAt: file.stats.mtimeMs };
  });
  return source instanceof PerfloomError ? undefined : source;
}

/**
 * Copies into `directory` each script that has a source map, and that map, if a dump or perf map names the script.
 * Those in `directory` count, and those at `otherPaths`, such as a running process's.
 * Returns a message if the copies could not be written.
 */
export async function saveScripts(directory: string, otherPaths: Iterable<string> = []): Promise<string[]> {
  const target = join(directory, SCRIPTS_DIRECTORY);
  const index: { path: string; modifiedAt: number }[] = [];
  const names = await readdir(directory).catch(() => []);
  try {
    for (const [path, { text, modifiedAt }] of readMappedScripts(
      findScriptPaths([...names.map((name) => join(directory, name)), ...otherPaths]),
    )) {
      // This fails if something, such as a link, has the name already.
      if (index.length === 0) await mkdir(target, { mode: 0o700 });
      await writeFile(join(target, `${index.push({ path, modifiedAt }) - 1}`), text);
    }
    if (index.length > 0) await writeFile(join(target, INDEX_NAME), JSON.stringify(index));
    return [];
  } catch (error) {
    if (index.length > 0) await rm(target, { recursive: true, force: true }).catch(() => {});
    return [`cannot save scripts and source maps in ${target}: ${(error as Error).message}`];
  }
}

/** Returns a function that reads what `saveScripts` saved in `directory`, by its original path. */
export function openSavedScripts(directory: string): (path: string) => SourceFile | undefined {
  const source = join(directory, SCRIPTS_DIRECTORY);
  const entries = parseIndex(readSourceFile(join(source, INDEX_NAME))?.text);
  const numberByPath = new Map(entries.map((entry, number) => [entry?.path, number]));
  return (path) => {
    const number = numberByPath.get(path);
    const copy = number === undefined ? undefined : readSourceFile(join(source, `${number}`));
    return copy && { text: copy.text, modifiedAt: Number(entries[number!]!.modifiedAt) };
  };
}

function parseIndex(json = "[]"): ({ path?: unknown; modifiedAt?: unknown } | null)[] {
  try {
    const entries = JSON.parse(json);
    return Array.isArray(entries) ? entries : [];
  } catch {
    return [];
  }
}

function findScriptPaths(sideFiles: readonly string[]): Set<string> {
  const paths = new Set<string>();
  for (const sideFile of sideFiles) {
    const read = isJitMarker(sideFile) ? indexJitDump : isPerfMapPath(sideFile) ? readPerfMap : undefined;
    const scripts = orError(() => read && getScripts(read(sideFile).code));
    if (scripts instanceof Map) for (const path of scripts.keys()) paths.add(path);
  }
  return paths;
}

function* readMappedScripts(paths: Iterable<string>): Generator<[string, SourceFile]> {
  for (const path of paths) {
    const script = readSourceFile(path);
    const location = script && locateSourceMap(path, script.text);
    if (!location) continue;
    if ("path" in location) {
      const map = readSourceFile(location.path);
      // A link may name any file, which must not end up in a recording.
      if (!map?.text.includes('"mappings"')) continue;
      yield [location.path, map];
    }
    yield [path, script];
  }
}
