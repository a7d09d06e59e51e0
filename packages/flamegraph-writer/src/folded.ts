import { decodeText, encodeText, printable, withRoom } from "@perfloom/bytes";
import { inlineChains, SumTable } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";
import { buildCallTree, type CallTree } from "./call-tree.ts";
import { checkEvent } from "./events.ts";

export interface FoldedOptions {
  /** A row of `profile.events`. The default is the first. */
  readonly event?: number;
}

const CHUNK_SIZE = 1 << 20;

/**
 * Folded stacks in UTF-8: a line `comm;outermost;…;innermost WEIGHT` for each distinct stack,
 * ordered by their names. The text can be far larger than the profile, so it comes in chunks.
 * Each chunk ends with a line, and is the caller's to keep.
 */
export function toFolded(profile: Profile, { event = 0 }: FoldedOptions = {}): Iterable<Uint8Array> {
  checkEvent(profile, event);
  const names = rankStrings(profile.functions.name.map(escapeFoldedName));
  const comms = rankStrings(profile.threads.map(({ name }) => name && escapeFoldedName(name)));
  const chains = inlineChains(profile);
  const label = chains.function.map((func) => names.rank[func]!);
  const tree = buildCallTree(profile.stacks, { first: chains.first, label, count: names.sorted.length });
  const lines = sumLines(profile, event, tree, comms.rank);
  return { [Symbol.iterator]: () => writeLines(lines, tree, comms.sorted, names.sorted) };
}

/** `toFolded` as one string, for profiles of modest size. */
export function toFoldedText(profile: Profile, options?: FoldedOptions): string {
  return Array.from(toFolded(profile, options), decodeText).join("");
}

/** Imported weights may be fractional. flamegraph.pl reads decimals, but no exponent. */
function formatWeight(weight: number): string {
  if (Number.isSafeInteger(weight)) return String(weight);
  return weight.toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 15 });
}

function escapeFoldedName(name: string): string {
  return printable(name).replaceAll(";", ":") || "[unnamed]";
}

/** Numbers texts in sorted order: `sorted[rank[i]]` is `texts[i]`. */
function rankStrings(texts: readonly string[]): { sorted: string[]; rank: Int32Array } {
  const sorted = [...new Set(texts)].sort();
  const ranks = new Map(sorted.map((text, rank) => [text, rank]));
  return { sorted, rank: new Int32Array(texts.map((text) => ranks.get(text)!)) };
}

/** The weight of each comm and node. */
function sumLines({ samples }: Profile, event: number, tree: CallTree, commByThread: Int32Array): SumTable {
  const lines = new SumTable(1);
  for (let row = 0; row < samples.length; row++) {
    if (samples.event[row] !== event || samples.period[row] === 0) continue;
    const line = lines.row(commByThread[samples.thread[row]!]!, tree.nodeOfStack[samples.stack[row]!]!, 0);
    lines.add(line, 0, samples.period[row]!);
  }
  return lines;
}

function* writeLines(lines: SumTable, tree: CallTree, comms: string[], names: string[]): Generator<Uint8Array> {
  const commBytes = comms.map(encodeText);
  const path = new PathText(tree, names);
  // One number for comm and node lets the engine sort with no callback.
  const keys = new Float64Array(lines.length);
  for (let line = 0; line < keys.length; line++) {
    keys[line] = lines.keys.key(line, 0) * tree.length + lines.keys.key(line, 1);
  }

  let chunk = new Uint8Array(0);
  let length = 0;
  for (const key of keys.sort()) {
    const comm = Math.floor(key / tree.length);
    const node = key - comm * tree.length;
    const head = commBytes[comm]!;
    // A thread with no name, as in an imported profile, has no frame of its own.
    const frames = path.encode(node).subarray(head.length > 0 ? 0 : 1);
    const tail = ` ${formatWeight(lines.sum(lines.row(comm, node, 0), 0))}\n`;
    const size = head.length + frames.length + tail.length;
    if (length + size > chunk.length) {
      if (length > 0) yield chunk.subarray(0, length);
      chunk = new Uint8Array(Math.max(CHUNK_SIZE, size));
      length = 0;
    }
    chunk.set(head, length);
    chunk.set(frames, length + head.length);
    length += head.length + frames.length;
    for (let at = 0; at < tail.length; at++) chunk[length++] = tail.charCodeAt(at);
  }
  if (length > 0) yield chunk.subarray(0, length);
}

/** The text `;outermost;…;innermost` of one node after another. Only the frames that differ are rewritten. */
class PathText {
  readonly #tree: CallTree;
  readonly #frames: Uint8Array[];
  /** For each node, where its frame ends in the text. */
  readonly #ends: Int32Array;
  #text = new Uint8Array(1024);
  #node = NONE;

  constructor(tree: CallTree, names: string[]) {
    this.#tree = tree;
    this.#frames = names.map((name) => encodeText(`;${name}`));
    this.#ends = new Int32Array(tree.length);
    for (let node = 0; node < tree.length; node++) {
      const parent = tree.parent[node]!;
      this.#ends[node] = (parent === NONE ? 0 : this.#ends[parent]!) + this.#frames[tree.label[node]!]!.length;
    }
  }

  /** A view that the next call changes. */
  encode(target: number): Uint8Array {
    const { parent, label } = this.#tree;
    this.#text = withRoom(this.#text, this.#ends[target]!);
    // In depth-first order, an ancestor that is no later than the previous target was on its path too.
    const shared = target > this.#node ? this.#node : NONE;
    for (let node = target; node > shared; node = parent[node]!) {
      const frame = this.#frames[label[node]!]!;
      this.#text.set(frame, this.#ends[node]! - frame.length);
    }
    this.#node = target;
    return this.#text.subarray(0, this.#ends[target]);
  }
}
