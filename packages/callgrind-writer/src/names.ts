import { type OutputBuffer, printable } from "@perfloom/bytes";
import { binaryName } from "@perfloom/profile";
import type { Profile, ProfileEvent } from "@perfloom/records";

const UNKNOWN = "???";

/** Callgrind's name compression: `(7) name` at the first use, and `(7)` from then on. */
class CompressedNames {
  readonly #output: OutputBuffer;
  /** By key plus one, as a key may be `NONE`. 0 until the first use. */
  readonly #ids: Int32Array;
  readonly #getName: (key: number) => string;
  #usedCount = 0;

  constructor(output: OutputBuffer, keyCount: number, getName: (key: number) => string) {
    this.#output = output;
    this.#ids = new Int32Array(keyCount + 1);
    this.#getName = getName;
  }

  writeLine(prefix: string, key: number): void {
    const output = this.#output;
    const isFirstUse = this.#ids[key + 1] === 0;
    if (isFirstUse) this.#ids[key + 1] = ++this.#usedCount;
    output.writeAscii(prefix);
    output.writeAscii("(");
    output.writeInteger(this.#ids[key + 1]!);
    if (isFirstUse) output.writeText(`) ${printable(this.#getName(key)).trim() || UNKNOWN}\n`);
    else output.writeAscii(")\n");
  }
}

/** The names in one callgrind file. Each method writes a line that starts with `prefix`, such as `fn=`. */
export class Names {
  readonly #profile: Profile;
  readonly #objects: CompressedNames;
  readonly #files: CompressedNames;
  readonly #functions: CompressedNames;
  /** By file and name, the binary that has them to itself. */
  readonly #owners = new Map<number, Map<string, number>>();

  constructor(output: OutputBuffer, profile: Profile, processes: readonly string[]) {
    const { binaries, files } = profile;
    const count = profile.functions.length;
    this.#profile = profile;
    this.#objects = new CompressedNames(output, binaries.length, (binary) => binaries[binary]?.path ?? UNKNOWN);
    this.#files = new CompressedNames(output, files.length, (file) => files[file] ?? UNKNOWN);
    // One table holds the functions, then their placeholders for recursion, then the processes.
    this.#functions = new CompressedNames(output, 2 * count + processes.length, (key) => {
      if (key < count) return this.#getUniqueName(key);
      return key < 2 * count ? `${this.#getUniqueName(key - count)}'2` : processes[key - 2 * count]!;
    });
  }

  writeObject(prefix: string, binary: number): void {
    this.#objects.writeLine(prefix, binary);
  }

  writeFile(prefix: string, file: number): void {
    this.#files.writeLine(prefix, file);
  }

  writeFunction(prefix: string, func: number, isRecursive: boolean): void {
    this.#functions.writeLine(prefix, isRecursive ? this.#profile.functions.length + func : func);
  }

  writeProcess(prefix: string, process: number): void {
    this.#functions.writeLine(prefix, 2 * this.#profile.functions.length + process);
  }

  /** callgrind_annotate ignores objects, and would add up the copies of a function in two binaries. */
  #getUniqueName(func: number): string {
    const { functions, binaries } = this.#profile;
    const binary = functions.binary[func]!;
    const name = functions.name[func]!;
    const owners = this.#owners.getOrInsertComputed(functions.file[func]!, () => new Map());
    const tryClaim = (candidate: string) => owners.getOrInsert(candidate, binary) === binary;
    if (tryClaim(name)) return name;
    const inBinary = `${name} [${binaryName(binaries[binary]!)}]`;
    return tryClaim(inBinary) ? inBinary : `${name} [${binaries[binary]!.path}]`;
  }
}

/** Names that match `[A-Za-z][A-Za-z0-9]*` and differ from each other: `cpu-clock:u` becomes `CpuClockU`. */
export function createShortEventNames(events: readonly ProfileEvent[]): string[] {
  const taken = new Set<string>();
  return events.map(({ name }) => {
    const words = (name.match(/[A-Za-z0-9]+/g) ?? []).map((word) => word[0]!.toUpperCase() + word.slice(1));
    const base = words.join("").replace(/^(?![A-Z])/, "Event");
    let short = base;
    for (let suffix = 2; taken.has(short); suffix++) short = `${base}${suffix}`;
    taken.add(short);
    return short;
  });
}
