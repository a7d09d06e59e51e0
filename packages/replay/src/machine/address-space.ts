import type { Address } from "@perfloom/bytes";
import { type Binary, NONE } from "@perfloom/records";
import type { JitCode, JitSpace } from "../jit/index.ts";
import type { MappedFile } from "./mapped-files.ts";
import { type Mapping, Mappings } from "./mappings.ts";

let lastVersion = 0;

/** The code of one process between two execs, or that of the kernel. */
export class AddressSpace {
  /** No other space has had it, and it changes whenever an address may come to mean something else. */
  version = ++lastVersion;
  jit: JitSpace | undefined;
  /** The first file that was mapped. Unlike a library, it is never unloaded. */
  executable: MappedFile | undefined;
  readonly #anonymous = new Map<string, MappedFile>();
  readonly #mappings: Mappings<MappedFile>;
  readonly #forked: Pick<Binary, "pid" | "mappedAt"> | undefined;

  constructor(mappings = new Mappings<MappedFile>(), forked?: Pick<Binary, "pid" | "mappedAt">) {
    this.#mappings = mappings;
    this.#forked = forked;
  }

  /** This process's executable memory with no file, by label. A perf map file names it process by process. */
  anonymous(label: string, create: () => MappedFile): MappedFile {
    return this.#anonymous.getOrInsertComputed(label, create);
  }

  /** A child may put other code than its parent in the anonymous memory that it inherited. */
  fileOf({ file }: Mapping<MappedFile>): MappedFile {
    const { binary } = file;
    if (binary.kind !== "anonymous" || !this.#forked || binary.pid === this.#forked.pid) return file;
    const own = { ...binary, ...this.#forked, inheritedFrom: binary };
    return this.anonymous(`inherited ${binary.pid} ${binary.path}`, () => ({ ...file, binary: own, row: NONE }));
  }

  mappingAt(address: Address): Mapping<MappedFile> | undefined {
    return this.#mappings.at(address);
  }

  /** The generated code at `address`, which lies in `mapping`. */
  jitCodeAt(address: Address, mapping: Mapping<MappedFile> | undefined): JitCode | undefined {
    return this.jit?.codeAt(address, mapping?.file.isJitMemory ? undefined : mapping?.time);
  }

  map(mapping: Mapping<MappedFile>): void {
    // A JIT announces its memory again each time that it changes the protection.
    const known = this.#mappings.at(mapping.start);
    const isRepeat = known?.file === mapping.file && known.file.binary.kind === "anonymous" && mapping.end <= known.end;
    if (isRepeat) return;
    this.#mappings.add(mapping);
    this.invalidate();
  }

  unmap(start: Address, end: Address): void {
    this.#mappings.remove(start, end);
    this.invalidate();
  }

  /** Call it before looking up the addresses of a sample. */
  advanceTo(time: number): void {
    if (this.jit?.advanceTo(time)) this.invalidate();
  }

  fork(time: number, childPid: number): AddressSpace {
    const child = new AddressSpace(this.#mappings.copy(), { pid: childPid, mappedAt: time });
    child.jit = this.jit?.fork(time, childPid);
    child.executable = this.executable;
    return child;
  }

  invalidate(): void {
    this.version = ++lastVersion;
  }
}
