import { fileURLToPath } from "node:url";
import { createTemporaryDirectory, PERF_RECORD, shell } from "./index.ts";

const SOURCE = fileURLToPath(new URL("toy-jit.c", import.meta.url));

/** The generated function that each phase of toy-jit.c runs. */
export const CODE_OF_PHASE = {
  phase_first: "first",
  phase_child: "first",
  phase_reused: "second",
  phase_alone: "third",
  phase_moved: "third",
};

/** Records toy-jit.c into the perf.data of a new directory. */
export function recordToyJit(perfFlags: string, mode = ""): { directory: string; pid: number } {
  const directory = createTemporaryDirectory();
  const pid = shell(
    `gcc -O1 -g '${SOURCE}' -o toy && ${PERF_RECORD} ${perfFlags} -o perf.data ./toy ${mode}`,
    directory,
  );
  return { directory, pid: Number(pid) };
}
