import { highHalf, lowHalf } from "@perfloom/bytes";
import type { RecordCursor } from "@perfloom/perf-format";
import type { ProfileBuilder } from "@perfloom/profile";
import { BRANCH_ENTRY_SIZE, BranchFlag, BranchSample, NONE, type PerfEventAttr, type Profile } from "@perfloom/records";
import type { AddressSpace } from "./machine/address-space.ts";
import type { Locator } from "./stacks/locator.ts";

const { ANY, ANY_CALL, ANY_RETURN, IND_CALL, COND, IND_JUMP, CALL, ABORT_TX, IN_TX, CALL_STACK } = BranchSample;
/** With one of these and not `ANY`, the hardware leaves branches out, and what lies between two did not all run. */
const SOME_BRANCHES_ONLY = ANY_CALL | ANY_RETURN | IND_CALL | COND | IND_JUMP | CALL | ABORT_TX | IN_TX;
/** `PERF_BR_SPEC_WRONG_PATH`: AMD's LbrExtV2 also records branches that were guessed and never ran. */
const WRONG_PATH = 1;
/** No code runs this far without taking a branch, so one was lost. */
const MAX_RANGE_SIZE = 2 ** 20;
const TO_OFFSET = 8;

/** Turns branch stacks into taken branches, and the ranges that ran between them. */
export class BranchReader {
  readonly #builder: ProfileBuilder;
  readonly #kernel: AddressSpace;
  readonly #locator: Locator;
  readonly #dropped = { "wrong-path": 0, "zero-address": 0 };

  constructor(builder: ProfileBuilder, kernel: AddressSpace, locator: Locator) {
    this.#builder = builder;
    this.#kernel = kernel;
    this.#locator = locator;
  }

  read(cursor: RecordCursor, { branchSampleType }: PerfEventAttr, space: AddressSpace): void {
    // These entries are a stack, not a history.
    if (branchSampleType & CALL_STACK) return;
    const hasAllBranches = (branchSampleType & ANY) !== 0 || (branchSampleType & SOME_BRANCHES_ONLY) === 0;
    let landing = NONE;
    // The entries come newest first.
    for (let entry = cursor.branchCount - 1; entry >= 0; entry--) {
      const flags = cursor.branchFlags(entry);
      if (((flags >>> BranchFlag.SPECULATION_SHIFT) & BranchFlag.SPECULATION_MASK) === WRONG_PATH) {
        this.#dropped["wrong-path"]++;
        continue;
      }
      const offset = cursor.branchesAt + entry * BRANCH_ENTRY_SIZE;
      const from = this.#locate(cursor, offset, space);
      const to = this.#locate(cursor, offset + TO_OFFSET, space);
      if (from === NONE || to === NONE) this.#dropped["zero-address"]++;
      else
        this.#builder.addBranches(from, to, 1, flags & BranchFlag.MISPREDICTED, flags & BranchFlag.PREDICTED ? 1 : 0);

      // Half an entry still bounds a range: BRBE hides the kernel's end of an exception, and BHRB some sources.
      if (hasAllBranches && landing !== NONE && from !== NONE) {
        const cycles = (flags >>> BranchFlag.CYCLES_SHIFT) & BranchFlag.CYCLES_MASK;
        this.#builder.addRanges(landing, from, 1, cycles, cycles === 0 ? 0 : 1);
      }
      landing = to;
    }
  }

  /** Takes out the ranges that cannot have run. That is checked here, once for each distinct one. */
  finish(profile: Profile): Profile {
    const { ranges } = profile;
    const dropped: Record<string, number> = { ...this.#dropped };
    const kept: number[] = [];
    for (let row = 0; row < ranges.length; row++) {
      const reason = getRangeDropReason(profile, ranges.first[row]!, ranges.last[row]!);
      if (reason) dropped[reason] = (dropped[reason] ?? 0) + ranges.count[row]!;
      else kept.push(row);
    }
    const keep = <Column extends Int32Array | Float64Array>(column: Column) =>
      column.subarray(0, kept.length).map((_, index) => column[kept[index]!]!) as Column;
    const droppedBranches = Object.fromEntries(Object.entries(dropped).filter(([, count]) => count > 0));
    return {
      ...profile,
      ranges: {
        length: kept.length,
        first: keep(ranges.first),
        last: keep(ranges.last),
        count: keep(ranges.count),
        cycles: keep(ranges.cycles),
        timedCount: keep(ranges.timedCount),
      },
      diagnostics: { ...profile.diagnostics, droppedBranches },
    };
  }

  /** Each address is the kernel's or not by its own value, whatever mode the sample was taken in. */
  #locate({ view, littleEndian }: RecordCursor, offset: number, space: AddressSpace): number {
    const high = highHalf(view, offset, littleEndian) | 0;
    const low = lowHalf(view, offset, littleEndian) | 0;
    if (high === 0 && low === 0) return NONE;
    const isIn32BitKernel = high === 0 && low < 0 && !space.mappingAt(low >>> 0) && this.#kernel.mappingAt(low >>> 0);
    return this.#locator.locateExactly(high < 0 || isIn32BitKernel ? this.#kernel : space, high, low);
  }
}

function getRangeDropReason({ locations, binaries }: Profile, first: number, last: number): string | undefined {
  const binary = locations.binary[first]!;
  if (binary !== locations.binary[last]) return "range-across-binaries";
  if (binaries[binary]!.kind === "unknown") return "range-unmapped";
  const length = locations.offset[last]! - locations.offset[first]!;
  if (length < 0) return "range-reversed";
  return length > MAX_RANGE_SIZE ? "range-too-long" : undefined;
}
