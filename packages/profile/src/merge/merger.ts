import {
  type Binary,
  NONE,
  type Profile,
  type ProfileEvent,
  type ProfileRecording,
  type Thread,
} from "@perfloom/records";
import { EMPTY_DIAGNOSTICS, ProfileBuilder } from "../builder.ts";
import { isCpuTime, isImported } from "../cpu-time.ts";
import { qualifyNamesakes } from "../namesakes.ts";
import { ProfileAccumulator } from "../tables/accumulator.ts";
import { getThreadKey } from "../threads.ts";
import { type BinaryFinder, findBinaryIdentity, getBinaryIdentity } from "./binary-identity.ts";
import { addDiagnostics } from "./diagnostics.ts";

/** One profile from several. See `ProfileMerger`. */
export function mergeProfiles(profiles: Iterable<Profile>): Profile {
  const merger = new ProfileMerger();
  for (const profile of profiles) merger.add(profile);
  return merger.finish();
}

/** A list with one entry for each distinct key. The first entry given for a key stays. */
class InternedList<Entry> {
  readonly entries: Entry[] = [];
  readonly #rows = new Map<string, number>();

  intern(key: string, entry: Entry): number {
    return this.#rows.getOrInsertComputed(key, () => this.entries.push(entry) - 1);
  }

  /** Gives an existing row another key and entry. */
  rekey(row: number, key: string, entry: Entry): void {
    for (const [oldKey, oldRow] of this.#rows) if (oldRow === row) this.#rows.delete(oldKey);
    this.#rows.set(key, row);
    this.entries[row] = entry;
  }
}

/**
 * Sums profiles one at a time, holding only what is distinct in them. Merging profiles of addresses is quicker than
 * merging symbolized ones, as each address is then resolved once, afterwards. The two kinds may be mixed.
 * Events are matched by name, binaries by build id, and functions by their binary and name.
 */
export class ProfileMerger {
  readonly #tables = new ProfileAccumulator();
  readonly #recordings = new InternedList<ProfileRecording>();
  readonly #events = new InternedList<ProfileEvent>();
  readonly #threads = new InternedList<Thread>();
  readonly #binaries = new InternedList<Binary>();
  readonly #files = new InternedList<string>();
  #diagnostics = EMPTY_DIAGNOSTICS;
  #isTimelineComplete = true;
  #cpuTime: { readonly row: number; isImported: boolean } | undefined;
  #inputCount = 0;
  /** The first profile and its binaries' rows wait here, as it needs no copying if it stays alone. */
  #only: [Profile, number[]] | undefined;

  /** Before symbolizing, a binary with no build id stays apart for each recording, and so do the stacks through it. */
  add(profile: Profile): void {
    this.#add(profile, markUnsymbolizedBinaries(profile), []);
  }

  /**
   * The better way to add profiles of addresses; `binaries` must be what symbolizes the result. Binaries
   * with no build id are joined if it finds the same file for them. Of the copies of one build, one that
   * it can find stands for all.
   */
  async addChecked(profile: Profile, binaries: BinaryFinder): Promise<void> {
    const needsFile = markUnsymbolizedBinaries(profile);
    const found = profile.binaries.map((binary, row) =>
      needsFile[row] ? findBinaryIdentity(binary, binaries) : undefined,
    );
    const rows = this.#add(profile, needsFile, await Promise.all(found));

    const kept = this.#binaries.entries;
    const isFound = async (binary: Binary) => !("problem" in (await binaries.image(binary)));
    for (const [index, binary] of profile.binaries.entries()) {
      const row = rows[index]!;
      if (!binary.buildId || !needsFile[index] || kept[row] === binary) continue;
      if (!(await isFound(kept[row]!)) && (await isFound(binary))) kept[row] = binary;
    }
  }

  finish(): Profile {
    if (this.#inputCount <= 1) return this.#only?.[0] ?? new ProfileBuilder().finish();
    const { timeline, ...tables } = this.#tables.finish();
    return qualifyNamesakes({
      recordings: [...this.#recordings.entries],
      events: [...this.#events.entries],
      threads: [...this.#threads.entries],
      binaries: [...this.#binaries.entries],
      files: [...this.#files.entries],
      ...tables,
      // A timeline that lacks some samples would give wrong costs for a time range.
      ...(timeline && this.#isTimelineComplete && { timeline }),
      diagnostics: this.#diagnostics,
    });
  }

  /** Returns the rows that its binaries were given. */
  #add(profile: Profile, needsFile: Uint8Array, identities: readonly (string | undefined)[]): number[] {
    const input = this.#inputCount++;
    const isSymbolized = profile.locations.length > 0 && !needsFile.includes(1);
    const binaries = profile.binaries.map((binary, row) =>
      this.#binaries.intern(identities[row] ?? getBinaryIdentity(binary, isSymbolized, input), binary),
    );
    if (this.#only) this.#copy(...this.#only);
    this.#only = input === 0 ? [profile, binaries] : undefined;
    if (input > 0) this.#copy(profile, binaries);
    return binaries;
  }

  #copy(profile: Profile, binaries: number[]): void {
    const recordings = profile.recordings.map((entry) => this.#recordings.intern(getRecordingKey(entry), entry));
    const threads = profile.threads.map((original) => {
      const recording = recordings[original.recording ?? 0]!;
      const thread = recording === (original.recording ?? 0) ? original : { ...original, recording };
      return this.#threads.intern(getThreadKey(thread), thread);
    });
    const files = profile.files.map((path) => this.#files.intern(path, path));
    this.#tables.add(profile, { events: this.#internEvents(profile), threads, binaries, files });
    this.#isTimelineComplete &&= profile.timeline !== undefined || profile.samples.length === 0;
    this.#diagnostics = addDiagnostics(this.#diagnostics, profile.diagnostics, binaries);
  }

  #internEvents(profile: Profile): number[] {
    const cpuTime = profile.events.find(isCpuTime);
    // One recording may hold an event twice, and their costs are not to be added.
    const occurrences = new Map<string, number>();
    return profile.events.map((event) => {
      const occurrence = occurrences.get(event.name) ?? 0;
      occurrences.set(event.name, occurrence + 1);
      const key = `${occurrence} ${event.unit} ${event.name}`;
      const row =
        event === cpuTime ? this.#internCpuTime(key, event, isImported(profile)) : this.#events.intern(key, event);
      if (event.lacksSampleCounts)
        this.#events.entries[row] = { ...this.#events.entries[row]!, lacksSampleCounts: true };
      return row;
    });
  }

  /** Imported CPU time shares a row with the first of perf's CPU clocks, and takes its name. */
  #internCpuTime(key: string, event: ProfileEvent, isImportedEvent: boolean): number {
    this.#cpuTime ??= { row: this.#events.intern(key, event), isImported: isImportedEvent };
    const { row } = this.#cpuTime;
    if (isImportedEvent) return row;
    if (this.#cpuTime.isImported) {
      this.#cpuTime.isImported = false;
      this.#events.rekey(row, key, { ...this.#events.entries[row]!, name: event.name });
    }
    return this.#events.intern(key, event);
  }
}

/** A 1 for each binary that has a location with no frame yet. */
function markUnsymbolizedBinaries({ binaries, locations }: Profile): Uint8Array {
  const marks = new Uint8Array(binaries.length);
  for (let row = 0; row < locations.length; row++) {
    if (locations.frame[row] === NONE) marks[locations.binary[row]!] = 1;
  }
  return marks;
}

/** Inputs that nothing tells apart, such as one file given twice, are one recording. */
function getRecordingKey({ format, startTime, duration, timeOrigin, hostname, commandLine, labels }: ProfileRecording) {
  return JSON.stringify([format, startTime, duration, `${timeOrigin}`, hostname, commandLine, labels]);
}
