import { closeSync, openSync, readSync } from "node:fs";
import { readProcessMappings } from "@perfloom/bytes/node";
import type { Binary } from "@perfloom/records";
import { getRecordingDirectory, ranOnThisKernel } from "../host.ts";
import { once } from "../memo.ts";
import { isProblem, problem } from "../problems.ts";
import type { Problem } from "../types.ts";
import { type Candidate, type SelectedFile, selectCandidate, withRecordedId } from "./candidates.ts";
import { createFoundFile } from "./found-file.ts";
import type { SearchPaths } from "./search-paths.ts";

const NATIVE = "[vdso]";
const NO_COPY = problem("missing", "this machine's vdso cannot be read");
const OTHER_KERNEL = "it belongs to another kernel than the one that runs here";

/** Finds the small library that the kernel maps into every process. It has no file, but this process has it too. */
export function findVdso(binary: Binary, searchPaths: SearchPaths): Promise<SelectedFile | Problem> {
  const { buildId, origin, path } = binary;
  function* findCandidates(): Generator<Candidate> {
    if (!buildId) {
      const isOwn = path === NATIVE && (!origin || ranOnThisKernel(binary));
      yield isOwn
        ? readOwnVdso()
        : problem("unverified", "the recording has no build id for it, and is not from this kernel");
      return;
    }
    const own = withRecordedId(readOwnVdso(), buildId);
    yield isProblem(own) && own.problem === "changed" ? problem("missing", OTHER_KERNEL) : own;
    yield* searchPaths.findById(buildId, { recordingDirectory: getRecordingDirectory(binary) });
  }
  return selectCandidate(findCandidates(), binary, searchPaths);
}

const readOwnVdso = once((): Candidate => {
  const mapping = readProcessMappings("self").find(({ path }) => path === NATIVE);
  if (!mapping) return NO_COPY;
  let memory: number | undefined;
  try {
    memory = openSync("/proc/self/mem", "r");
    const bytes = new Uint8Array(mapping.end - mapping.start);
    return createFoundFile(NATIVE, bytes.subarray(0, readSync(memory, bytes, 0, bytes.length, mapping.start)));
  } catch {
    return NO_COPY;
  } finally {
    if (memory !== undefined) closeSync(memory);
  }
});
