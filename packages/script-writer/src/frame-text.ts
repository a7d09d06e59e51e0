import { addressToBigInt, encodeText, printable } from "@perfloom/bytes";
import { binaryName } from "@perfloom/profile";
import { type Binary, NONE, type Profile } from "@perfloom/records";
import { ADDRESS_WIDTH, setAddress } from "./address-text.ts";
import type { ScriptField } from "./fields.ts";

const UNKNOWN = "[unknown]";

/** The encoded lines of one location. Only the address varies between samples, and it is patched in place. */
export class FrameText {
  readonly #bytes: Uint8Array;
  readonly #addressOffsets: number[] = [];
  #high = 0;
  #low = 0;

  /** Each line is the text before its address, and the text after. */
  constructor(lines: readonly (readonly [string, string])[], address: bigint) {
    const encoded = lines.map(([prefix, suffix]) => encodeText(prefix + " ".repeat(ADDRESS_WIDTH) + suffix));
    this.#bytes = new Uint8Array(encoded.reduce((length, line) => length + line.length, 0));
    let offset = 0;
    for (const [index, line] of encoded.entries()) {
      this.#bytes.set(line, offset);
      this.#addressOffsets.push(offset + lines[index]![0].length);
      offset += line.length;
    }
    this.#setAddresses(Number(address >> 32n) | 0, Number(address & 0xffffffffn) | 0);
  }

  /** With the address that it was last given. */
  get bytes(): Uint8Array {
    return this.#bytes;
  }

  updateAddress(high: number, low: number): void {
    if (high !== this.#high || low !== this.#low) this.#setAddresses(high, low);
  }

  #setAddresses(high: number, low: number): void {
    for (const offset of this.#addressOffsets) setAddress(this.#bytes, offset, high, low);
    this.#high = high;
    this.#low = low;
  }
}

export interface FrameStyle {
  readonly fields: ReadonlySet<ScriptField>;
  /** Whether frames get lines of their own, rather than ending the sample's. */
  readonly hasCallGraph: boolean;
  readonly hasInlineFrames: boolean;
  /** By row of `nativeSymbols`: the names to print in place of the outermost function's. */
  readonly symbolNames: readonly (string | undefined)[];
}

/** `returnOffset` is 1 to show a caller at its return address, which follows its location, and otherwise 0. */
export function createFrameText(
  profile: Profile,
  style: FrameStyle,
  location: number,
  returnOffset: number,
): FrameText {
  const { locations, frames, functions, nativeSymbols } = profile;
  const { fields, hasCallGraph } = style;
  const binary = profile.binaries[locations.binary[location]!]!;
  const isCode = binary.kind !== "marker" && binary.kind !== "unknown";
  const offset = locations.offset[location]! + (isCode ? returnOffset : 0);
  const symbol = locations.nativeSymbol[location]!;
  const symbolOffset = locations.address[location]! + returnOffset - nativeSymbols.start[symbol]!;
  const symbolSuffix = fields.has("symoff") && symbolOffset >= 0 ? `+0x${symbolOffset.toString(16)}` : "";
  const binarySuffix = fields.has("dsoff") && isCode && binary.kind !== "kernel" ? `+0x${offset.toString(16)}` : "";

  const formatLine = (frame: number, lineFrame: number): [string, string] => {
    const func = frames.function[frame]!;
    const isInlined = frames.inlinedAt[frame] !== NONE;
    const name = (!isInlined && style.symbolNames[symbol]) || functions.name[func]!;
    let text = "";
    if (fields.has("sym")) text += ` ${functions.linkageName[func] ? printable(name) + symbolSuffix : UNKNOWN}`;
    if (!isInlined && (fields.has("dso") || fields.has("dsoff"))) text += ` (${formatPath(binary)}${binarySuffix})`;
    if (fields.has("srcline") && isCode) text += `\n  ${formatSourceLine(profile, lineFrame, location)}`;
    if (isInlined) text += " (inlined)";
    return hasCallGraph ? ["\t", `${text}\n`] : [" ", text];
  };

  const chain: number[] = [];
  for (let frame = locations.frame[location]!; frame !== NONE; frame = frames.inlinedAt[frame]!) chain.push(frame);
  const lines =
    style.hasInlineFrames && hasCallGraph
      ? chain.map((frame) => formatLine(frame, frame))
      : [formatLine(chain.at(-1)!, chain[0]!)];
  return new FrameText(lines, addressToBigInt(Math.trunc((binary.anchor?.address ?? 0) + offset)));
}

function formatPath(binary: Binary): string {
  if (binary.kind === "marker" || binary.kind === "unknown") return UNKNOWN;
  if (binary.kind === "anonymous" && binary.pid !== undefined) return `/tmp/perf-${binary.pid}.map`;
  return binary.kind === "kernel" ? binaryName(binary) : printable(binary.path);
}

function formatSourceLine({ frames, files, locations, binaries }: Profile, frame: number, location: number): string {
  const path = files[frames.file[frame]!];
  if (path !== undefined) return `${printable(path.slice(path.lastIndexOf("/") + 1))}:${frames.line[frame]}`;
  const name = printable(binaryName(binaries[locations.binary[location]!]!));
  return `${name}[${addressToBigInt(locations.address[location]!).toString(16)}]`;
}
