import { type Address, readAddress } from "@perfloom/bytes";
import type { RecordCursor } from "@perfloom/perf-format";
import type { DumpSource } from "./dump-source.ts";

// HotSpot's interpreter frame on x86-64: offsets from its frame pointer.
const METHOD_SLOT = -24;
const BYTECODE_POINTER_SLOT = -64;
// perf's numbers of rsp and r13.
const STACK_POINTER_REGISTER = 7n;
const BYTECODE_POINTER_REGISTER = 21n;

/** The interpreter of a JVM whose dump has method tables. */
export class Interpreter {
  readonly #start: Address;
  readonly #end: Address;

  private constructor(
    readonly source: DumpSource,
    load: number,
  ) {
    const { address, size } = source.dump.code.getCode(load);
    this.#start = address;
    this.#end = address + size;
  }

  static find(source: DumpSource): Interpreter | undefined {
    const { dump } = source;
    if (dump.methodTable.methods.length === 0) return undefined;
    for (let load = 0; load < dump.loadCount; load++) {
      if (dump.name(load) === "Interpreter") return new Interpreter(source, load);
    }
    return undefined;
  }

  contains(address: Address): boolean {
    return address >= this.#start && address < this.#end;
  }

  /**
   * The offset in the dump of the method and line that the frame at `framePointer` is executing.
   * Undefined unless its method and bytecode pointer lie in the sample's stack dump and agree with each other.
   */
  locateFrame(cursor: RecordCursor, time: number, framePointer: Address, isLeaf: boolean): number | undefined {
    const { view, littleEndian, stackAt, stackSize } = cursor;
    const frameOffset = framePointer - readRegister(cursor, STACK_POINTER_REGISTER);
    if (!(frameOffset + METHOD_SLOT >= 0 && frameOffset <= stackSize)) return undefined;
    const { dump, clock } = this.source;
    const method = dump.methodTable.findMethod(
      readAddress(view, stackAt + frameOffset + METHOD_SLOT, littleEndian),
      clock && (time - clock.zero) * clock.ticksPerNanosecond,
    );
    if (!method) return undefined;

    // A leaf's bytecode pointer is in a register, which also serves as a temporary. Its slot is stale.
    const current = isLeaf ? method.locateBytecode(readRegister(cursor, BYTECODE_POINTER_REGISTER)) : undefined;
    if (current !== undefined || frameOffset + BYTECODE_POINTER_SLOT < 0) return current;
    const saved = method.locateBytecode(readAddress(view, stackAt + frameOffset + BYTECODE_POINTER_SLOT, littleEndian));
    return isLeaf && saved !== undefined ? method.fileOffset : saved;
  }
}

let cachedMask = 0n;
const registerIndices = new Map<bigint, number>();

/** NaN if the sample does not have `register`. */
function readRegister({ view, littleEndian, registersAt, registersMask }: RecordCursor, register: bigint): Address {
  if (registersMask !== cachedMask) {
    cachedMask = registersMask;
    registerIndices.clear();
    for (let bit = 0n; registersMask >> bit; bit++) {
      if ((registersMask >> bit) & 1n) registerIndices.set(bit, registerIndices.size);
    }
  }
  const index = registerIndices.get(register);
  return index === undefined ? Number.NaN : readAddress(view, registersAt + 8 * index, littleEndian);
}
