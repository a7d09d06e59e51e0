import { NONE, type Profile } from "@perfloom/records";

/**
 * A transform leaves unused rows, and what it removed from the stacks must not be in a page that is shared.
 * This empties the names of such functions, files, binaries and threads. Rows stay where they are.
 */
export function removeUnusedNames(profile: Profile): Profile {
  const { stacks, locations, frames, functions, files, binaries, threads, samples } = profile;
  const usedFrames = new Uint8Array(frames.length);
  for (let stack = 0; stack < stacks.length; stack++) {
    let frame = locations.frame[stacks.location[stack]!]!;
    for (; frame !== NONE && !usedFrames[frame]; frame = frames.inlinedAt[frame]!) usedFrames[frame] = 1;
  }
  const maskUnusedFrames = (column: Int32Array) => column.filter((_, frame) => usedFrames[frame]);
  const usedFunctions = new Set(maskUnusedFrames(frames.function));
  const maskUnusedFunctions = (column: Int32Array) => column.filter((_, func) => usedFunctions.has(func));
  const usedFiles = new Set([...maskUnusedFrames(frames.file), ...maskUnusedFunctions(functions.file)]);
  const usedBinaries = new Set(maskUnusedFunctions(functions.binary));
  const usedThreads = new Set(samples.thread).union(new Set(profile.threadStates?.thread));
  return {
    ...profile,
    functions: { ...functions, name: functions.name.map((name, row) => (usedFunctions.has(row) ? name : "")) },
    files: files.map((path, row) => (usedFiles.has(row) ? path : "")),
    binaries: binaries.map((binary, row) => (usedBinaries.has(row) ? binary : { ...binary, path: "" })),
    threads: threads.map((thread, row) => (usedThreads.has(row) ? thread : { ...thread, name: "", processName: "" })),
  };
}
