import type { FindingContext } from "./context.ts";
import type { Finding } from "./types.ts";

const RECORD_AGAIN = "Record again with free disk space, and stop perf with Ctrl-C rather than kill -9";
const TRUNCATED = `${RECORD_AGAIN}; if this file is a copy, copy the original again`;
const CORRUPT = "Copy the original file again in binary mode, or record again";

/** By the code of the parse error. */
const ADVICE = new Map([
  ["unfinished", RECORD_AGAIN],
  ["cut-short", TRUNCATED],
  ["features-lost", TRUNCATED],
  ["threads-missing", "Pass the directory that holds the data and data.N files"],
  ["negative-values", "Pass the two original profiles to perfloom diff"],
  ["out-of-order", "Save the recording as an uncompressed file, and pass its path"],
]);

/** The amount of lost data is unknown, so each affects the whole profile. */
export function checkParseErrors({ profile: { diagnostics } }: FindingContext): Finding[] {
  const errorCodes = new Map(diagnostics.parseErrors.map(({ code, message }) => [message, code]));
  return Array.from(errorCodes, ([summary, errorCode]) => {
    return { code: "unfinished-file", share: 1, summary, advice: ADVICE.get(errorCode) ?? CORRUPT, errorCode };
  });
}
