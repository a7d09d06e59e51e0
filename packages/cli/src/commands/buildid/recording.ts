import { type Binaries, isProblem } from "@perfloom/binaries";
import { openPerfData } from "@perfloom/perf-format/node";
import { type Binary, type BinaryProblemCode, IMAGE_KINDS } from "@perfloom/records";
import { listedKind, replay } from "@perfloom/replay";
import { logLine } from "../../output.ts";
import { formatTable } from "../../table.ts";

export interface BinaryLocation {
  readonly path: string;
  /** As recorded. */
  readonly id: string | null;
  readonly foundAt: string | null;
  readonly debugDataAt: string | null;
  readonly problem?: BinaryProblemCode;
  readonly detail?: string;
}

/** The binaries on a recording's stacks and in its table of ids, searched for as `convert` would. */
export async function locateBinaries(input: string, binaries: Binaries): Promise<BinaryLocation[]> {
  const recording = await openPerfData(input);
  try {
    const profile = await replay(recording, { binaries });
    for (const { message } of profile.diagnostics.parseErrors) logLine(`perfloom: ${message}`);
    const sampled = profile.binaries.filter(({ kind }) => IMAGE_KINDS.has(kind));
    const sampledIds = new Set(sampled.map(({ buildId }) => buildId));
    const unsampled = recording.header.buildIds
      .filter(({ id }) => !sampledIds.has(id))
      .map((entry) => ({ kind: listedKind(entry), path: entry.path, buildId: entry.id, origin: sampled[0]?.origin }));
    return await Promise.all([...sampled, ...unsampled].map((binary) => locateBinary(binary, binaries)));
  } finally {
    await recording.close();
  }
}

async function locateBinary(binary: Binary, binaries: Binaries): Promise<BinaryLocation> {
  const recorded = { path: binary.path, id: binary.buildId ?? null };
  const image = await binaries.image(binary);
  if (isProblem(image)) return { ...recorded, foundAt: null, debugDataAt: null, ...image };
  return { ...recorded, foundAt: image.path, debugDataAt: (await image.debugPath?.()) ?? null };
}

export function formatLocations(rows: readonly BinaryLocation[]): string {
  const columns = [{ title: "Build id" }, { title: "Binary" }, { title: "Found" }];
  return formatTable(
    columns,
    rows.map((row) => [row.id ?? "(not recorded)", row.path, describeLocation(row)]),
  );
}

function describeLocation({ path, foundAt, debugDataAt, detail }: BinaryLocation): string {
  if (foundAt === null) return `not found: ${detail}`;
  const location = foundAt !== path ? `at ${foundAt}` : path.startsWith("[") ? "in the running kernel" : "at its path";
  if (debugDataAt === null) return `${location}, no debug data`;
  return debugDataAt === foundAt ? `${location}, with debug data` : `${location}, debug data at ${debugDataAt}`;
}
