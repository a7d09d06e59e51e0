import { type Address, addressFromHalves } from "@perfloom/bytes";
import type { ProfileBuilder } from "@perfloom/profile";
import { NONE } from "@perfloom/records";
import type { AddressSpace } from "../machine/address-space.ts";
import type { Machine } from "../machine/machine.ts";

const UNKNOWN_PATH = "[unknown]";
const CACHE_BITS = 15;
// The four words of a slot.
const LOW = 0;
const HIGH = 1;
const TAG = 2;
const LOCATION = 3;

/** Turns run-time addresses into the profile's locations. */
export class Locator {
  readonly #builder: ProfileBuilder;
  readonly #machine: Machine;
  /** Direct-mapped, by an address and the version of its space. Nearly every frame is a hit. */
  readonly #cache = new Int32Array(4 << CACHE_BITS);
  #unknown = NONE;
  #hiddenKernel = NONE;

  constructor(builder: ProfileBuilder, machine: Machine) {
    this.#builder = builder;
    this.#machine = machine;
  }

  /**
   * Takes an address as two signed halves, so that a hit needs no floating point. `stepBack` is 1 for a
   * return address, which follows its call and so may belong to the next line or function, and else 0.
   */
  locate(space: AddressSpace, high: number, low: number, stepBack: number): number {
    const cache = this.#cache;
    const tag = (space.version << 1) | stepBack;
    const slot = (Math.imul(low ^ Math.imul(tag, 0x85ebca6b), 0x9e3779b1) >>> (32 - CACHE_BITS)) << 2;
    if (cache[slot + LOW] !== low || cache[slot + HIGH] !== high || cache[slot + TAG] !== tag) {
      cache[slot + LOW] = low;
      cache[slot + HIGH] = high;
      cache[slot + TAG] = tag;
      cache[slot + LOCATION] = this.#resolve(space, high, low, stepBack);
    }
    return cache[slot + LOCATION]!;
  }

  locateAddress(space: AddressSpace, address: Address): number {
    return this.locate(space, (address / 2 ** 32) | 0, address | 0, 0);
  }

  /** Like `locate`, but an address that no mapping covers stays apart from the others. */
  locateExactly(space: AddressSpace, high: number, low: number): number {
    const location = this.locate(space, high, low, 0);
    if (location !== this.#unknown && location !== this.#hiddenKernel) return location;
    return this.label("unknown", UNKNOWN_PATH, addressFromHalves(high, low));
  }

  /** The location at `offset` in the binary whose row is `binary`. */
  locateOffset(binary: number, offset: number): number {
    return this.#builder.location(binary, offset);
  }

  /** The one location of all addresses that no mapping covers. */
  unknown(): number {
    if (this.#unknown === NONE) this.#unknown = this.label("unknown", UNKNOWN_PATH);
    return this.#unknown;
  }

  /** A location that stands for no code. */
  label(kind: "unknown" | "marker", path: string, offset = 0): number {
    const { files } = this.#machine;
    return this.#builder.location(files.use(files.named({ kind, path })), offset);
  }

  #resolve(space: AddressSpace, high: number, low: number, stepBack: number): number {
    const address = addressFromHalves(high, low) - stepBack;
    const mapping = space.mappingAt(address);
    const code = space.jitCodeAt(address, mapping);
    if (code) return this.#builder.location(code.binary, code.offset);
    if (!mapping) return space === this.#machine.kernel ? this.#getUnknownKernelLocation() : this.unknown();
    const binary = this.#machine.files.use(space.fileOf(mapping));
    return this.#builder.location(binary, mapping.offset + (address - mapping.start));
  }

  #getUnknownKernelLocation(): number {
    const machine = this.#machine;
    if (machine.hasKernelMapping) return this.unknown();
    if (this.#hiddenKernel === NONE) {
      const binary = machine.files.use(machine.files.create({ kind: "unknown", path: UNKNOWN_PATH }));
      machine.report(binary, { problem: "kernel-hidden", detail: "the recording does not say where the kernel was" });
      this.#hiddenKernel = this.#builder.location(binary, 0);
    }
    return this.#hiddenKernel;
  }
}
