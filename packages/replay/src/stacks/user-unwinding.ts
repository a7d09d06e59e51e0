import type { Binaries } from "@perfloom/binaries";
import { type Address, readAddress } from "@perfloom/bytes";
import type { RecordCursor } from "@perfloom/perf-format";
import { type PerfHeader, RegisterAbi, SampleField, type StackEnd } from "@perfloom/records";
import type { Unwinder } from "@perfloom/unwind";
import type { AddressSpace } from "../machine/address-space.ts";
import type { Machine } from "../machine/machine.ts";
import { ProcessCode } from "./process-code.ts";

/** The registers that perf asks for, which tell the architecture of a recording that does not name it. */
const ARCHITECTURE_BY_MASK = new Map([
  [0xff0fffn, "x86_64"],
  [0x1ffffffffn, "aarch64"],
]);
const AARCH64_LINK_REGISTER = 1n << 30n;

/** Joins the unwinder to the cursor's samples and the machine's processes. */
export class UserUnwinding {
  readonly unwinder: Unwinder;
  readonly code: ProcessCode;
  /** Whether frame-pointer chains may lack the leaf's caller, and hold signed addresses. */
  readonly hasLinkRegister: boolean;
  readonly #sample = {
    view: new DataView<ArrayBufferLike>(new ArrayBuffer(0)),
    littleEndian: true,
    registersOffset: 0,
    registerMask: 0n,
    is32Bit: false,
    stackOffset: 0,
    stackSize: 0,
  };

  private constructor(unwinder: Unwinder, code: ProcessCode, hasLinkRegister: boolean) {
    this.unwinder = unwinder;
    this.code = code;
    this.hasLinkRegister = hasLinkRegister;
  }

  /** Undefined if no sample has user registers, or the architecture cannot be unwound. */
  static async for(header: PerfHeader, machine: Machine, binaries: Binaries): Promise<UserUnwinding | undefined> {
    const attr = header.events.find((event) => event.attr.sampleType & SampleField.REGS_USER)?.attr;
    if (!attr) return undefined;
    const architecture = header.features.arch ?? ARCHITECTURE_BY_MASK.get(attr.sampleRegsUser) ?? "";
    const { Unwinder, CodeRules } = await import("@perfloom/unwind");
    const unwinder = Unwinder.for(architecture);
    const hasLinkRegister = /^(aarch|arm)64/.test(architecture);
    return unwinder && new UserUnwinding(unwinder, new ProcessCode(machine, binaries, CodeRules), hasLinkRegister);
  }

  /** Leaves the frames in `unwinder`. They are void if `code.isWaiting` afterwards. */
  unwind(cursor: RecordCursor, space: AddressSpace): StackEnd {
    const sample = this.#sample;
    sample.view = cursor.view;
    sample.littleEndian = cursor.littleEndian;
    sample.registersOffset = cursor.registersAt;
    sample.registerMask = cursor.registersMask;
    sample.is32Bit = cursor.registersAbi === RegisterAbi.BITS_32;
    sample.stackOffset = cursor.stackAt;
    sample.stackSize = cursor.stackSize;
    this.code.space = space;
    return this.unwinder.unwind(sample, this.code);
  }

  /** The caller that a frame-pointer chain lacks after `leaf`, if any. `perf record -g` samples just this register. */
  callerInLinkRegister(cursor: RecordCursor, space: AddressSpace, leaf: Address): Address | undefined {
    if (cursor.registersAbi !== RegisterAbi.BITS_64 || cursor.registersMask !== AARCH64_LINK_REGISTER) return undefined;
    this.code.space = space;
    const linkRegister = readAddress(cursor.view, cursor.registersAt, cursor.littleEndian);
    return this.unwinder.callerInLinkRegister(leaf, linkRegister, this.code);
  }

  withoutSignature(returnAddress: Address, space: AddressSpace): Address {
    this.code.space = space;
    return this.unwinder.withoutSignature(returnAddress, this.code);
  }
}
