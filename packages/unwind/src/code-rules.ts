import type { Address } from "@perfloom/bytes";
import { CallFrames, type FrameRow, type FrameRules, type FrameSections } from "@perfloom/dwarf";
import type { Architecture } from "./architecture.ts";
import { type CodeReader, createCachedCodeReader, NO_CODE, readCodeBefore } from "./machine-code.ts";
import { UnwindRule } from "./rule.ts";

/** What the machine code tells about an address that has no CFI. */
export interface PrologueAnalysis {
  /** A function that was entered from this ELF address on has not touched the stack since, but for pushes. */
  readonly framelessFrom: Address;
  /** False if the code is there to be read and sets no frame pointer. */
  readonly mayHaveFramePointer: boolean;
  /** The frame pointer was cleared just before, as the first function of a thread does. */
  readonly clearsFramePointer: boolean;
  /** The unwind rule, if it is an instruction at the very start or end of a function. */
  readonly edge: readonly [UnwindRule] | undefined;
}

/** An address after an instruction that loads the stack pointer, which the function's CFI does not describe. */
export interface StackSwitch {
  /** The function has pointed the frame pointer at its frame on the previous stack. */
  readonly hasFrameRecord: boolean;
  /** There is no previous stack. */
  readonly isThreadStart: boolean;
}

/** How far back a function's start is looked for. */
const MAX_FUNCTION_SIZE = 64 * 1024;
const MAX_FRAMELESS_FUNCTION_SIZE = 4096;
/** From clearing the frame pointer to the end of the call, in `_start` and `clone`. */
const MAX_START_UP_SIZE = 40;
/** AArch64's `bti c`, or the `nop` in its place. */
const LANDING_PAD_SIZE = 4;

/** Go's stack switches are short assembly functions. */
const MAX_STACK_SWITCH_SIZE = 2048;

/** How to unwind through one binary or piece of JIT code. Make one for each, and share it between processes. */
export class CodeRules {
  readonly #frames: CallFrames;
  readonly #stubs: NonNullable<FrameSections["stubs"]>;
  readonly #code: CodeReader;
  readonly #isFile: boolean;
  readonly #rules = new Map<FrameRules, UnwindRule>();
  /** By address, which is negated for a return address. */
  readonly #derivedRules = new Map<Address, UnwindRule | undefined>();
  readonly #prologue = new Map<Address, PrologueAnalysis>();
  readonly #pagesInFrames = new Map<Address, boolean>();

  /**
   * Pass `code` for every ELF file, as `(address, length) => image.code(address, length)`. Where there is no
   * CFI, the machine code proves or refutes frame pointers, and shows signal trampolines and thread roots.
   * Leave it out for JIT code, whose calls follow no convention.
   */
  constructor(sections: FrameSections, code?: CodeReader) {
    this.#isFile = code !== undefined;
    this.#frames = new CallFrames(sections);
    this.#stubs = sections.stubs ?? [];
    this.#code = code ? createCachedCodeReader(code) : () => NO_CODE;
  }

  /** What turned out to be corrupt. It grows as stacks are unwound. */
  get problems(): string[] {
    return this.#frames.problems;
  }

  /** @internal The rule of a frame that was interrupted at, or will return to, an ELF address. */
  findRule(address: Address, isReturn: boolean, architecture: Architecture): UnwindRule | undefined {
    const row = this.#frames.rulesAt(isReturn ? address - 1 : address);
    if (row && !row.isSignalFrame) return this.#reduce(this.#findRowAfterLandingPad(row) ?? row, architecture);
    // The code goes first, as the CFI of some AArch64 kernels' trampolines loses the interrupted function.
    if (architecture.isSignalReturn(this.#code, address))
      return this.#reduce(architecture.inSignalReturn, architecture);
    const table = row || isReturn ? undefined : this.#findStubTable(address);
    const rules = table ? architecture.getStubRules(this.#code, address, table.start) : row;
    return rules && this.#reduce(rules, architecture);
  }

  /** @internal The rule that the machine code proves, for an ELF address that has no CFI. */
  deriveRule(address: Address, isReturn: boolean, architecture: Architecture): UnwindRule | undefined {
    return this.#derivedRules.getOrInsertComputed(isReturn ? -address : address, () => {
      const rules = architecture.findRulesByReturnPaths?.(this.#code, address, isReturn);
      return rules && new UnwindRule(rules, architecture);
    });
  }

  /** @internal Whether this is a file that ought to hold the code around an address and does not. */
  isCodeMissing(address: Address): boolean {
    return this.#isFile && !this.#hasCode(address) && !this.#hasCode(address - 1);
  }

  /** @internal Whether a "return address" is really a function's start, put there to end a coroutine's stack. */
  isSyntheticEntry(address: Address, architecture: Architecture): boolean {
    const frames = this.#frames;
    // A function without CFI can start where one with CFI ends.
    const isBoundary = frames.functionStart(address) === address || frames.getFunctionEnd(address - 1) === address;
    return isBoundary && this.findCallBefore(address, architecture) === undefined;
  }

  /** @internal */
  isGoFunction(address: Address): boolean {
    return this.#frames.isGoFunction(address);
  }

  /**
   * @internal Go's CFI ignores assembly that loads the stack pointer, as `runtime.systemstack`, `mcall`, `morestack`,
   * `asmcgocall` and `nanotime1` do, so it would take a stale word of the new stack for the return address.
   */
  findStackSwitch(address: Address, architecture: Architecture): StackSwitch | undefined {
    if (!this.isGoFunction(address)) return undefined;
    const start = this.#frames.functionStart(address)!;
    if (this.#frames.getFunctionEnd(address)! - start > MAX_STACK_SWITCH_SIZE) return undefined;
    const bytes = this.#code(start, address - start);
    if (!architecture.loadsStackPointer(bytes)) return undefined;
    return {
      hasFrameRecord: architecture.findLastFrameSetUp(bytes) >= 0,
      isThreadStart: architecture.startsGoThread(bytes),
    };
  }

  /** @internal The target of the call that returns to an address; "unknown" if there is no code to read. */
  findCallBefore(address: Address, architecture: Architecture): Address | "indirect" | "unknown" | undefined {
    return this.#hasCode(address - 1) ? architecture.findCallBefore(this.#code, address) : "unknown";
  }

  /** @internal Whether a call to this address enters a function that has CFI, rather than a stub. */
  isFunctionWithCfi(address: Address): boolean {
    return this.#frames.functionStart(address) === address && !this.#findStubTable(address);
  }

  /** @internal */
  getPrologueAnalysis(address: Address, architecture: Architecture): PrologueAnalysis {
    let prologue = this.#prologue.get(address);
    if (!prologue) {
      prologue = this.#analyzePrologue(address, architecture);
      this.#prologue.set(address, prologue);
    }
    return prologue;
  }

  /** @internal */
  isInPrologueOrEpilogue(address: Address, architecture: Architecture): boolean {
    return architecture.getPrologueOrEpilogueRules(this.#code, address) !== undefined;
  }

  /**
   * glibc's AArch64 `_dl_runtime_resolve` says only after its first instruction that the PLT has pushed the return
   * address. No function saves that above its own CFA, so it was there already.
   */
  #findRowAfterLandingPad({ start, end, registers, returnAddressRegister }: FrameRow): FrameRow | undefined {
    if (registers[returnAddressRegister] || end - start !== LANDING_PAD_SIZE) return undefined;
    const next = this.#frames.functionStart(end) === start ? this.#frames.rulesAt(end) : undefined;
    const saved = next?.registers[returnAddressRegister];
    return saved?.kind === "at-offset" && saved.offset > 0 ? next : undefined;
  }

  #analyzePrologue(address: Address, architecture: Architecture): PrologueAnalysis {
    const near = readCodeBefore(this.#code, address, MAX_FRAMELESS_FUNCTION_SIZE);
    const edge = architecture.getPrologueOrEpilogueRules(this.#code, address);
    return {
      framelessFrom: address - near.length + architecture.findLastStackSetUp(near) + 1,
      mayHaveFramePointer: near.length === 0 || this.#followsFrameSetUp(address, near, architecture),
      clearsFramePointer: architecture.clearsFramePointer(near.subarray(-MAX_START_UP_SIZE)),
      edge: edge && [this.#reduce(edge, architecture)],
    };
  }

  #followsFrameSetUp(address: Address, near: Uint8Array, architecture: Architecture): boolean {
    const nearby = this.#endsInOwnFrame(near, address, architecture);
    if (nearby !== undefined) return nearby;
    // All addresses of a page share the long search.
    const page = address - (address % MAX_FRAMELESS_FUNCTION_SIZE);
    if (!this.#pagesInFrames.has(page)) {
      const far = readCodeBefore(this.#code, page, MAX_FUNCTION_SIZE);
      this.#pagesInFrames.set(page, this.#endsInOwnFrame(far, page, architecture) === true);
    }
    return this.#pagesInFrames.get(page)!;
  }

  /** Undefined if `bytes` set no frame pointer. False if the last to set it has CFI, and so is another function. */
  #endsInOwnFrame(bytes: Uint8Array, end: Address, architecture: Architecture): boolean | undefined {
    const at = architecture.findLastFrameSetUp(bytes);
    return at < 0 ? undefined : this.#frames.functionStart(end - bytes.length + at) === undefined;
  }

  #hasCode(address: Address): boolean {
    return this.#code(address, 1).length === 1;
  }

  #findStubTable(address: Address) {
    return this.#stubs.find(({ start, end }) => start <= address && address < end);
  }

  #reduce(rules: FrameRules, architecture: Architecture): UnwindRule {
    let rule = this.#rules.get(rules);
    if (!rule) {
      rule = new UnwindRule(rules, architecture);
      this.#rules.set(rules, rule);
    }
    return rule;
  }
}
