import { writeFile } from "node:fs/promises";
import { PerfloomError } from "@perfloom/bytes";
import { writeAtomically } from "@perfloom/bytes/node";
import { type HeaderInit, PerfDataWriter } from "@perfloom/perf-format";

/** A path, or a function that takes a recording in the pipe layout, a chunk at a time. */
export type Output = string | ((chunks: AsyncIterable<Uint8Array>) => Promise<void>);

/** As perf has it: a recording shows what ran, and may hold pieces of memory. */
const OWNER_ONLY = 0o600;

/** Writes a recording whole or not at all. `fill` gives the writer its records, and yields what it has taken. */
export async function writeRecording(
  output: Output,
  header: HeaderInit,
  fill: (writer: PerfDataWriter) => AsyncIterable<Uint8Array>,
): Promise<void> {
  const writer = new PerfDataWriter({ header, layout: typeof output === "string" ? "file" : "pipe" });
  let head = new Uint8Array();
  async function* chunks() {
    yield* fill(writer);
    const end = writer.finish();
    head = end.head;
    yield end.rest;
  }
  if (typeof output !== "string") return output(chunks());
  await writeAtomically(
    output,
    async (file) => {
      if ((await file.stat()).isFIFO()) {
        throw new PerfloomError(
          "not-seekable",
          `cannot write ${output}: it is a pipe; write to standard output instead`,
        );
      }
      await writeFile(file, chunks());
      await file.write(head, 0, head.length, 0);
    },
    OWNER_ONLY,
  );
}
