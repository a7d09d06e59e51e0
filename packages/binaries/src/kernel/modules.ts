import { basename } from "node:path";
import { type Address, alignUp, PerfloomError, readAll } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";
import { type ElfFile, FileType, SectionFlag } from "@perfloom/elf";
import type { Binary } from "@perfloom/records";
import { withVerifiedIdentity } from "../find/binary-file.ts";
import { type Candidate, withRecordedId } from "../find/candidates.ts";
import { createFoundFile, NO_FILE, openElf } from "../find/found-file.ts";
import type { SearchPaths } from "../find/search-paths.ts";
import { getRecordingDirectory } from "../host.ts";
import { decompressFile } from "../image/decompress.ts";
import type { Placement } from "../image/elf-image.ts";
import { isProblem, problem, selectMoreSpecific } from "../problems.ts";
import { resolveInRoot } from "../symfs.ts";
import type { Problem } from "../types.ts";

const COMPRESSIONS = ["gz", "xz", "zst"] as const;
const MODULE_SUFFIX = /\.ko(?:\.(?:gz|xz|zst))?$/;
/** The kernel gives these another size as it loads a module, so what follows them has no known address. */
const RESIZED_SECTIONS = new Set([".plt", ".stubs", ".text.ftrace_trampoline"]);

export const MODULE_PLACEMENT: Placement = { base: 0, layout: layOutModule };

/** The kernel's name for the module that is recorded as `[name]` or by its path. */
export function getModuleName(path: string): string {
  return basename(path)
    .replace(MODULE_SUFFIX, "")
    .replace(/^\[(.*)\]$/, "$1")
    .replaceAll("-", "_");
}

export async function findModuleFile(binary: Binary, searchPaths: SearchPaths): Promise<Candidate> {
  let failure: Problem | undefined;
  for await (const candidate of findCandidates(binary, searchPaths)) {
    if (isProblem(candidate)) failure = selectMoreSpecific(failure, candidate);
    else if (candidate.elf.type === FileType.Relocatable) return candidate;
  }
  return failure ?? NO_FILE;
}

async function* findCandidates(binary: Binary, searchPaths: SearchPaths): AsyncGenerator<Candidate> {
  const { buildId, path } = binary;
  const verifyBuildId = (candidate: Candidate) => (buildId ? withRecordedId(candidate, buildId) : candidate);
  const name = getModuleName(path);
  yield* searchPaths.namedFiles.filter((file) => getModuleName(file.path) === name).map(verifyBuildId);
  if (path.startsWith("/")) {
    if (searchPaths.symfs) yield verifyBuildId(await openModule(resolveInRoot(searchPaths.symfs, path)));
    const local = await openModule(path);
    yield buildId ? verifyBuildId(local) : withVerifiedIdentity(local, binary, searchPaths);
  }
  if (!buildId) return;

  const recordingDirectory = getRecordingDirectory(binary);
  yield* searchPaths.findById(buildId, { recordingDirectory });
  // These may be compressed, and so are not found by their ids.
  const copies = searchPaths.findPerfCacheEntries(buildId, recordingDirectory).map((entry) => `${entry}/elf`);
  const names = new Set([name, name.replaceAll("_", "-"), basename(path).replace(MODULE_SUFFIX, "")]);
  const inDirectories = [...names].flatMap((stem) =>
    COMPRESSIONS.flatMap((end) => searchPaths.debugDirs.findByName(`${stem}.ko.${end}`)),
  );
  for (const candidate of [...copies, ...inDirectories]) yield verifyBuildId(await openModule(candidate));
  const downloaded = await searchPaths.download(buildId, "debuginfo");
  if (downloaded) yield downloaded;
}

const COMPRESSION_BY_FIRST_BYTE: Record<number, (typeof COMPRESSIONS)[number]> = { 31: "gz", 253: "xz", 40: "zst" };

async function openModule(path: string | undefined): Promise<Candidate> {
  const plain = openElf(path);
  if (path === undefined || !isProblem(plain) || plain.problem !== "spoiled") return plain;
  try {
    const bytes = readAll(openRegularFile(path));
    const format = COMPRESSION_BY_FIRST_BYTE[bytes[0] ?? 0];
    return format ? createFoundFile(path, await decompressFile(format, bytes)) : plain;
  } catch (error) {
    if (error instanceof PerfloomError) return problem("spoiled", `${path}: ${error.message}`);
    throw error;
  }
}

/** The kernel puts a module's code at its start, section after section, but for that which only initializes it. */
function layOutModule(elf: ElfFile): Map<number, Address> {
  const sectionAddresses = new Map<number, Address>();
  let end = 0;
  for (const { index, name, flags, size, alignment } of elf.sections) {
    if (!(flags & SectionFlag.Allocate && flags & SectionFlag.Execute) || name.startsWith(".init")) continue;
    if (RESIZED_SECTIONS.has(name)) break;
    const start = alignUp(end, alignment || 1);
    sectionAddresses.set(index, start);
    end = start + size;
  }
  return sectionAddresses;
}
