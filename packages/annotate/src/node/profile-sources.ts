import type { Binaries } from "@perfloom/binaries";
import type { Profile } from "@perfloom/records";
import type { SourceFile } from "../types.ts";
import { createChainReader, type Frame, resolveOffsets } from "./frames.ts";
import { type SourceOptions, SourceReader } from "./source-reader.ts";

/** How many of a profile's locations in a file are symbolized again to see whether its binary names that file. */
const MAX_CHECKED_LOCATIONS = 64;

interface NamedFile {
  readonly address: number;
  /** By function. */
  readonly declarations: Map<string, { name: string; line: number }>;
}

/** The source files of a profile: embedded ones, and those that its verified binaries name. No other file is read. */
export class ProfileSources {
  readonly #profile: Profile;
  readonly #binaries: Binaries;
  readonly #reader: SourceReader;
  /** Both by `getKey`. */
  readonly #embedded: Map<string, string>;
  readonly #named = new Map<string, NamedFile>();

  constructor(profile: Profile, binaries: Binaries, options: SourceOptions) {
    const { sources, files } = profile;
    this.#profile = profile;
    this.#binaries = binaries;
    this.#reader = new SourceReader(binaries, options);
    this.#embedded = new Map(
      sources?.text.map((text, row) => [getKey(sources.binary[row]!, files[sources.file[row]!]!), text]),
    );
  }

  /** Allows the files of `chain`, which must come from `resolveOffsets`. */
  allowFiles(binary: number, address: number, chain: readonly Frame[]): void {
    for (const { file, name, functionKey, declarationFile, declarationLine } of chain) {
      if (!file) continue;
      const named = this.#named.getOrInsertComputed(getKey(binary, file), () => ({ address, declarations: new Map() }));
      if (declarationFile === file) named.declarations.getOrInsert(functionKey, { name, line: declarationLine });
    }
  }

  async read(binary: number, path: string): Promise<SourceFile> {
    const key = getKey(binary, path);
    const text = this.#embedded.get(key);
    if (text !== undefined) return { path, status: "current", text };
    if (!this.#named.has(key)) await this.#checkLocations(binary, path);
    const named = this.#named.get(key);
    if (!named) return { path, status: "missing", detail: "it is not embedded, and no verified binary names it" };
    const declarations = [...named.declarations.values()];
    return this.#reader.read({ binary: this.#profile.binaries[binary]!, path, address: named.address, declarations });
  }

  async #checkLocations(binary: number, path: string): Promise<void> {
    const { locations } = this.#profile;
    const getChain = createChainReader(this.#profile);
    const positions = locations.binary
      .keys()
      .filter((row) => locations.binary[row] === binary && getChain(row).some(({ file }) => file === path))
      .take(MAX_CHECKED_LOCATIONS)
      .map((row) => ({ binary, offset: locations.offset[row]! }))
      .toArray();
    for (const { address, chain } of await resolveOffsets(this.#profile, positions, this.#binaries)) {
      this.allowFiles(binary, address, chain);
    }
  }
}

function getKey(binary: number, path: string): string {
  return `${binary}\0${path}`;
}
