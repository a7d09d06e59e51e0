import { formatPercent } from "@perfloom/bytes";
import {
  appendRows,
  type ComparedSide,
  type CostChange,
  createTable,
  evaluateGate,
  type InconclusiveReason,
  numbered,
  type ProfileDiff,
} from "@perfloom/profile";
import { type Binary, NONE, type Profile } from "@perfloom/records";
import { type Comparison, Side } from "./page-data.ts";

export function describeComparison(diff: ProfileDiff): Comparison {
  const reduceCost = ({ old, new: now, verdict }: CostChange) => ({ old, new: now, verdict });
  return {
    scale: diff.scale,
    rows: diff.rows.map(({ verdict, self, total }) => ({ verdict, self: reduceCost(self), total: reduceCost(total) })),
    caveats: [...new Set(evaluateGate(diff, 0).reasons.flatMap(describeReason))],
  };
}

function describeReason(reason: InconclusiveReason): string[] {
  switch (reason.code) {
    case "too-few-samples":
      return [`the ${reason.side} side has ${reason.samples} samples, and needs ${reason.minSamples}`];
    case "lost-samples":
      return [`the ${reason.side} side lost ${formatPercent(reason.fraction)} of its samples`];
    case "incomplete-input":
      return [`the ${reason.side} side is truncated or corrupt`];
    case "no-names":
      return [`${formatPercent(reason.fraction)} of the cost has no names`];
    case "unexplained-growth":
      return [`the whole cost grew by ${formatPercent(reason.growth)}, and no function accounts for it`];
    case "unresolved-function":
      return ["a heavy function grew severely, but within its noise"];
    default:
      return [];
  }
}

/** One profile whose functions are the rows of `diff`, and whose events are its two sides. */
export function combineSides(diff: ProfileDiff): Profile {
  const files = new Map<string, number>();
  const internFile = (path: string | undefined) => (path ? numbered(files, path) : NONE);
  const binaryRows = new Map<string, number>();
  const binaries: Binary[] = [];
  const { rows } = diff;
  // The extra row is for the functions of other events, which have no cost here.
  const functions = createTable("functions", rows.length + 1, { name: [...rows.map(({ name }) => name), ""] });
  functions.binary.fill(0);
  for (const { profile, rowOfFunction } of [diff.old, diff.new]) {
    for (const [func, row] of rowOfFunction.entries()) {
      if (row === NONE) continue;
      const binary = { kind: profile.binaries[profile.functions.binary[func]!]!.kind, path: rows[row]!.binary ?? "" };
      functions.binary[row] = numbered(binaryRows, `${binary.kind} ${binary.path}`);
      binaries[functions.binary[row]] = binary;
      functions.file[row] = internFile(rows[row]!.file);
      functions.line[row] = rows[row]!.line ?? 0;
      (functions.linkageName as string[])[row] = profile.functions.linkageName[func]!;
    }
  }

  let combined: Profile = {
    ...diff.new.profile,
    recordings: [{ labels: {} }],
    events: [diff.old, diff.new].map(({ profile, event }) => profile.events[event]!),
    threads: [{ pid: 0, tid: 0, name: "", processName: "" }],
    binaries: binaries.length > 0 ? binaries : [{ kind: "unknown", path: "" }],
    functions,
    frames: createTable("frames", 0),
    locations: createTable("locations", 0),
    stacks: createTable("stacks", 0),
    samples: createTable("samples", 0),
    timeline: undefined,
    threadStates: undefined,
  };
  combined = appendSide(combined, diff.old, Side.OLD, internFile);
  combined = appendSide(combined, diff.new, Side.NEW, internFile);
  return { ...combined, files: [...files.keys()] };
}

function appendSide(
  combined: Profile,
  { profile, event, rowOfFunction }: ComparedSide,
  side: number,
  internFile: (path: string | undefined) => number,
): Profile {
  const { frames, locations, stacks, samples } = profile;
  const shiftRows = (column: Int32Array, target: { length: number }) =>
    column.map((row) => (row === NONE ? NONE : row + target.length));
  const maskEvent = (column: Float64Array) => column.map((value, row) => (samples.event[row] === event ? value : 0));
  const unusedRow = combined.functions.length - 1;
  return {
    ...combined,
    frames: appendRows("frames", combined.frames, frames.length, {
      function: frames.function.map((func) => (rowOfFunction[func] === NONE ? unusedRow : rowOfFunction[func]!)),
      file: frames.file.map((file) => internFile(profile.files[file])),
      line: frames.line,
      inlinedAt: shiftRows(frames.inlinedAt, combined.frames),
    }),
    locations: appendRows("locations", combined.locations, locations.length, {
      binary: new Int32Array(locations.length),
      frame: shiftRows(locations.frame, combined.frames),
    }),
    stacks: appendRows("stacks", combined.stacks, stacks.length, {
      parent: shiftRows(stacks.parent, combined.stacks),
      location: shiftRows(stacks.location, combined.locations),
    }),
    samples: appendRows("samples", combined.samples, samples.length, {
      event: new Int32Array(samples.length).fill(side),
      thread: new Int32Array(samples.length),
      stack: shiftRows(samples.stack, combined.stacks),
      count: maskEvent(samples.count),
      period: maskEvent(samples.period),
    }),
  };
}
