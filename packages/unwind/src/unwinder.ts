import type { Address } from "@perfloom/bytes";
import type { StackEnd } from "@perfloom/records";
import { aarch64 } from "./aarch64.ts";
import type { Architecture } from "./architecture.ts";
import { DEPTH_LIMIT, FAR, Frames } from "./frames.ts";
import { i386 } from "./i386.ts";
import { isInitialStack } from "./initial-stack.ts";
import { NONE, UnwindRule } from "./rule.ts";
import { type Site, Sites } from "./sites.ts";
import type { CodeMap, StackSample } from "./types.ts";
import { x86_64 } from "./x86-64.ts";

const ARCHITECTURES = new Map([
  ["x86_64", x86_64],
  ["amd64", x86_64],
  ["x64", x86_64],
  ["i386", i386],
  ["i686", i386],
  ["ia32", i386],
  ["aarch64", aarch64],
  ["aarch64_be", aarch64],
  ["arm64", aarch64],
]);

/** A frame pointer further up than this is taken for some other value, and not for a sign of a truncated stack dump. */
const MAX_FRAME_SIZE = 2 ** 20;
const MAX_DUMP_SIZE = 2 ** 16;
const HALF = 2 ** 32;

/** Turns registers and a stack dump into return addresses. One serves all samples of a recording. */
export class Unwinder {
  /** The last stack's frames, leaf first, ready for lookup: a return address has had 1 taken off. */
  readonly addresses = new Float64Array(DEPTH_LIMIT);
  /** How many of `addresses` are valid. */
  depth = 0;

  readonly #architecture: Architecture;
  readonly #frames: Frames;
  readonly #sites: Sites;
  readonly #afterEntry: readonly UnwindRule[];
  readonly #inFrame: UnwindRule;
  /** For the 32-bit processes of an x86-64 recording. */
  #compatUnwinder: Unwinder | undefined;
  #sample!: StackSample;
  #map!: CodeMap;
  /** Why the last step found no caller. */
  #end: StackEnd = "no-rules";
  /** The frame whose stack pointer is only a lower bound, as AArch64 frame records lie anywhere in their frames. */
  #looseFrame = NONE;
  /** Whether a signal handler had a stack of its own, so that the stack dump holds nothing of the interrupted code. */
  #hasLeftStack = false;

  private constructor(architecture: Architecture) {
    this.#architecture = architecture;
    this.#frames = new Frames(architecture);
    this.#sites = new Sites(architecture);
    this.#afterEntry = architecture.afterEntry.map((rules) => new UnwindRule(rules, architecture));
    this.#inFrame = new UnwindRule(architecture.inFrame, architecture);
  }

  /** For a recording's architecture, as `uname -m` or Node names it. Undefined unless x86 or AArch64. */
  static for(architecture: string): Unwinder | undefined {
    const known = ARCHITECTURES.get(architecture);
    return known && new Unwinder(known);
  }

  /** Fills `addresses` and `depth`, and returns why it stopped. The sample must have user registers. */
  unwind(sample: StackSample, map: CodeMap): StackEnd {
    if (sample.is32Bit && this.#architecture === x86_64) return this.#unwindCompat(sample, map);
    const frames = this.#frames;
    frames.begin(sample);
    this.#sample = sample;
    this.#map = map;
    this.#looseFrame = NONE;
    this.#hasLeftStack = false;

    let site = this.#readSite(frames.getRegisterPosition(this.#architecture.programCounter), false);
    let depth = 0;
    this.#end = "no-rules";
    // Within execve, the registers are still those of a program whose code and stack are gone.
    if (site && !site.code && sample.stackSize === 0) site = this.#stop("root");
    while (site) {
      frames.sites[depth] = site;
      this.addresses[depth] = site.address;
      site = this.#findCaller(depth++, site);
    }
    this.depth = depth;
    return this.#end;
  }

  /** The frame pointer register's value in `frame` of the last stack, which must be a 64-bit one; NaN if it is unknown. */
  getFramePointer(frame: number): Address {
    return this.#frames.getRegisterValue(frame, this.#architecture.framePointer);
  }

  /**
   * An AArch64 frame-pointer chain lacks the leaf's caller while that is only in the link register. This
   * gives it, ready for lookup, to go after the chain's first user entry; undefined if nothing is lacking.
   */
  callerInLinkRegister(programCounter: Address, linkRegister: Address, map: CodeMap): Address | undefined {
    if (this.#architecture.linkRegister === undefined) return undefined;
    const leaf = this.#sites.getInterruptedSite(map, (programCounter / HALF) | 0, programCounter | 0);
    if (!leaf.rule || leaf.isRoot) return undefined;
    if (!leaf.rule.keepsLinkRegister && !leaf.isInPrologueOrEpilogue) return undefined;
    const caller = this.#sites.getReturnSite(map, (linkRegister / HALF) | 0, linkRegister | 0);
    return caller.code && caller.address;
  }

  /** Strips the pointer authentication code from a return address in a frame-pointer chain. */
  withoutSignature(returnAddress: Address, map: CodeMap): Address {
    return this.#sites.getReturnSite(map, (returnAddress / HALF) | 0, returnAddress | 0).programCounter;
  }

  #unwindCompat(sample: StackSample, map: CodeMap): StackEnd {
    this.#compatUnwinder ??= new Unwinder(i386);
    const end = this.#compatUnwinder.unwind(sample, map);
    this.depth = this.#compatUnwinder.depth;
    this.addresses.set(this.#compatUnwinder.addresses.subarray(0, this.depth));
    return end;
  }

  #findCaller(frame: number, site: Site): Site | undefined {
    if ((this.#sample.is32Bit && this.#architecture !== i386) || !site.code) return this.#stop("no-rules");
    if (site.isRoot) return this.#stop("root");
    if (frame === DEPTH_LIMIT - 1) return this.#stop("depth-limit");
    if (site.stackSwitch) return this.#crossStackSwitch(frame, site, site.stackSwitch.hasFrameRecord);
    if (site.isMissing) return this.#stop("binary-missing");
    return (
      (site.rule ? this.#step(frame, site, site.rule) : this.#unwindWithoutCfi(frame, site)) ??
      this.#checkFiberRoot(frame, site)
    );
  }

  /** The caller is in the stack dump only if the function did not switch this time, or the stacks are adjacent. */
  #crossStackSwitch(frame: number, site: Site, hasFrameRecord: boolean): Site | undefined {
    // An interrupted function may have restored the frame pointer, and an AArch64 record does not give the frame's size.
    const canFollow = hasFrameRecord && site.isReturn && this.#architecture.linkRegister === undefined;
    const caller = canFollow ? this.#step(frame, site, this.#inFrame) : undefined;
    return caller?.call.exists ? caller : this.#stop("other-stack");
  }

  /**
   * For a frame with no caller. If its callee's CFI located a return address that no call pushed, then a context switch
   * wrote it at the base of a fiber's stack, and the stack is complete.
   */
  #checkFiberRoot(frame: number, site: Site): undefined {
    if (frame === 0 || !this.#frames.sites[frame - 1]!.rule || !site.isSynthetic) return undefined;
    this.addresses[frame] = site.programCounter;
    return this.#stop("root");
  }

  /** Follows one rule. */
  #step(frame: number, site: Site, rule: UnwindRule): Site | undefined {
    const frames = this.#frames;
    const stackPointer = frames.stackPointers[frame]!;
    let cfa: number;
    if (rule.frameSize === NONE) cfa = frames.computeCfa(frame, rule);
    else
      cfa = frame === this.#looseFrame ? this.#computeCfaFromFrameRecord(frame, rule) : stackPointer + rule.frameSize;
    frames.rules[frame] = rule;
    frames.cfas[frame] = cfa;

    const next = rule.switchesStack
      ? frames.getStackOffset(frames.restore(frame, this.#architecture.stackPointer))
      : cfa + rule.beyondCfa;
    // Stacks only unwind upwards, and a function that has made a call has a frame. That also ends loops.
    const climbs = rule.isSignalFrame || next > stackPointer || (next === stackPointer && !site.isReturn);
    if (cfa === NONE || next === NONE || !climbs) return this.#fail();
    if (rule.isSignalFrame && (next < stackPointer || next > stackPointer + MAX_DUMP_SIZE)) this.#hasLeftStack = true;
    frames.stackPointers[frame + 1] = Math.min(next, FAR);

    const caller =
      rule.returnOffset === NONE || cfa + rule.returnOffset < 0
        ? this.#findCallerInRegister(frame, site, rule)
        : this.#readSite(frames.getStackPosition(cfa + rule.returnOffset), !rule.isSignalFrame);
    if (caller?.code) return caller;
    return caller && this.#isCleared(frame, site, caller) ? this.#stop("root") : this.#fail();
  }

  /** A stack may end in a return address of 0. Zeros are common, so it takes a second sign. */
  #isCleared(frame: number, site: Site, caller: Site): boolean {
    if (!site.rule || !caller.isReturn || caller.programCounter !== 0) return false;
    return (site.isReturn && !site.call.exists) || this.#frames.restore(frame, this.#architecture.framePointer) === 0;
  }

  /** For a return address that is in a register, has been popped into one, or takes an expression. */
  #findCallerInRegister(frame: number, site: Site, rule: UnwindRule): Site | undefined {
    const isInLinkRegister = rule.keepsLinkRegister || rule.returnOffset !== NONE;
    if (isInLinkRegister && (site.isReturn || this.#architecture.linkRegister === undefined)) return undefined;
    const address = this.#frames.restore(frame, rule.rules.returnAddressRegister);
    if (Number.isNaN(address)) return undefined;
    return this.#site((address / HALF) | 0, address | 0, !rule.isSignalFrame);
  }

  /** The frame pointer points at the slot where, by the CFI, the caller's was saved. */
  #computeCfaFromFrameRecord(frame: number, rule: UnwindRule): number {
    const { framePointer } = this.#architecture;
    const saved = rule.rules.registers[framePointer];
    const frames = this.#frames;
    // With no record to go by, the bound is tried. It is exact below a signal frame and a frameless leaf.
    if (saved?.kind !== "at-offset" || rule.isSignalFrame) {
      const isLikely = rule.isSignalFrame || frames.rules[frame - 1] !== this.#inFrame;
      return isLikely ? frames.stackPointers[frame]! + rule.frameSize : NONE;
    }
    const record = frames.getStackOffset(frames.getRegisterValue(frame, framePointer));
    return record === NONE || record === FAR ? NONE : record - saved.offset;
  }

  /** Finds the caller of code that has no CFI. A wrong frame is worse than a truncated stack, so each way is checked. */
  #unwindWithoutCfi(frame: number, site: Site): Site | undefined {
    const frames = this.#frames;
    this.#end = "no-rules";
    if (isInitialStack(frames, frames.stackPointers[frame]!)) return this.#stop("root");
    const caller =
      this.#findFramelessCaller(frame, site) ??
      this.#followFramePointer(frame, site) ??
      this.#followDerivedRule(frame, site);
    if (this.#architecture.linkRegister !== undefined) this.#looseFrame = frame + 1;
    frames.isDumpExhausted = false;
    return caller;
  }

  /** The last resort. If it fails, the reason why the frame pointer failed stands. */
  #followDerivedRule(frame: number, site: Site): Site | undefined {
    const end = this.#end;
    if (end === "root") return undefined;
    const { rules, bias } = site.code!;
    const rule = rules?.deriveRule(site.programCounter - bias, site.isReturn, this.#architecture);
    const caller = rule && this.#step(frame, site, rule);
    return caller && isAfterCall(caller) ? caller : this.#stop(end);
  }

  /** An interrupted function may have no frame yet, or any more, or at all. The frame pointer is then its caller's. */
  #findFramelessCaller(frame: number, site: Site): Site | undefined {
    const prologue = site.isReturn ? undefined : site.prologue;
    if (!prologue) return undefined;
    for (const rule of prologue.edge ?? this.#afterEntry) {
      const caller = this.#step(frame, site, rule);
      if (caller && isAfterCall(caller)) return prologue.edge || callsStraightInto(caller, site) ? caller : undefined;
    }
    return undefined;
  }

  #followFramePointer(frame: number, site: Site): Site | undefined {
    const frames = this.#frames;
    const { framePointer } = this.#architecture;
    const { prologue } = site;
    frames.isDumpExhausted = false;
    const value = frames.getRegisterValue(frame, framePointer);
    // No call left this return address, or the call came straight after clearing the frame pointer.
    if (value === 0 && site.isReturn && (prologue?.clearsFramePointer || !site.call.exists)) return this.#stop("root");

    const height = frames.getStackOffset(value) - frames.stackPointers[frame]!;
    const isPlausible = value % frames.wordSize === 0 && height >= 0 && height < MAX_FRAME_SIZE;
    if (!isPlausible || prologue?.mayHaveFramePointer === false) return this.#fail();
    const caller = this.#step(frame, site, this.#inFrame);
    if (!caller) return undefined;
    // If the call entered a function with CFI, the record is that function's, and frames would be skipped.
    if (isAfterCall(caller)) return caller.call.targetHasCfi ? this.#stop("no-rules") : caller;
    return caller.isRoot || frames.restore(frame, framePointer) === 0 ? caller : this.#stop("no-rules");
  }

  /** The site whose address is at a byte of the sample. */
  #readSite(position: number, isReturn: boolean): Site | undefined {
    if (position === NONE) return undefined;
    const { view, littleEndian } = this.#sample;
    const highOffset = littleEndian ? 4 : 0;
    return this.#site(
      this.#frames.wordSize === 4 ? 0 : view.getInt32(position + highOffset, littleEndian),
      view.getInt32(position + 4 - highOffset, littleEndian),
      isReturn,
      this.#frames.getSlotAddress(position),
    );
  }

  #site(high: number, low: number, isReturn: boolean, slotAddress = 0): Site {
    return isReturn
      ? this.#sites.getReturnSite(this.#map, high, low, slotAddress)
      : this.#sites.getInterruptedSite(this.#map, high, low);
  }

  #fail(): undefined {
    if (this.#hasLeftStack) return this.#stop("other-stack");
    return this.#stop(this.#frames.isDumpExhausted ? "stack-copy-short" : "no-rules");
  }

  #stop(end: StackEnd): undefined {
    this.#end = end;
    return undefined;
  }
}

function isAfterCall(caller: Site): boolean {
  return caller.call.exists || caller.rule?.isSignalFrame === true;
}

/** Whether the call leads to `callee` without passing anything that allocates stack space. */
function callsStraightInto(caller: Site, callee: Site): boolean {
  const { target } = caller.call;
  if (target === undefined || caller.code!.rules !== callee.code!.rules) return false;
  return target >= callee.prologue!.framelessFrom && target <= callee.programCounter - callee.code!.bias;
}
