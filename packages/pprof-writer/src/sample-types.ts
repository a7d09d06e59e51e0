import type { Profile, ProfileEvent } from "@perfloom/records";
import type { PbfWriter } from "pbf";
import { PROFILE, VALUE_TYPE } from "./fields.ts";
import type { StringTable } from "./strings.ts";

/** An event's sample types: its sample count, unless that is unknown, and then its weight. */
export interface EventColumns {
  readonly countType: string | undefined;
  readonly weightType: string;
  /** The index of the weight among a sample's values. */
  readonly weightIndex: number;
}

/** `cpu` is the name in an imported profile. */
const CPU_CLOCK = /^(cpu-clock|task-clock|cpu)($|[:/])/;
const CPU_CYCLES = /^(cpu\w*\/)?(cpu-)?cycles($|[:/])/;

/**
 * Names the sample types. `go build -pgo`, Pyroscope and Parca recognize a CPU profile by `samples` and `cpu`.
 * The last two also give a meaning to `-` and `:`, so other names are reduced to identifiers.
 */
export function assignColumns(events: readonly ProfileEvent[]): EventColumns[] {
  const clock = events.findIndex(({ name, unit }) => unit === "nanoseconds" && CPU_CLOCK.test(name));
  const cpuEvent = clock >= 0 ? clock : events.findIndex(({ name }) => CPU_CYCLES.test(name));
  const usedNames = new Set([...(clock >= 0 ? ["cpu"] : []), ...(cpuEvent >= 0 ? ["samples"] : [])]);
  // `-sample_index` selects by name, so each must be unique.
  const reserveName = (base: string) => {
    let name = base;
    for (let suffix = 2; usedNames.has(name); suffix++) name = `${base}_${suffix}`;
    usedNames.add(name);
    return name;
  };

  let columnCount = 0;
  return events.map(({ name, lacksSampleCounts }, event) => {
    const weightType = event === clock ? "cpu" : reserveName(toIdentifier(name));
    let countType: string | undefined;
    if (!lacksSampleCounts) countType = event === cpuEvent ? "samples" : reserveName(`${weightType}_samples`);
    columnCount += countType ? 2 : 1;
    return { countType, weightType, weightIndex: columnCount - 1 };
  });
}

/** It never starts with a digit, which `-sample_index` could take for an index. */
function toIdentifier(name: string): string {
  const words = name.match(/[A-Za-z0-9]+/g) ?? [];
  return (/^[A-Za-z]/.test(words[0] ?? "") ? words : ["event", ...words]).join("_");
}

export function writeSampleTypes(
  out: PbfWriter,
  profile: Profile,
  columns: readonly EventColumns[],
  strings: StringTable,
): void {
  const writeType = (field: number, type: string, unit: string) =>
    out.writeMessage(
      field,
      () => {
        out.writeVarintField(VALUE_TYPE.type, strings.intern(type));
        out.writeVarintField(VALUE_TYPE.unit, strings.intern(unit));
      },
      undefined,
    );

  // pprof rejects a file with no sample type.
  if (columns.length === 0) writeType(PROFILE.sampleType, "samples", "count");
  for (const [event, { countType, weightType }] of columns.entries()) {
    const { name, unit } = profile.events[event]!;
    if (countType) writeType(PROFILE.sampleType, countType, "count");
    writeType(PROFILE.sampleType, weightType, unit);
    // For reading the file back. pprof does not display a comment that starts with "#".
    out.writeVarintField(PROFILE.comment, strings.intern(`#perfloom.event ${countType ?? "-"} ${weightType} ${name}`));
    if (event > 0) continue;
    writeType(PROFILE.periodType, weightType, unit);
    if (countType) out.writeVarintField(PROFILE.period, getMeanPeriod(profile, event));
    out.writeVarintField(PROFILE.defaultSampleType, strings.intern(weightType));
  }
}

function getMeanPeriod({ samples }: Profile, event: number): number {
  let count = 0;
  let period = 0;
  for (let row = 0; row < samples.length; row++) {
    if (samples.event[row] !== event) continue;
    count += samples.count[row]!;
    period += samples.period[row]!;
  }
  return count === 0 ? 0 : Math.round(period / count);
}
