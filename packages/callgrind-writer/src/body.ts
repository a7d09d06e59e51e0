import { OutputBuffer } from "@perfloom/bytes";
import { NONE, type Profile } from "@perfloom/records";
import type { CallGraph } from "./call-graph.ts";
import { type CostTable, writeCount } from "./cost-table.ts";
import type { Jump } from "./jumps.ts";
import { Names } from "./names.ts";

/** From this on, an address lost its leading ones. */
const KERNEL_HALF = 2 ** 52;
const LEADING_ONES = -1 << 21;
const MIN_CHUNK_SIZE = 2 ** 18;

/** Writes the cost lines. The format is a state machine; this tracks the current function, object and file. */
export class BodyWriter {
  readonly #output = new OutputBuffer();
  readonly #profile: Profile;
  readonly #graph: CallGraph;
  readonly #names: Names;
  /** A location in each function, as a target for calls to it. */
  readonly #callTargets: Int32Array;
  #process = NONE;
  #function = NONE;
  #object = NONE;
  #file = NONE;

  constructor(profile: Profile, graph: CallGraph) {
    this.#profile = profile;
    this.#graph = graph;
    this.#names = new Names(this.#output, profile, graph.processes);
    this.#callTargets = new Int32Array(profile.functions.length);
    const { chains } = graph;
    for (let site = 0; site < chains.location.length; site++) {
      this.#callTargets[chains.function[site]!] = chains.location[site]!;
    }
  }

  /** Writes a row of `graph.costs`. The rows of one function must be consecutive. */
  writeCost(row: number): void {
    const { costs } = this.#graph;
    const site = costs.keys.key(row, 0);
    const callee = costs.keys.key(row, 1);
    this.#moveToSite(site);
    if (callee !== NONE) this.#writeCall(callee, costs.keys.key(row, 2) === 1, costs, row);
    this.#writePosition(site);
    costs.writeCosts(this.#output, row);
  }

  /** The manual has `jcnd` the other way round and without the slash, which KCachegrind rejects. */
  writeJump({ from, to, taken, executed }: Jump): void {
    this.#moveToSite(from);
    if (this.#getFile(to) !== this.#file) this.#names.writeFile("jfi=", this.#getFile(to));
    this.#output.writeAscii(taken === executed ? `jump=${taken} ` : `jcnd=${taken}/${executed} `);
    for (const site of [to, from]) {
      this.#writePosition(site);
      this.#output.writeAscii("\n");
    }
  }

  /** Writes a row of `graph.entries`, as a call from its process's root. The rows of one process must be consecutive. */
  writeEntry(row: number): void {
    const { entries } = this.#graph;
    const process = entries.keys.key(row, 0);
    if (process !== this.#process) {
      this.#beginFunction(NONE, NONE);
      this.#names.writeProcess("fn=", process);
    }
    this.#process = process;
    this.#writeCall(entries.keys.key(row, 1), false, entries, row);
    this.#output.writeAscii("0x0 0");
    entries.writeCosts(this.#output, row);
  }

  /** Whether enough is written to call `takeChunk`. */
  hasFullChunk(): boolean {
    return this.#output.length >= MIN_CHUNK_SIZE;
  }

  /** Returns a copy of what was written since the last call. */
  takeChunk(): Uint8Array {
    return this.#output.take().slice();
  }

  #moveToSite(site: number): void {
    const { functions } = this.#profile;
    const func = this.#graph.chains.function[site]!;
    if (func !== this.#function) {
      this.#function = func;
      this.#beginFunction(functions.binary[func]!, functions.file[func]!);
      this.#names.writeFunction("fn=", func, false);
    }
    const file = this.#getFile(site);
    if (file !== this.#file) this.#names.writeFile("fi=", file);
    this.#file = file;
  }

  #getFile(site: number): number {
    const { chains } = this.#graph;
    const file = this.#profile.frames.file[chains.frame[site]!]!;
    return file === NONE ? this.#profile.functions.file[chains.function[site]!]! : file;
  }

  /** KCachegrind binds a function to the object and file named before it, and `fi=` outlasts a function. */
  #beginFunction(object: number, file: number): void {
    this.#object = object;
    this.#file = file;
    this.#names.writeObject("\nob=", object);
    this.#names.writeFile("fl=", file);
  }

  #writeCall(callee: number, isRecursive: boolean, table: CostTable, row: number): void {
    const output = this.#output;
    const { functions } = this.#profile;
    const object = functions.binary[callee]!;
    const file = functions.file[callee]!;
    if (object !== this.#object) this.#names.writeObject("cob=", object);
    if (file !== this.#file) this.#names.writeFile("cfi=", file);
    this.#names.writeFunction("cfn=", callee, isRecursive);
    output.writeAscii("calls=");
    // The sample count substitutes for the number of calls, which must not be 0.
    writeCount(output, Math.max(table.getSampleCount(row), 1));
    output.writeAscii(" ");
    this.#writeAddressAndLine(this.#callTargets[callee]!, functions.line[callee]!);
    output.writeAscii("\n");
  }

  /** Always absolute: the readers disagree on relative positions. */
  #writePosition(site: number): void {
    const { chains } = this.#graph;
    this.#writeAddressAndLine(chains.location[site]!, this.#profile.frames.line[chains.frame[site]!]!);
  }

  #writeAddressAndLine(location: number, line: number): void {
    const output = this.#output;
    const address = this.#profile.locations.address[location]!;
    output.writeAscii("0x");
    output.writeHex(Math.floor(address / 2 ** 32) | (address < KERNEL_HALF ? 0 : LEADING_ONES), address | 0);
    output.writeAscii(" ");
    output.writeInteger(line >>> 0);
  }
}
