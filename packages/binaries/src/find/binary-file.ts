import { basename, join } from "node:path";
import { getProcessRoot, stripDeletedSuffix } from "@perfloom/bytes/node";
import { sameBuildId } from "@perfloom/elf-buildid";
import type { Binary } from "@perfloom/records";
import { getRecordingDirectory } from "../host.ts";
import { isProblem, problem } from "../problems.ts";
import { resolveInRoot } from "../symfs.ts";
import type { Problem } from "../types.ts";
import { type Candidate, type SelectedFile, selectCandidate, withRecordedId } from "./candidates.ts";
import { findEmbeddedFile } from "./embedded-file.ts";
import { ranInOtherMountNamespace, verifyFileIdentity, wasReplacedWhileRecording } from "./file-identity.ts";
import { type FoundFile, getRealPath, openElf, openElfFiles } from "./found-file.ts";
import { findLivePaths } from "./live-process.ts";
import type { SearchPaths } from "./search-paths.ts";

const REPLACED = problem("changed", "it was replaced while perf was recording");

/** Finds the file of an executable or library. */
export async function findBinaryFile(recorded: Binary, searchPaths: SearchPaths): Promise<SelectedFile | Problem> {
  const isReplaced = wasReplacedWhileRecording(recorded, searchPaths.overwriteEvidence);
  const binary = isReplaced || hasHostFileBuildId(recorded) ? { ...recorded, buildId: undefined } : recorded;
  let candidates: Iterable<Candidate>;
  if (isReplaced) candidates = [REPLACED, ...findPredecessors(recorded, searchPaths)];
  else if (binary.buildId) candidates = findCandidatesById(binary, binary.buildId, searchPaths);
  else candidates = findCandidatesByPath(binary, searchPaths);
  const selected = await selectCandidate(candidates, binary, searchPaths);
  const mayBeArchive = isProblem(selected) && selected.problem === "spoiled";
  return (mayBeArchive && findEmbeddedFile(binary, searchPaths)) || selected;
}

/** `candidate`, if its inode and timestamps prove that it is the file that was mapped. */
export function withVerifiedIdentity(candidate: Candidate, binary: Binary, searchPaths: SearchPaths): Candidate {
  if (isProblem(candidate)) return candidate;
  return verifyFileIdentity(candidate, binary, searchPaths.overwriteEvidence) ?? candidate;
}

/** perf reads build ids when it ends. If a container has exited by then, it reads the host's file at the same path. */
function hasHostFileBuildId(binary: Binary): boolean {
  if (!binary.buildId || !ranInOtherMountNamespace(binary)) return false;
  const file = openElf(binary.path);
  return !isProblem(file) && sameBuildId(file.buildId, binary.buildId);
}

/** The files that the caller named for a replaced binary. If the successor ran too, they could be meant for either. */
function findPredecessors({ path, buildId, replaced }: Binary, { namedFiles, symfs }: SearchPaths): FoundFile[] {
  if (replaced) return [];
  const inSymfs = symfs ? openElfFiles([resolveInRoot(symfs, path)], symfs) : [];
  const files = [...namedFiles.filter((file) => isNamedAs(file, path)), ...inSymfs];
  return files.filter((file) => !sameBuildId(file.buildId, buildId));
}

function* findCandidatesById(binary: Binary, buildId: string, searchPaths: SearchPaths): Generator<Candidate> {
  const { namedFiles, symfs } = searchPaths;
  const path = stripDeletedSuffix(binary.path);
  const recordingDirectory = getRecordingDirectory(binary);
  const hasRecordedId = (file: FoundFile) => sameBuildId(file.buildId, buildId);

  for (const file of namedFiles) if (hasRecordedId(file) || isNamedAs(file, path)) yield withRecordedId(file, buildId);
  if (symfs) yield withRecordedId(openElf(resolveInRoot(symfs, path), symfs), buildId);
  if (path.startsWith("/")) yield withRecordedId(openElf(path), buildId);
  if (binary.pid) yield* openElfFiles(findLivePaths(binary), getProcessRoot(binary.pid)).filter(hasRecordedId);
  // Binaries are often copied into one directory, with the recording or on their own.
  const copies = [recordingDirectory, symfs].map((directory) => directory && join(directory, basename(path)));
  yield* openElfFiles(copies).filter(hasRecordedId);
  yield* searchPaths.findById(buildId, { recordingDirectory });
}

function* findCandidatesByPath(binary: Binary, searchPaths: SearchPaths): Generator<Candidate> {
  const { namedFiles, symfs, overwriteEvidence } = searchPaths;
  const path = stripDeletedSuffix(binary.path);
  yield* namedFiles.filter((file) => isNamedAs(file, path));
  if (symfs) yield openElf(resolveInRoot(symfs, path), symfs);
  if (path !== binary.path) yield problem("missing", "it had been deleted, and the recording has no build id for it");
  else if (path.startsWith("/")) yield withVerifiedIdentity(openElf(path), binary, searchPaths);
  if (!binary.pid || !binary.inode) return;
  const liveFiles = openElfFiles(findLivePaths(binary), getProcessRoot(binary.pid));
  yield* liveFiles.filter((file) => !verifyFileIdentity(file, binary, overwriteEvidence));
}

/** Recordings hold real paths, while users name symbolic links such as `libfoo.so`. */
function isNamedAs(file: FoundFile, path: string): boolean {
  return [file.path, getRealPath(file)].some((name) => basename(name) === basename(path));
}
