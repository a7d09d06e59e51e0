// Decodes the length and operands of 64-bit x86 instructions, by the opcode maps in Intel's manual, volume 2, appendix A.
import { ByteReader, orError, PerfloomError } from "@perfloom/bytes";

export const MAX_INSTRUCTION_SIZE = 15;

export interface Instruction {
  readonly size: number;
  /** 0 for one-byte opcodes, 1 after `0f`, 2 after `0f 38`, 3 after `0f 3a`. */
  readonly map: number;
  readonly opcode: number;
  /** The REX prefix, or 0. */
  readonly rex: number;
  readonly hasOperandSizePrefix: boolean;
  /** -1 if it has none. */
  readonly modRm: number;
  /** Signed; 0 if it has none, or one of another size than 1 or 4 bytes. */
  readonly immediate: number;
}

// One character for each opcode. `.`: no operand bytes, `m`: ModRM, `b` `w` `z`: an immediate of 1, 2, or 2 or 4 bytes,
// `B` `Z`: ModRM and an immediate, `q`: an address, `p`: a legacy prefix, `x`: not decoded.
const ONE_BYTE_FORMS = [
  "mmmmbzxxmmmmbzxx mmmmbzxxmmmmbzxx mmmmbzpxmmmmbzpx mmmmbzpxmmmmbzpx",
  "xxxxxxxxxxxxxxxx ................ xxxmppppzZbB.... bbbbbbbbbbbbbbbb",
  "BZxBmmmmmmmmmmmx ..........x..... qqqq....bz...... bbbbbbbbzzzzzzzz",
  "BBw.xxBZx.xxxxxx mmmmxxx.mmmmmmmm bbbbxxxxzzxbxxxx pxppx.mm......mm",
]
  .join("")
  .replaceAll(" ", "");
const TWO_BYTE_FORMS = [
  "mmmmx.xxxxxxxmxx mmmmmmmmmmmmmmmm xxxxxxxxmmmmmmmm x.xxxxxxxxxxxxxx",
  "mmmmmmmmmmmmmmmm mmmmmmmmmmmmmmmm mmmmmmmmmmmmmmmm BBBBmmm.xxmmmmmm",
  "zzzzzzzzzzzzzzzz mmmmmmmmmmmmmmmm xx.mBmxxxxxmBmmm mmmmmmmmmxBmmmmm",
  "mmBmBBBm........ mmmmmmmmmmmmmmmm mmmmmmmmmmmmmmmm mmmmmmmmmmmmmmmx",
]
  .join("")
  .replaceAll(" ", "");

/** Undefined if it is truncated or invalid, or if execution does not continue after it, as with `hlt` and `ud2`. */
export function decodeInstruction(bytes: Uint8Array): Instruction | undefined {
  const instruction = orError(() => readInstruction(new ByteReader(bytes)));
  return instruction instanceof PerfloomError ? undefined : instruction;
}

function readInstruction(reader: ByteReader): Instruction | undefined {
  let hasOperandSizePrefix = false;
  let first = reader.u8();
  for (; ONE_BYTE_FORMS[first] === "p"; first = reader.u8()) hasOperandSizePrefix ||= first === 0x66;
  const rex = (first & 0xf0) === 0x40 ? first : 0;
  const [map, opcode] = readOpcode(reader, rex ? reader.u8() : first);
  let form = [ONE_BYTE_FORMS[opcode], TWO_BYTE_FORMS[opcode], "m", "B"][map] ?? "x";
  if (form === "x" || form === "p") return undefined;

  const modRm = "mBZ".includes(form) ? readModRm(reader) : -1;
  // In these two groups, only `test` has an immediate.
  if (map === 0 && (opcode & 0xfe) === 0xf6 && (modRm & 0x30) === 0) form = opcode === 0xf6 ? "B" : "Z";
  const isWide = (rex & 8) !== 0;
  let immediate = 0;
  if (form === "q" || (map === 0 && (opcode & 0xf8) === 0xb8 && isWide)) reader.skip(8);
  else if ("bB".includes(form)) immediate = reader.i8();
  else if (form === "w" || ("zZ".includes(form) && hasOperandSizePrefix && !isWide)) reader.skip(2);
  else if ("zZ".includes(form)) immediate = reader.i32();
  return { size: reader.position, map, opcode, rex, hasOperandSizePrefix, modRm, immediate };
}

function readOpcode(reader: ByteReader, first: number): [map: number, opcode: number] {
  if (first === 0x0f) {
    const second = reader.u8();
    return second === 0x38 ? [2, reader.u8()] : second === 0x3a ? [3, reader.u8()] : [1, second];
  }
  // Two-byte VEX, three-byte VEX, and EVEX.
  const payloadSize = [0xc5, 0xc4, 0x62].indexOf(first) + 1;
  if (payloadSize === 0) return [0, first];
  const payload = reader.subarray(payloadSize)[0]!;
  const map = payloadSize === 1 ? 1 : payload & (payloadSize === 2 ? 0x1f : 7);
  return [map || -1, reader.u8()];
}

/** Also moves past the SIB byte and the displacement. */
function readModRm(reader: ByteReader): number {
  const modRm = reader.u8();
  const mode = modRm >> 6;
  if (mode === 3) return modRm;
  const base = ((modRm & 7) === 4 ? reader.u8() : modRm) & 7;
  reader.skip(mode === 2 || (mode === 0 && base === 5) ? 4 : mode);
  return modRm;
}
