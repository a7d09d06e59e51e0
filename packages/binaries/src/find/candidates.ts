import { isDebugFile } from "@perfloom/elf";
import { type DebuginfodArtifact, sameBuildId } from "@perfloom/elf-buildid";
import type { Binary } from "@perfloom/records";
import { getOwnLayout, type Layout, matchLayout } from "../image/layout.ts";
import { isProblem, problem, selectMoreSpecific } from "../problems.ts";
import type { Problem } from "../types.ts";
import { isUnchangedSinceMapping } from "./file-identity.ts";
import { type FoundFile, NO_FILE } from "./found-file.ts";
import type { SearchPaths } from "./search-paths.ts";

/** A file that is proven to be the recorded build, or the reason why a likely one is not. */
export type Candidate = FoundFile | Problem;

export interface SelectedFile {
  readonly file: FoundFile;
  readonly layout: Layout;
}

/** Lower is better. A debug file can symbolize code, but not unwind it. */
const Rank = { Intact: 0, Shifted: 1, Corrupt: 2, DebugFile: 3 } as const;

/** Selects the best candidate whose layout fits the recorded mappings, and asks debuginfod if none is intact. */
export async function selectCandidate(
  candidates: Iterable<Candidate>,
  binary: Binary,
  searchPaths: SearchPaths,
): Promise<SelectedFile | Problem> {
  let best: SelectedFile | undefined;
  let bestRank = Infinity;
  /** Returns the reason if the candidate is unusable. */
  function consider(candidate: Candidate): Problem | undefined {
    const selected = isProblem(candidate) ? candidate : withLayout(candidate, binary);
    if (isProblem(selected)) return selected;
    if (getRank(selected) < bestRank) [best, bestRank] = [selected, getRank(selected)];
    return undefined;
  }

  let failure: Problem | undefined;
  for (const candidate of candidates) {
    const rejection = consider(candidate);
    if (rejection) failure = selectMoreSpecific(failure, rejection);
    if (bestRank === Rank.Intact) break;
  }
  failure ??= NO_FILE;

  let downloadFailure: Problem | undefined;
  for (const artifact of ["executable", "debuginfo"] satisfies DebuginfodArtifact[]) {
    if (!binary.buildId || (artifact === "executable" ? bestRank < Rank.Corrupt : best)) break;
    const downloaded = await searchPaths.download(binary.buildId, artifact);
    downloadFailure = (downloaded && consider(downloaded)) ?? downloadFailure;
  }
  if (best) return best;
  const isNew = downloadFailure && downloadFailure.detail !== failure.detail;
  return isNew ? problem(failure.problem, `${failure.detail}, and ${downloadFailure!.detail}`) : failure;
}

/** `candidate`, if it has the recorded id. */
export function withRecordedId(candidate: Candidate, buildId: string): Candidate {
  if (isProblem(candidate) || sameBuildId(candidate.buildId, buildId)) return candidate;
  const [parseError] = candidate.elf.damage;
  if (!candidate.buildId && parseError) return problem("spoiled", `${candidate.path}: ${parseError}`);
  const found = candidate.buildId ? `the build id ${candidate.buildId}` : "no build id";
  return problem("changed", `${candidate.path} has ${found}, but ${buildId} was recorded`);
}

function withLayout(file: FoundFile, binary: Binary): SelectedFile | Problem {
  const { elf, path } = file;
  if (!isDebugFile(elf) && elf.segments.length === 0) {
    return problem("spoiled", `${path} has no program headers that can be read`);
  }
  const layout = matchLayout(elf, binary);
  // A custom loader may map a file in any way, so the very file that was mapped needs no confirmation.
  const isSuspect = !layout || (layout.isShifted && binary.inode);
  if (isSuspect && isUnchangedSinceMapping(path, binary)) return { file, layout: getOwnLayout(elf) };
  // Without a build id, nothing shows that a file with another layout holds the same code.
  if (layout && (binary.buildId || !layout.isShifted)) return { file, layout };
  return problem("changed", `the code segments of ${path} do not match the recorded mappings`);
}

function getRank({ file: { elf }, layout }: SelectedFile): number {
  if (isDebugFile(elf)) return Rank.DebugFile;
  if (elf.damage.size > 0) return Rank.Corrupt;
  return layout.isShifted ? Rank.Shifted : Rank.Intact;
}
