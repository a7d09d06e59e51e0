import { shortName } from "@perfloom/profile";
import type { BinaryKind, Profile } from "@perfloom/records";

export type CodeKind = "native" | "jit" | "kernel" | "unknown";

/** A function's name in parts, so that a narrow column can drop the scope first. No two functions have the same `text`. */
export interface Label {
  readonly text: string;
  /** Each with its separator, outermost first. */
  readonly scopes: readonly string[];
  readonly name: string;
  /** What tells it from other functions with the same short name, or empty. */
  readonly qualifier: string;
}

const CODE_KINDS: Record<BinaryKind, CodeKind> = {
  elf: "native",
  vdso: "native",
  kernel: "kernel",
  module: "kernel",
  ksymbol: "kernel",
  jitdump: "jit",
  anonymous: "jit",
  unknown: "unknown",
  marker: "unknown",
};
const MAX_QUALIFIER_LENGTH = 28;
const LIBRARY_SCOPE = /\b(?:std|__gnu_cxx|__cxx11|__detail|__ops|__1)::/g;

/** The names of a profile's functions. */
export class Labels {
  readonly #profile: Profile;
  readonly #shortNames: string[];
  readonly #namesakes: Map<string, number[]>;
  readonly #qualifiers = new Map<number, string>();
  readonly #labels = new Map<number, Label>();

  constructor(profile: Profile) {
    this.#profile = profile;
    // A runtime's names only look like C++, and stay whole.
    this.#shortNames = profile.functions.name.map((name, func) =>
      this.getKind(func) === "jit" ? name : shortName(name),
    );
    this.#namesakes = Map.groupBy(this.#shortNames.keys(), (func) => this.#shortNames[func]!);
  }

  /** What a search looks in, for each function: its full name and its short name. */
  get searchTexts(): readonly (readonly string[])[] {
    return [this.#profile.functions.name, this.#shortNames];
  }

  get(func: number): Label {
    return this.#labels.getOrInsertComputed(func, () => {
      const short = this.#shortNames[func]!;
      if (!this.#qualifiers.has(func)) this.#qualify(this.#namesakes.get(short)!);
      const qualifier = this.#qualifiers.get(func)!;
      const scopes = splitScopes(short);
      const name = scopes.pop()!;
      return { text: short + qualifier, scopes, name, qualifier };
    });
  }

  getKind(func: number): CodeKind {
    const { functions, binaries } = this.#profile;
    const { kind } = binaries[functions.binary[func]!]!;
    if (kind === "unknown" && functions.linkageName[func]) return "native";
    return CODE_KINDS[kind] === "native" && !functions.linkageName[func] ? "unknown" : CODE_KINDS[kind];
  }

  getBinary(func: number): string {
    return this.#profile.binaries[this.#profile.functions.binary[func]!]!.path;
  }

  /** `file:line`, as far as it is known. */
  getDeclaration(func: number): string {
    const { functions, files } = this.#profile;
    const [path = "", line] = [files[functions.file[func]!], functions.line[func]!];
    return path && line > 0 ? `${path}:${line}` : path;
  }

  /** Qualifies each by where its name first differs from the nearest other's, or else its binary or its file does. */
  #qualify(namesakes: readonly number[]): void {
    const entries = namesakes
      .map((func) => {
        const name = this.#profile.functions.name[func]!.replace(LIBRARY_SCOPE, "");
        const text = `${name}\0${this.getBinary(func)}\0${this.getDeclaration(func)}`;
        return { func, text };
      })
      .sort((a, b) => (a.text < b.text ? -1 : Number(a.text > b.text)));
    const occurrences = new Map<string, number>();
    for (const [index, { func, text }] of entries.entries()) {
      const neighbours = [entries[index - 1], entries[index + 1]].filter((entry) => entry !== undefined);
      const offset = Math.max(...neighbours.map((other) => countCommonPrefix(text, other.text)));
      const excerpt = neighbours.length > 0 ? getExcerpt(text, offset) : "";
      const ordinal = (occurrences.get(excerpt) ?? 0) + 1;
      occurrences.set(excerpt, ordinal);
      this.#qualifiers.set(func, `${ordinal > 1 ? ` #${ordinal}` : ""}${excerpt && ` ‹${excerpt}›`}`);
    }
  }
}

function countCommonPrefix(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** The text from the start of the word at `offset` to the end of its field, without unmatched closing brackets. */
function getExcerpt(text: string, offset: number): string {
  let start = offset;
  while (start > 0 && /[\w.+-]/.test(text[start - 1]!) && offset - start < MAX_QUALIFIER_LENGTH / 2) start--;
  const field = text
    .slice(start, start + MAX_QUALIFIER_LENGTH + 1)
    .split("\0")[0]!
    .replace(/^, /, "");
  let depth = 0;
  for (const { 0: bracket, index } of field.matchAll(/[<>()]/g)) {
    depth += "<(".includes(bracket) ? 1 : -1;
    if (depth < 0) return field.slice(0, index).trim() || (bracket === ")" ? "()" : "<>");
  }
  return field.length > MAX_QUALIFIER_LENGTH ? `${field.slice(0, MAX_QUALIFIER_LENGTH)}…` : field.trim();
}

/** `a::b::c` as `a::`, `b::` and `c`, and likewise Java's and Go's dotted names. What is in brackets stays together. */
function splitScopes(label: string): string[] {
  const parts = [];
  let [start, depth] = [0, 0];
  const isAddress = /\+0x[0-9a-f]+$/.test(label);
  for (const { 0: mark, index } of isAddress ? [] : label.matchAll(/::|(?<=[\w)])[./](?=[A-Za-z_(<$])|[<([{>)\]}]/g)) {
    if ("<([{".includes(mark)) depth++;
    else if (">)]}".includes(mark)) depth--;
    else if (depth <= 0) {
      parts.push(label.slice(start, index + mark.length));
      start = index + mark.length;
    }
  }
  return [...parts, label.slice(start)];
}
