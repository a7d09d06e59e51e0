import { readAddress } from "@perfloom/bytes";
import type { RecordCursor } from "@perfloom/perf-format";
import {
  BRANCH_ENTRY_SIZE,
  BranchSample,
  CpuMode,
  Misc,
  type PerfEventAttr,
  RegisterAbi,
  SampleField,
  type StackEnd,
  TRUNCATION_LABELS,
} from "@perfloom/records";
import type { AddressSpace } from "../machine/address-space.ts";
import { Callchain, ENTRY_SIZE, MAX_CHAIN_LENGTH } from "./callchain.ts";
import type { Locator } from "./locator.ts";
import type { UserUnwinding } from "./user-unwinding.ts";

const { KERNEL, USER } = CpuMode;
const { CPUMODE_MASK } = Misc;
const { STACK_USER } = SampleField;

/** The default of `kernel.perf_event_max_stack`, which a recording does not state. */
const DEFAULT_MAX_STACK = 127;

/** Reads a sample's stack, from whichever of callchain, stack dump and branch records holds it. */
export class StackReader {
  /** The last stack, leaf first: kernel frames, user frames, and a marker if it was truncated. */
  readonly locations = new Int32Array(2 * MAX_CHAIN_LENGTH);
  depth = 0;
  /** Undefined where that cannot be told. */
  end: StackEnd | undefined;
  /** Whether its user frames are the kernel's walk of frame pointers. */
  isChained = false;

  readonly #chain = new Callchain();
  readonly #kernel: AddressSpace;
  readonly #locator: Locator;
  readonly #unwinding: UserUnwinding | undefined;
  readonly #markers = new Map<StackEnd, number>();
  readonly #isLeafOnly: boolean;
  #unstatedLimit = DEFAULT_MAX_STACK;

  constructor(kernel: AddressSpace, locator: Locator, unwinding: UserUnwinding | undefined, isLeafOnly = false) {
    this.#isLeafOnly = isLeafOnly;
    this.#kernel = kernel;
    this.#locator = locator;
    this.#unwinding = unwinding;
  }

  /** Returns false if a binary has to be loaded first. */
  read(cursor: RecordCursor, attr: PerfEventAttr, space: AddressSpace): boolean {
    const chain = this.#chain;
    const cpuMode = cursor.misc & CPUMODE_MASK;
    const isInUser = cpuMode === USER;
    this.depth = 0;
    this.isChained = false;
    if (this.#isLeafOnly && cursor.ipAt >= 0 && (isInUser || cpuMode === KERNEL)) {
      this.end = undefined;
      this.#pushAddresses(cursor, isInUser ? space : this.#kernel, cursor.ipAt, 0, 1);
      return true;
    }
    chain.find(cursor, cpuMode === KERNEL);
    this.end = this.#reachesLimit(attr) ? "depth-limit" : undefined;

    // The sample's own address stands for the first frame: a precise one differs from where the interrupt landed.
    const { ipAt } = cursor;
    const own = ipAt >= 0 ? 1 : 0;
    if (isInUser || cpuMode === KERNEL) this.#pushAddresses(cursor, isInUser ? space : this.#kernel, ipAt, 0, own);
    else this.#push(this.#locator.unknown());
    if (!isInUser) this.#pushAddresses(cursor, this.#kernel, chain.kernelOffset, own, chain.kernelDepth);

    const unwinding = this.#unwinding;
    const skipped = isInUser ? own : 0;
    const hasStackDump = (attr.sampleType & STACK_USER) !== 0 && cursor.registersAbi !== RegisterAbi.NONE;
    if (cursor.branchCount > 0 && attr.branchSampleType & BranchSample.CALL_STACK) {
      this.#pushLiveCalls(cursor, space, skipped);
    } else if (hasStackDump && (chain.userDepth === 0 || (cursor.stackSize > 0 && unwinding))) {
      this.#pushUnwound(cursor, space, skipped);
    } else if (chain.userDepth > 0) {
      this.isChained = true;
      if (unwinding?.hasLinkRegister) this.#pushAarch64Chain(cursor, space, skipped);
      else this.#pushAddresses(cursor, space, chain.userOffset, skipped, chain.userDepth);
    }
    if (unwinding?.code.isWaiting) return false;

    if (this.depth === 0) this.#push(this.#locator.unknown());
    if (this.end !== undefined) this.#pushMarker(this.end);
    return true;
  }

  /** Pushes the entries `from` up to `to` of the list at `listOffset`, in which all but entry 0 are return addresses. */
  #pushAddresses(cursor: RecordCursor, space: AddressSpace, listOffset: number, from: number, to: number): void {
    const { view, littleEndian } = cursor;
    const { locations } = this;
    const locator = this.#locator;
    const highOffset = littleEndian ? 4 : 0;
    let { depth } = this;
    for (let entry = from; entry < to; entry++) {
      const at = listOffset + ENTRY_SIZE * entry;
      const high = view.getInt32(at + highOffset, littleEndian);
      locations[depth++] = locator.locate(
        space,
        high,
        view.getInt32(at + 4 - highOffset, littleEndian),
        entry > 0 ? 1 : 0,
      );
    }
    this.depth = depth;
  }

  #pushUnwound(cursor: RecordCursor, space: AddressSpace, skipped: number): void {
    const unwinding = this.#unwinding;
    this.end = unwinding ? unwinding.unwind(cursor, space) : "no-rules";
    if (!unwinding || unwinding.code.isWaiting) return;
    const { addresses, depth } = unwinding.unwinder;
    const firstIndex = this.depth - skipped;
    for (let frame = skipped; frame < depth; frame++) this.#push(this.#locator.locateAddress(space, addresses[frame]!));

    const { jit } = space;
    if (!jit?.interpreter || cursor.registersAbi !== RegisterAbi.BITS_64) return;
    const { interpreter, time } = jit;
    for (let frame = 0; frame < depth; frame++) {
      if (!interpreter.contains(addresses[frame]!)) continue;
      const offset = interpreter.locateFrame(cursor, time, unwinding.unwinder.getFramePointer(frame), frame === 0);
      if (offset === undefined) continue;
      this.locations[firstIndex + frame] = this.#locator.locateOffset(interpreter.source.binary, offset);
    }
  }

  /** In call-stack mode each branch entry is a call that has not returned, and `from` is the call itself. */
  #pushLiveCalls(cursor: RecordCursor, space: AddressSpace, skipped: number): void {
    const { view, littleEndian, branchesAt, branchCount } = cursor;
    const { userOffset, userDepth } = this.#chain;
    // Failing all else, the innermost call's target tells the function that was running.
    this.#pushAddresses(cursor, space, userDepth > 0 ? userOffset : branchesAt + ENTRY_SIZE, skipped, 1);
    for (let entry = 0; entry < branchCount; entry++) {
      const from = readAddress(view, branchesAt + entry * BRANCH_ENTRY_SIZE, littleEndian);
      if (from !== 0) this.#push(this.#locator.locateAddress(space, from));
    }
    this.end = undefined;
  }

  /** Such a chain may hold signed addresses, and lack a caller that is only in the link register. */
  #pushAarch64Chain(cursor: RecordCursor, space: AddressSpace, skipped: number): void {
    const unwinding = this.#unwinding!;
    const { userOffset, userDepth } = this.#chain;
    const entry = (index: number) => readAddress(cursor.view, userOffset + ENTRY_SIZE * index, cursor.littleEndian);
    this.#pushAddresses(cursor, space, userOffset, skipped, 1);
    const caller = unwinding.callerInLinkRegister(cursor, space, entry(0));
    if (caller !== undefined) this.#push(this.#locator.locateAddress(space, caller));
    for (let index = 1; index < userDepth; index++) {
      this.#push(this.#locator.locateAddress(space, unwinding.withoutSignature(entry(index), space) - 1));
    }
  }

  #reachesLimit({ sampleMaxStack }: PerfEventAttr): boolean {
    const depth = this.#chain.kernelDepth + this.#chain.userDepth;
    // A longer chain shows that the machine's limit was raised, to a value that we do not know.
    if (depth > this.#unstatedLimit) this.#unstatedLimit = Number.POSITIVE_INFINITY;
    return depth === (sampleMaxStack || this.#unstatedLimit);
  }

  #pushMarker(end: StackEnd): void {
    if (end === "root") return;
    if (!this.#markers.has(end)) this.#markers.set(end, this.#locator.label("marker", TRUNCATION_LABELS[end]));
    this.#push(this.#markers.get(end)!);
  }

  #push(location: number): void {
    this.locations[this.depth++] = location;
  }
}
