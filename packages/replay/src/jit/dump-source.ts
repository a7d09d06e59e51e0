import type { FrameSections } from "@perfloom/binaries";
import { byteStore } from "@perfloom/bytes";
import type { DumpClock, JitDump } from "@perfloom/jitdump";

/** A dump as one recording uses it. A process shares it with its children. */
export class DumpSource {
  readonly #frameSections = new Map<number, FrameSections | undefined>();

  constructor(
    readonly dump: JitDump,
    /** Its row in `Profile.binaries`. */
    readonly binary: number,
    /** Undefined if its times cannot be compared with the recording's. */
    readonly clock: DumpClock | undefined,
  ) {}

  /** With addresses that count from the start of the code, so that they hold after a move. */
  frameSections(load: number): FrameSections | undefined {
    if (!this.#frameSections.has(load)) {
      const unwinding = this.dump.unwinding(load);
      const sections = unwinding && {
        littleEndian: this.dump.header.littleEndian,
        addressSize: this.dump.addressSize,
        ehFrame: { address: unwinding.offset, bytes: byteStore(unwinding.ehFrame) },
      };
      this.#frameSections.set(load, sections);
    }
    return this.#frameSections.get(load);
  }
}
