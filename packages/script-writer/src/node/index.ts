import { localBinaries } from "@perfloom/binaries";
import { type LoadOptions, loadProfile, type ProfileInput } from "@perfloom/pipeline";
import type { ShapeOptions } from "@perfloom/profile";
import { isIntervalEvent, type Profile } from "@perfloom/records";
import { parseFields } from "../fields.ts";
import { type SampleBatch, ScriptFormatter, type ScriptOptions } from "../formatter.ts";
import { formatTimeline } from "../timeline-text.ts";
import { SampleCollector } from "./sample-collector.ts";
import { Spool } from "./spool.ts";
import { findSymbolNames } from "./symbol-names.ts";

export interface WriteScriptOptions
  extends ScriptOptions,
    Omit<LoadOptions, keyof ShapeOptions | "symbolize" | "timeline" | "sink" | "embedSource" | "labels"> {}

/**
 * Writes a recording or a saved profile as `perf script`'s text, and returns its aggregated profile.
 * `write` must be done with its chunk when it returns or its promise resolves, as the buffer is reused.
 *
 * A recording's samples wait in a temporary file until it has been read, because its later records can disprove a
 * name. So memory does not grow with the number of samples.
 */
export async function writeScript(
  input: ProfileInput,
  write: (chunk: Uint8Array) => unknown,
  options: WriteScriptOptions = {},
): Promise<Profile> {
  using spool = new Spool<SampleBatch>();
  const collector = new SampleCollector(spool, parseFields(options.fields).added.includes("addr"));
  const binaries = options.binaries ?? localBinaries(options);
  const needsWallTime = [options.event ?? []].flat().some((name) => isIntervalEvent({ name, unit: "nanoseconds" }));
  const sink = needsWallTime ? undefined : collector.add.bind(collector);
  const profile = await loadProfile(input, { ...options, binaries, sink, timeline: true });
  collector.flush();

  const writeChunks = async (chunks: Iterable<Uint8Array>) => {
    for (const chunk of chunks) {
      options.signal?.throwIfAborted();
      await write(chunk);
    }
  };
  if (collector.hasSamples) {
    const symbolNames = await findSymbolNames(profile, binaries);
    const formatter = new ScriptFormatter(profile, collector.getLayouts(profile), options, symbolNames);
    await writeChunks(formatter.format(spool));
  } else if (profile.samples.length > 0) await writeChunks(formatTimeline(profile, options));
  return profile;
}
