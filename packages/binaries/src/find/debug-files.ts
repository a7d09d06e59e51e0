import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { crc32 } from "node:zlib";
import { debugLink, supplementaryLink } from "@perfloom/elf";
import { isBuildId, sameBuildId } from "@perfloom/elf-buildid";
import { matchCodeRanges } from "../image/debug-shift.ts";
import { isProblem, problem } from "../problems.ts";
import type { Problem } from "../types.ts";
import { type FoundFile, getRealPath, hasDwarf, hasSymbolTable, openElfFiles } from "./found-file.ts";
import { type SearchPaths, SYSTEM_DEBUG_DIRECTORY } from "./search-paths.ts";

/** A proven binary, with the context for finding its debug files. */
export interface DebugSearch {
  readonly file: FoundFile;
  /** Where it was when it ran. */
  readonly recordedPath: string;
  /** The recording's directory. */
  readonly recordingDirectory: string | undefined;
  readonly searchPaths: SearchPaths;
}

const CRC_CHUNK = 4 * 1024 * 1024;

/** Finds the separate file with a binary's DWARF or, failing that, its symbols. */
export async function findDebugFile(search: DebugSearch): Promise<FoundFile | Problem | undefined> {
  const { file, searchPaths } = search;
  if (hasDwarf(file) && hasSymbolTable(file)) return undefined;
  let best: FoundFile | undefined;
  let bestScore = 0;
  let mismatch: Problem | undefined;
  for await (const candidate of findLocalDebugFiles(search)) {
    const rejection = verifyCodeRanges(candidate, file);
    mismatch ??= rejection;
    if (rejection) continue;
    const score = scoreDebugFile(candidate, file);
    if (score > bestScore) [best, bestScore] = [candidate, score];
    if (hasSymbolTable(candidate) && hasDwarf(candidate)) break;
  }
  if (!file.buildId || hasDwarf(file) || (best && hasDwarf(best)))
    return best ?? (hasDwarf(file) ? undefined : mismatch);
  const downloaded = await searchPaths.download(file.buildId, "debuginfo");
  if (!downloaded) return best ?? mismatch;
  const failure = isProblem(downloaded) ? downloaded : verifyCodeRanges(downloaded, file);
  return failure ? (best ?? failure) : downloaded;
}

/** A post-link optimizer, or a linker that is given the id, can produce other code under the same build id. */
function verifyCodeRanges(debugFile: FoundFile, binary: FoundFile): Problem | undefined {
  if (matchCodeRanges(binary.elf, debugFile.elf)) return undefined;
  return problem("changed", `the code sections of ${debugFile.path} do not match its own`);
}

/** What a file adds to a binary. A corrupt one scores above none, so that its parse errors are reported. */
function scoreDebugFile(candidate: FoundFile, binary: FoundFile): number {
  const symbolBytes = ({ elf }: FoundFile) => elf.section(".symtab")?.size ?? 0;
  const addsDwarf = hasDwarf(candidate) && !hasDwarf(binary);
  const addsSymbols = symbolBytes(candidate) > symbolBytes(binary);
  return 4 * Number(addsDwarf) + 2 * Number(addsSymbols) || Number(candidate.elf.damage.size > 0);
}

async function* findLocalDebugFiles(search: DebugSearch): AsyncGenerator<FoundFile> {
  const { file, searchPaths, recordingDirectory, recordedPath } = search;
  if (file.buildId) yield* searchPaths.findById(file.buildId, { recordingDirectory, root: file.root });

  const link = debugLink(file.elf);
  const own = basename(recordedPath);
  // Without a link, a file under one of the usual names can still prove itself by its id.
  const names = new Set([...(link ? [basename(link.name)] : []), `${own}.debug`]);
  for (const name of names) {
    const candidates = [
      ...(link ? searchPaths.namedFiles : []),
      ...openElfFiles(getDebugLinkPaths(search, name), file.root),
    ];
    for (const candidate of candidates) {
      const bothHaveIds = file.buildId && candidate.buildId;
      if (bothHaveIds ? sameBuildId(file.buildId, candidate.buildId) : link && link.crc === computeCrc(candidate)) {
        yield candidate;
      }
    }
  }
}

/** Where gdb looks for the file that `.gnu_debuglink` names, and the debug directories. */
function getDebugLinkPaths({ file, searchPaths, recordedPath }: DebugSearch, name: string): Set<string | undefined> {
  const found = dirname(getRealPath(file));
  const recorded = dirname(recordedPath);
  // Since /lib became a link to /usr/lib, binaries run from the one while debug files are under the other.
  const mirrored = [recorded, recorded.replace(/^\/usr\//, "/")].map((directory) =>
    join(SYSTEM_DEBUG_DIRECTORY, directory),
  );
  const directories = isAbsolute(recorded) ? [recorded, join(recorded, ".debug"), ...mirrored] : [];
  return new Set([
    join(found, name),
    join(found, ".debug", name),
    ...directories.flatMap((directory) => [...searchPaths.resolveInRoots(join(directory, name), file.root)]),
    ...searchPaths.debugDirs.findByName(name),
  ]);
}

function computeCrc({ elf }: FoundFile): number | undefined {
  const { store } = elf;
  return elf.salvage("contents", () => {
    let crc = 0;
    for (let at = 0; at < store.byteLength; at += CRC_CHUNK) {
      crc = crc32(store.read(at, Math.min(CRC_CHUNK, store.byteLength - at)), crc);
    }
    return crc;
  });
}

/** Finds the file that dwz moved part of `dwarfFile`'s DWARF to. */
export async function findSupplementaryFile(
  { searchPaths, recordingDirectory, file }: DebugSearch,
  dwarfFile: FoundFile,
  { path, id }: { path: string; id: string },
): Promise<FoundFile | undefined> {
  if (!isBuildId(id)) return undefined;
  const directory = dirname(getRealPath(dwarfFile));
  function* findCandidates(): Generator<FoundFile> {
    yield* openElfFiles(isAbsolute(path) ? searchPaths.resolveInRoots(path, file.root) : [join(directory, path)]);
    yield* openElfFiles([join(directory, basename(path))]);
    yield* searchPaths.findById(id, { recordingDirectory, root: file.root });
    yield* searchPaths.namedFiles;
    yield* openElfFiles(searchPaths.debugDirs.findById(id));
  }
  for (const candidate of findCandidates()) {
    const link = supplementaryLink(candidate.elf);
    if (sameBuildId(candidate.buildId, id) || (link?.path === "" && link.id === id)) return candidate;
  }
  const downloaded = await searchPaths.download(id, "debuginfo");
  return isProblem(downloaded) ? undefined : downloaded;
}

/** The `.dwp` and `.dwo` files that may hold a split unit, the likeliest first. */
export function* findSplitDwarfPaths(
  search: DebugSearch,
  dwarfFile: FoundFile,
  name: string,
  directory: string,
): Generator<string> {
  const { file, searchPaths, recordedPath } = search;
  const owners = [...new Set([file.path, getRealPath(file), dwarfFile.path])];
  const packageName = `${basename(recordedPath)}.dwp`;
  function* findPaths(): Generator<string | undefined> {
    yield* owners.map((path) => `${path}.dwp`);
    yield* searchPaths.resolveInRoots(`${recordedPath}.dwp`, file.root);
    // A relative compilation directory, as in reproducible builds, most likely starts at the binary's directory.
    yield* searchPaths.resolveInRoots(resolve("/", dirname(recordedPath), directory, name), file.root);
    for (const owner of owners) yield* [name, basename(name)].map((relative) => join(dirname(owner), relative));
    yield* searchPaths.namedFiles.map(({ path }) => path);
    yield* searchPaths.debugDirs.findByName(packageName);
    yield* searchPaths.debugDirs.findByName(basename(name));
    yield* searchPaths.debugDirs.listDwarfPackages();
  }
  const seen = new Set<string | undefined>([undefined]);
  for (const path of findPaths()) {
    if (!seen.has(path)) yield path!;
    seen.add(path);
  }
}
