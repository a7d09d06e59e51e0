import type { Binaries } from "@perfloom/binaries";
import { PerfloomError } from "@perfloom/bytes";
import type { Recording } from "@perfloom/perf-format";
import { isSymbolized, ProfileMerger, shapeProfile, shapingNeedsNames } from "@perfloom/profile";
import type { Profile, SampleFilter } from "@perfloom/records";
import type { SymbolizeWorkers } from "@perfloom/symbolize";
import { isDataset, readDataset, selectRecordings } from "./datasets.ts";
import { getInputPath, openInput } from "./open-input.ts";
import type { LoadOptions, ProfileInput } from "./options.ts";
import { resolveTimeRanges } from "./time-ranges.ts";

/** Loading more at once would hold memory for binaries that have a sample or two. */
const MAX_PREFETCHED_BINARIES = 16;

/**
 * One profile from recordings, `.perfloom` files, pprof, folded stacks and `.cpuprofile` files, told apart by content.
 * It reads, filters, merges, symbolizes and shapes them, as the command line does.
 */
export async function loadProfile(
  inputs: ProfileInput | readonly ProfileInput[],
  options: LoadOptions = {},
): Promise<Profile> {
  const paths = [inputs].flat().map(getInputPath);
  checkArguments(paths, options);
  using loader = new ProfileLoader(options);
  return shapeProfile(await loader.load(paths), options);
}

function checkArguments(paths: readonly string[], { labels = {}, signal }: LoadOptions): void {
  signal?.throwIfAborted();
  if (paths.length === 0) throw new PerfloomError("bad-option", "the list of inputs is empty; name at least one");
  if (paths.filter((path) => path === "-").length > 1) {
    throw new PerfloomError("bad-option", "standard input can be read only once");
  }
  for (const [key, value] of Object.entries(labels)) {
    if (typeof value !== "string")
      throw new PerfloomError("bad-option", `the label ${key} is a ${typeof value}; expected a string`);
  }
}

/** The modules that read recordings and binaries are imported on first use, as a saved profile needs none of them. */
class ProfileLoader implements Disposable {
  readonly #options: LoadOptions;
  readonly #needsNames: boolean;
  #binaries: Binaries | undefined;
  #workers: SymbolizeWorkers | undefined;
  #prefetchedCount = 0;

  constructor(options: LoadOptions) {
    this.#options = options;
    this.#needsNames = options.symbolize !== false || options.embedSource === true || shapingNeedsNames(options);
    this.#binaries = options.binaries;
  }

  async load(paths: readonly string[]): Promise<Profile> {
    const merger = new ProfileMerger();
    for (const path of paths) {
      const profile = this.#addLabels(
        isDataset(path)
          ? await readDataset(path, this.#options)
          : selectRecordings(await this.#read(path), this.#options),
      );
      if (paths.length === 1) return this.#symbolize(profile);
      if (isSymbolized(profile)) merger.add(profile);
      else await merger.addChecked(profile, await this.#getBinaries());
    }
    return this.#symbolize(merger.finish());
  }

  [Symbol.dispose](): void {
    this.#workers?.[Symbol.dispose]();
  }

  async #read(path: string): Promise<Profile> {
    const { signal, onProgress } = this.#options;
    signal?.throwIfAborted();
    const input = await openInput(path, signal);
    if ("recording" in input) {
      await using recording = input.recording;
      const time = await resolveTimeRanges(recording, this.#options.time);
      if (time) return await this.#replay(recording, { ...this.#options, time });
      // A stream's start and end are known only once it has been read.
      const profile = await this.#replay(recording, { timeline: true });
      return (await import("./read-saved.ts")).filterProfile(profile, this.#options);
    }
    const { bytes, name } = input;
    const profile = (await import("./read-saved.ts")).readFilteredProfile(bytes, name, this.#options);
    onProgress?.({ stage: "read", input: name, done: bytes.length, total: bytes.length });
    return profile;
  }

  async #replay(recording: Recording, selection: SampleFilter & Omit<LoadOptions, "time">): Promise<Profile> {
    const { event, pid, tid, comm, time, timeline, sink } = selection;
    const { signal, onProgress } = this.#options;
    const [binaries, { replay }, symbolizer] = await Promise.all([
      this.#getBinaries(),
      import("@perfloom/replay"),
      this.#needsNames ? import("@perfloom/symbolize") : undefined,
    ]);
    this.#workers ??= symbolizer && new symbolizer.SymbolizeWorkers(this.#options.workers);
    return replay(recording, {
      ...{ event, pid, tid, comm, time, timeline, sink, signal, binaries },
      weight: this.#options.weight,
      keyField: this.#options.keyField,
      callers: this.#options.callers,
      onBinary: (binary) => this.#prefetchedCount++ < MAX_PREFETCHED_BINARIES && symbolizer?.prefetch(binaries, binary),
      onLocations: (locations, binaryRows) => {
        const { bytesRead, totalBytes } = recording.progress;
        this.#workers?.prefetch(binaries, locations, binaryRows, Math.max(bytesRead, totalBytes ?? 0));
      },
      onProgress: ({ bytesRead, totalBytes }) =>
        onProgress?.({ stage: "read", input: recording.name, done: bytesRead, total: totalBytes || undefined }),
    });
  }

  async #symbolize(addresses: Profile): Promise<Profile> {
    const { embedSource, signal, onProgress } = this.#options;
    signal?.throwIfAborted();
    if (!this.#needsNames || isSymbolized(addresses)) return addresses;
    const binaries = await this.#getBinaries();
    const profile = await (await import("@perfloom/symbolize")).symbolize(addresses, {
      binaries,
      workers: this.#workers ?? this.#options.workers,
      onProgress(done, total) {
        onProgress?.({ stage: "symbolize", done, total });
        signal?.throwIfAborted();
      },
    });
    return embedSource ? (await import("./embed.ts")).embedSources(profile, addresses, binaries) : profile;
  }

  #addLabels(profile: Profile): Profile {
    const { labels } = this.#options;
    if (!labels) return profile;
    const recordings = profile.recordings.map((recording) => ({
      ...recording,
      labels: { ...recording.labels, ...labels },
    }));
    return { ...profile, recordings };
  }

  async #getBinaries(): Promise<Binaries> {
    this.#binaries ??= (await import("@perfloom/binaries")).localBinaries(this.#options);
    return this.#binaries;
  }
}
