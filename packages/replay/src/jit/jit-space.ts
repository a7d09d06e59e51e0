import type { Binaries, FrameSections, Problem } from "@perfloom/binaries";
import type { Address } from "@perfloom/bytes";
import { CodeSpace, matchClock, type RecordingClock } from "@perfloom/jitdump";
import type { Binary } from "@perfloom/records";
import { DumpSource } from "./dump-source.ts";
import { Interpreter } from "./interpreter.ts";

/** The generated code at an address. */
export interface JitCode {
  /** Its dump's row in `Profile.binaries`. */
  readonly binary: number;
  /** Where the address's byte lies in the dump file: the location's offset. */
  readonly offset: number;
  /** Where the code starts in memory. It is the bias of `frameSections`. */
  readonly start: Address;
  /** The same object for the same code, wherever it lies. Without any, follow frame pointers. */
  frameSections(): FrameSections | undefined;
}

/** The generated code of one process. Make one at its first marker mapping, and drop it at exec. */
export class JitSpace {
  /** Set if the process is a JVM whose interpreted frames can be named. */
  interpreter: Interpreter | undefined;
  /** From the last `advanceTo`. */
  time = 0;
  readonly #code: CodeSpace<DumpSource>;

  constructor(code = new CodeSpace<DumpSource>()) {
    this.#code = code;
  }

  /**
   * Takes in the dump that a marker mapping announces. `marker` has the kind `jitdump`, and its
   * `mappedAt` is the mapping's time. Returns what the user should know about that binary.
   */
  async addDump(
    binaries: Pick<Binaries, "jitDump">,
    marker: Binary,
    row: number,
    recordingClock: RecordingClock,
  ): Promise<Problem[]> {
    const dump = await binaries.jitDump(marker);
    if ("problem" in dump) return [dump];
    if (this.#code.has(dump)) return [];
    const { clock, mismatch } = matchClock(dump, recordingClock, marker.mappedAt ?? 0);
    if (mismatch?.problem === "jit-no-dump") return [mismatch];
    const source = new DumpSource(dump, row, clock);
    this.#code.add(source);
    this.interpreter = Interpreter.find(source) ?? this.interpreter;
    const problems = dump.parseErrors.map(
      ({ code, message }): Problem => ({
        problem: code === "corrupt-record" ? "spoiled" : "jit-dump-truncated",
        detail: message,
      }),
    );
    return mismatch ? [mismatch, ...problems] : problems;
  }

  /** The space of a child process that starts at `time`. */
  fork(time: number, childPid: number): JitSpace {
    const child = new JitSpace(this.#code.fork(time, childPid));
    child.interpreter = this.interpreter;
    return child;
  }

  /** Sets the time of the next `codeAt` calls, and returns whether earlier answers may no longer hold. */
  advanceTo(time: number): boolean {
    this.time = time;
    return this.#code.advanceTo(time);
  }

  /**
   * Ask for every user address. Where a mapping of a real file covers it, pass that mapping's time:
   * it hides code from before. Anonymous and memfd mappings hide nothing, as a JIT that changes
   * the protection of its memory makes new ones over live code.
   */
  codeAt(address: Address, fileMappedAt?: number): JitCode | undefined {
    const found = this.#code.codeAt(address);
    if (!found) return undefined;
    const { source, load, start, since } = found;
    if (fileMappedAt !== undefined && (since === undefined || since <= fileMappedAt)) return undefined;
    const offset = source.dump.fileOffset(load) + (address - start);
    return { binary: source.binary, offset, start, frameSections: () => source.frameSections(load) };
  }
}
