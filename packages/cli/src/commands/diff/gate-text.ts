import type { GateResult, InconclusiveReason, RegressionCause } from "@perfloom/profile";
import { formatCount, formatPercent, formatPlural } from "../../format.ts";
import { formatRelative } from "./table.ts";

/** The paths of each side's runs. */
export type InputPaths = Record<"old" | "new", readonly string[]>;

const MAX_CAUSES = 10;
const MAX_RELATED_ROWS = 4;

/** The lines that tell why `--fail-above` did not pass. */
export function formatGate({ causes, reasons }: GateResult, threshold: number, paths: InputPaths): string[] {
  const percent = Number((threshold * 100).toPrecision(12));
  const lines = causes.slice(0, MAX_CAUSES).flatMap(formatCause);
  if (causes.length > 0) {
    lines.unshift(`perfloom: ${formatPlural(causes.length, "function")} got slower by more than ${percent}%:`);
  }
  if (causes.length > MAX_CAUSES) lines.push(`  and ${formatCount(causes.length - MAX_CAUSES)} more; --json lists all`);
  return [...lines, ...reasons.map((reason) => `perfloom: --fail-above cannot judge ${formatReason(reason, paths)}`)];
}

function formatCause({ row, cost, callers, callees }: RegressionCause): string[] {
  const formatRelated = (relation: string, noun: string, rows: RegressionCause["callers"]) => {
    const omittedCount = rows.length - MAX_RELATED_ROWS;
    return [
      ...rows.slice(0, MAX_RELATED_ROWS).map(({ name, total }) => `    ${relation} ${name}: ${formatRelative(total)}`),
      ...(omittedCount > 0 ? [`    and ${formatPlural(omittedCount, `more ${noun}`)}`] : []),
    ];
  };
  return [
    `  ${row.name}: ${formatRelative(row[cost])}${cost === "total" ? " with its callees" : ""}`,
    ...formatRelated("calls", "callee", callees),
    ...formatRelated("called from", "caller", callers),
  ];
}

function formatReason(reason: InconclusiveReason, paths: InputPaths): string {
  switch (reason.code) {
    case "too-few-samples":
      return (
        `${paths[reason.side].join(", ")}: ${formatPlural(reason.samples, "sample")} to compare, and it needs ` +
        `${reason.minSamples}; record for longer or with a higher -F`
      );
    case "lost-samples":
      return (
        `${paths[reason.side][reason.run]}: ${formatPercent(reason.fraction)} of its samples were lost or throttled; ` +
        "record it again with a lower -F"
      );
    case "incomplete-input":
      return `${paths[reason.side][reason.run]}: it is truncated or corrupt; record it again`;
    case "no-names":
      return (
        `functions, as ${formatPercent(reason.fraction)} of the cost has no names on one side or both; keep each build ` +
        "with its symbols and give their directory with --debug-dir, or save each run with convert -o FILE.perfloom"
      );
    case "different-events":
      return `${reason.events.join(", ")}, which only some runs have; record them in the same way, or choose with --event`;
    case "unexplained-growth":
      return (
        `why the whole cost grew by ${formatPercent(reason.growth)}, as no function accounts for it; give --scale 1 if ` +
        "the runs did the same work, --scale auto or the ratio if they differ in length, or more runs with --vs"
      );
    case "unresolved-function":
      return (
        `${reason.name}, which ${reason.relative === null ? "is new" : `grew by ${formatPercent(reason.relative)}`} ` +
        "but is within its noise; record for longer, or give several runs with --vs"
      );
  }
}
