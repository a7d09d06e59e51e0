import type { Binaries, FrameSections, Image } from "@perfloom/binaries";
import type { Address } from "@perfloom/bytes";
import type { Code, CodeMap, CodeRules } from "@perfloom/unwind";
import type { AddressSpace } from "../machine/address-space.ts";
import type { Machine } from "../machine/machine.ts";
import type { MappedFile } from "../machine/mapped-files.ts";

const MISSING: Code = { bias: 0, rules: undefined, isMissing: true };
const WITHOUT_CFI: Code = { bias: 0, rules: undefined, isMissing: false };

/**
 * Shows the unwinder the code of `space`. The unwinder cannot wait, so a file that is not loaded yet
 * passes for missing and sets `isWaiting`: the caller then awaits `load` and unwinds again.
 */
export class ProcessCode implements CodeMap {
  space: AddressSpace;
  readonly #machine: Machine;
  readonly #binaries: Binaries;
  readonly #CodeRules: typeof CodeRules;
  /** Undefined for a file that cannot be had. */
  readonly #loaded = new Map<MappedFile, { image: Image; rules: CodeRules } | undefined>();
  readonly #jitRules = new WeakMap<FrameSections, CodeRules>();
  #pendingFile: MappedFile | undefined;

  constructor(machine: Machine, binaries: Binaries, codeRules: typeof CodeRules) {
    this.space = machine.kernel;
    this.#machine = machine;
    this.#binaries = binaries;
    this.#CodeRules = codeRules;
  }

  get version(): number {
    return this.space.version;
  }

  get isWaiting(): boolean {
    return this.#pendingFile !== undefined;
  }

  codeAt(address: Address): Code | undefined {
    const mapping = this.space.mappingAt(address);
    const jitCode = this.space.jitCodeAt(address, mapping);
    if (jitCode)
      return { bias: jitCode.start, rules: this.#getJitUnwindInfo(jitCode.frameSections()), isMissing: false };
    if (!mapping) return undefined;
    if (mapping.file.binary.kind === "anonymous") return WITHOUT_CFI;

    if (!this.#loaded.has(mapping.file)) this.#pendingFile ??= mapping.file;
    const loaded = this.#loaded.get(mapping.file);
    if (!loaded) return MISSING;
    const elfAddress = loaded.image.addressOf(mapping.offset + (address - mapping.start));
    return elfAddress === undefined ? undefined : { bias: address - elfAddress, rules: loaded.rules, isMissing: false };
  }

  async load(): Promise<void> {
    const file = this.#pendingFile!;
    this.#machine.files.use(file);
    const image = await this.#binaries.image(file.binary);
    if ("problem" in image) this.#loaded.set(file, undefined);
    else {
      const rules = new this.#CodeRules(await image.frameSections(), (address, length) => image.code(address, length));
      this.#loaded.set(file, { image, rules });
    }
    this.#pendingFile = undefined;
    this.space.invalidate();
  }

  reportCfiErrors(): void {
    for (const [file, loaded] of this.#loaded) {
      for (const detail of loaded?.rules.problems ?? []) this.#machine.report(file.row, { problem: "spoiled", detail });
    }
  }

  #getJitUnwindInfo(sections: FrameSections | undefined): CodeRules | undefined {
    if (sections && !this.#jitRules.has(sections)) this.#jitRules.set(sections, new this.#CodeRules(sections));
    return sections && this.#jitRules.get(sections);
  }
}
