/** Progress lines, and warnings that a system check or the count of lost samples states more precisely. */
const REDUNDANT_MESSAGES = [
  /\[ perf record: .*/g,
  /^WARNING: Kernel address maps.*?vmlinux or kallsyms file\.$/ms,
  /^Couldn't record kernel .*\nSymbol resolution may be skewed.*\nCheck \/proc\/.*$/gm,
  /^(Warning:\s*)?Processed \d+ (events and lost \d+ chunks|samples and lost .*)!$/gm,
  /^Check IO\/CPU overload!$/gm,
  // Only `perf sched stats` uses this file.
  /^Failed to open \/proc\/schedstat$/gm,
];

const MAX_SUMMARY_LINES = 3;

function splitMessages(output: string): string[] {
  return REDUNDANT_MESSAGES.reduce((text, pattern) => text.replace(pattern, ""), output)
    .split(/^\s*(?:Usage:|Run 'perf list'|Consider adjusting)/m)[0]!
    .split("\n")
    .map((line) => line.replace(/^\s*(?:Error:|Warning:|\\___)?\s*/, "").trim())
    .filter(Boolean);
}

/** perf's error output, which may fill a page, as one line. */
export function summarizePerfError(output: string): string {
  return splitMessages(output).slice(0, MAX_SUMMARY_LINES).join(" ").replace(/\.$/, "");
}

/** The distinct warnings in the output of a `perf record` that succeeded. */
export function listPerfWarnings(output: string): string[] {
  return [...new Set(splitMessages(output))];
}
