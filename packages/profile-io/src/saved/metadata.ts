// The parts of a profile that are not tables, as JSON. A file may come from anyone, so reading checks every field.
import { BINARY_PROBLEM_CODES, type Binary, type Profile } from "@perfloom/records";
import * as v from "valibot";

export type Metadata = Pick<Profile, "recordings" | "events" | "threads" | "binaries" | "files" | "diagnostics">;

const TEXT = v.string();
const NUMBER = v.pipe(v.number(), v.finite());
const ROW = v.pipe(v.number(), v.integer(), v.minValue(0));
const optionalText = v.optional(TEXT);
const optionalNumber = v.optional(NUMBER);
const optionalFlag = v.optional(v.boolean());
/** valibot's `record` drops keys such as `constructor`, which a label may have. */
const createRecordSchema = <Value>(isValue: (value: unknown) => boolean) =>
  v.custom<Record<string, Value>>(
    (record) =>
      typeof record === "object" && record !== null && !Array.isArray(record) && Object.values(record).every(isValue),
  );
const COUNTS = createRecordSchema<number>(Number.isFinite);

const RECORDING = v.object({
  format: v.optional(v.picklist(["perf.data", "pprof", "folded", "cpuprofile"])),
  startTime: optionalNumber,
  duration: optionalNumber,
  timeOrigin: v.optional(
    v.pipe(
      TEXT,
      v.regex(/^-?\d{1,20}$/),
      v.transform((digits) => BigInt(digits)),
    ),
  ),
  hostname: optionalText,
  commandLine: v.optional(v.array(TEXT)),
  labels: createRecordSchema<string>((value) => typeof value === "string"),
});

const BINARY: v.GenericSchema<Binary> = v.looseObject({
  kind: v.picklist(["elf", "vdso", "kernel", "module", "ksymbol", "jitdump", "anonymous", "unknown", "marker"]),
  path: TEXT,
  buildId: optionalText,
  pid: optionalNumber,
  runtime: optionalText,
  mappings: v.optional(v.array(v.object({ start: NUMBER, length: NUMBER, fileOffset: NUMBER }))),
  inheritedFrom: v.optional(v.lazy(() => BINARY)),
  anchor: v.optional(v.object({ address: NUMBER, symbol: optionalText })),
  origin: v.optional(v.looseObject({ hostname: optionalText, arch: optionalText, path: optionalText })),
});

const DIAGNOSTICS = v.looseObject({
  parseErrors: v.array(v.object({ code: TEXT, message: TEXT })),
  lostSamples: NUMBER,
  throttledSamples: NUMBER,
  eventLosses: v.optional(v.array(v.object({ event: TEXT, lostSamples: NUMBER, throttledSamples: NUMBER }))),
  lostSideBandRecords: optionalNumber,
  multiplexedSamples: NUMBER,
  minRunningFraction: NUMBER,
  stackEnds: COUNTS,
  chainedSamples: NUMBER,
  stackDumpSize: NUMBER,
  frequency: NUMBER,
  cpuUse: v.optional(v.object({ cpuTime: NUMBER, elapsedTime: NUMBER, gapTime: NUMBER })),
  droppedBranches: COUNTS,
  binaries: v.array(
    v.looseObject({ binary: ROW, code: v.picklist(BINARY_PROBLEM_CODES), detail: TEXT, sourceFile: optionalText }),
  ),
});

const METADATA = v.object({
  recordings: v.pipe(v.array(RECORDING), v.minLength(1)),
  events: v.array(v.object({ name: TEXT, unit: TEXT, lacksSampleCounts: optionalFlag })),
  threads: v.array(
    v.object({
      pid: NUMBER,
      tid: NUMBER,
      name: TEXT,
      processName: TEXT,
      recording: v.optional(ROW),
      generation: optionalNumber,
    }),
  ),
  binaries: v.array(BINARY),
  files: v.array(TEXT),
  diagnostics: DIAGNOSTICS,
});

export function encodeMetadata({
  recordings,
  events,
  threads,
  binaries,
  files,
  diagnostics,
}: Profile): Record<string, unknown> {
  const encoded = recordings.map((recording) => ({ ...recording, timeOrigin: recording.timeOrigin?.toString() }));
  return { recordings: encoded, events, threads, binaries, files, diagnostics };
}

/** Throws a plain error, whose message is the cause. */
export function decodeMetadata(stored: unknown): Metadata {
  const { success, output, issues } = v.safeParse(METADATA, stored, { abortEarly: true });
  if (!success) throw new Error(`its field ${v.getDotPath(issues[0])} is missing or invalid`);
  const metadata = output as Metadata;
  if (metadata.threads.some(({ recording = 0 }) => recording >= metadata.recordings.length)) {
    throw new Error("a thread refers to a recording that does not exist");
  }
  if (metadata.diagnostics.binaries.some(({ binary }) => binary >= metadata.binaries.length)) {
    throw new Error("a diagnostic refers to a binary that does not exist");
  }
  return metadata;
}
