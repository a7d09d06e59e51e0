// The format: https://valgrind.org/docs/manual/cl-format.html
//
// Callgrind holds calls between pairs of functions, not stacks, and its readers take a function's
// inclusive cost to be the sum of the calls to it. Two additions make that sum exact:
//
// - Each process gets a root that calls its outermost functions, so truncated stacks are counted.
// - A call to a function that is on the stack already goes to a placeholder, `name'2`, which has no
//   cost of its own. The call shows on its line, and the function counts each sample once.
import { countingSort, decodeText, encodeText, PerfloomError } from "@perfloom/bytes";
import { checkIntegerWeights } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { BodyWriter } from "./body.ts";
import { buildCallGraph } from "./call-graph.ts";
import { formatHeader } from "./header.ts";
import { findJumps } from "./jumps.ts";

export interface CallgrindOptions {
  /** The profiled command line, which KCachegrind shows in its title. */
  readonly command?: string;
}

/** V8's max string length. */
const MAX_TEXT_LENGTH = 2 ** 29 - 24;

/** A symbolized profile, with every event, as a callgrind file in chunks of UTF-8. Each chunk ends with a line. */
export function toCallgrindChunks(profile: Profile, options: CallgrindOptions = {}): Iterable<Uint8Array> {
  checkIntegerWeights(profile, "callgrind");
  const graph = buildCallGraph(profile);
  const { chains, costs, entries, processes } = graph;
  const entryRows = countingSort(entries.keys.column(0), processes.length).order;
  const rowFunctions = costs.keys.column(0).map((site) => chains.function[site]!);
  const costRows = countingSort(rowFunctions, profile.functions.length).order;
  const jumps = findJumps(profile, chains);
  return {
    *[Symbol.iterator]() {
      yield encodeText(formatHeader(profile, options.command));
      const body = new BodyWriter(profile, graph);
      yield* writeRows(body, entryRows, (row) => body.writeEntry(row));
      yield* writeRows(body, costRows, (row) => body.writeCost(row));
      yield* writeRows(body, jumps, (jump) => body.writeJump(jump));
      yield body.takeChunk();
    },
  };
}

/** `toCallgrindChunks` as one string, of up to 512 MiB. */
export function toCallgrind(profile: Profile, options?: CallgrindOptions): string {
  let text = "";
  for (const chunk of toCallgrindChunks(profile, options)) {
    if (text.length + chunk.length > MAX_TEXT_LENGTH) {
      throw new PerfloomError("too-large", "the callgrind file exceeds 512 MiB; write it with toCallgrindChunks");
    }
    text += decodeText(chunk);
  }
  return text;
}

function* writeRows<Row>(body: BodyWriter, rows: ArrayLike<Row>, write: (row: Row) => void): Generator<Uint8Array> {
  for (let index = 0; index < rows.length; index++) {
    write(rows[index]!);
    if (body.hasFullChunk()) yield body.takeChunk();
  }
}
