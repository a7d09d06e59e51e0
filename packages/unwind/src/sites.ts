import { type Address, addressFromHalves, TripleIndex } from "@perfloom/bytes";
import type { Architecture } from "./architecture.ts";
import type { PrologueAnalysis, StackSwitch } from "./code-rules.ts";
import type { UnwindRule } from "./rule.ts";
import type { Code, CodeMap } from "./types.ts";

/** A run-time address at which a frame was interrupted, or to which it will return. */
export class Site {
  /** What it is filed under: its map, and the halves of its address. The high one may have `INTERRUPTED` set. */
  readonly version: number;
  readonly key: number;
  readonly low: number;
  readonly programCounter: Address;
  readonly isReturn: boolean;
  /** Undefined if the address is not code. */
  readonly code: Code | undefined;
  readonly rule: UnwindRule | undefined;
  /** If defined, `rule` does not hold. */
  readonly stackSwitch: StackSwitch | undefined;
  /** There is no rule because the binary, or all but its debug file, is missing. */
  readonly isMissing: boolean;
  /** The stack ends here. */
  readonly isRoot: boolean;
  /** The address to name the frame by. A return address follows its call, possibly in the next function. */
  readonly address: Address;
  readonly #architecture: Architecture;
  #call: Call | undefined;
  #isInPrologueOrEpilogue: boolean | undefined;

  constructor(map: CodeMap, key: number, low: number, architecture: Architecture) {
    const isReturn = key >= 0;
    const programCounter = addressFromHalves(key, low);
    const isUserAddress = (key & ~INTERRUPTED) >> ADDRESS_HIGH_BITS === 0;
    // A call that never returns can be the last instruction of its mapping.
    const codeOfCall = isUserAddress && isReturn ? map.codeAt(programCounter - 1) : undefined;
    const code = codeOfCall ?? (isUserAddress ? map.codeAt(programCounter) : undefined);
    const elfAddress = programCounter - (code?.bias ?? 0);
    this.version = map.version;
    this.key = key;
    this.low = low;
    this.programCounter = programCounter;
    this.isReturn = isReturn;
    this.#architecture = architecture;
    this.rule = code?.rules?.findRule(elfAddress, isReturn, architecture);
    this.stackSwitch = this.rule && code?.rules?.findStackSwitch(elfAddress, architecture);
    this.isMissing = !this.rule && (code?.isMissing === true || code?.rules?.isCodeMissing(elfAddress) === true);
    const isSignalReturn = this.rule?.isSignalFrame === true;
    const isSyntheticEntry =
      isReturn && !isSignalReturn && code?.rules?.isSyntheticEntry(elfAddress, architecture) === true;
    this.isRoot =
      isSyntheticEntry || this.rule?.isRoot === true || (isReturn && this.stackSwitch?.isThreadStart === true);
    this.address = isReturn && !isSignalReturn && !isSyntheticEntry ? programCounter - 1 : programCounter;
    // No call can leave the first byte of a mapping as its return address.
    this.code = this.address === programCounter ? code : codeOfCall;
  }

  get prologue(): PrologueAnalysis | undefined {
    return this.code?.rules?.getPrologueAnalysis(this.programCounter - this.code.bias, this.#architecture);
  }

  /** Whether the frame pointer is plainly not this function's yet, or not any more. */
  get isInPrologueOrEpilogue(): boolean {
    this.#isInPrologueOrEpilogue ??=
      this.code?.rules?.isInPrologueOrEpilogue(this.programCounter - this.code.bias, this.#architecture) ?? false;
    return this.#isInPrologueOrEpilogue;
  }

  /** Whether it is a return address that no call pushed. Go's runtime pushes those to preempt a function, which has callers. */
  get isSynthetic(): boolean {
    if (!this.isReturn || this.rule?.isSignalFrame || this.call.exists) return false;
    return !this.code!.rules!.isGoFunction(this.programCounter - this.code!.bias);
  }

  /** The instruction that leaves this return address. */
  get call(): Call {
    this.#call ??= this.#findCall();
    return this.#call;
  }

  #findCall(): Call {
    const rules = this.code?.rules;
    if (!rules) return { exists: true };
    const target = rules.findCallBefore(this.programCounter - this.code.bias, this.#architecture);
    if (typeof target !== "number") return { exists: target !== undefined };
    return { exists: true, target, targetHasCfi: rules.isFunctionWithCfi(target) };
  }
}

interface Call {
  /** False only if the code is there to be read and holds no call. */
  readonly exists: boolean;
  /** An ELF address in the same binary, if the call is direct. */
  readonly target?: Address;
  readonly targetHasCfi?: boolean;
}

/** Bounds the memory that the sites of processes long gone can take. */
const SITE_LIMIT = 2 ** 17;
const RECENT_SLOTS = 2048;
/** The bits of a value's high half that an `Address` keeps. */
const ADDRESS_HIGH_BITS = 21;
/** Keeps a return address and an interrupted instruction at the same address apart. */
const INTERRUPTED = 1 << 31;

/** Remembers sites, so that a frame seen before costs one probe and no search of mappings or CFI. */
export class Sites {
  readonly #architecture: Architecture;
  readonly #highMasks: readonly number[];
  /** Strips pointer authentication codes. How wide addresses are is the recording kernel's choice. */
  #highMask: number;
  #index = new TripleIndex();
  #sites: Site[] = [];
  readonly #recent = Array.from<Site | undefined>({ length: RECENT_SLOTS });

  constructor(architecture: Architecture) {
    this.#architecture = architecture;
    this.#highMasks = architecture.addressWidths.map((width) => (2 ** (width - 32) - 1) & ~INTERRUPTED);
    this.#highMask = this.#highMasks[0]!;
  }

  getInterruptedSite(map: CodeMap, high: number, low: number): Site {
    return this.#at(map, high | INTERRUPTED, low);
  }

  /**
   * `slotAddress` is the address that it was read from, if any. Outer frames seldom change between samples, so the
   * site last found there is tried first. The processor can then run ahead without waiting for the stack's bytes.
   */
  getReturnSite(map: CodeMap, high: number, low: number, slotAddress = 0): Site {
    const key = high & this.#highMask;
    const slot = (slotAddress >> 3) & (RECENT_SLOTS - 1);
    const recent = this.#recent[slot];
    if (recent !== undefined && recent.low === low && recent.key === key && recent.version === map.version)
      return recent;
    const site = this.#at(map, key, low);
    if (!site.code) return this.#findWithOtherWidth(map, high, low) ?? site;
    this.#recent[slot] = site;
    return site;
  }

  #findWithOtherWidth(map: CodeMap, high: number, low: number): Site | undefined {
    for (const mask of this.#highMasks) {
      const site = this.#at(map, high & mask, low);
      if (!site.code) continue;
      this.#highMask = mask;
      return site;
    }
    return undefined;
  }

  #at(map: CodeMap, key: number, low: number): Site {
    const row = this.#index.intern(map.version, key, low);
    return row < this.#sites.length ? this.#sites[row]! : this.#add(map, key, low);
  }

  #add(map: CodeMap, key: number, low: number): Site {
    const site = new Site(map, key, low, this.#architecture);
    if (this.#sites.push(site) === SITE_LIMIT) {
      this.#index = new TripleIndex();
      this.#sites = [];
    }
    return site;
  }
}
