import { createRequire } from "node:module";
import type * as Iced from "iced-x86";
import { type DecodedInstruction, formatAddress, type Syntax } from "./types.ts";

// It reads its WebAssembly from its own directory, so it must stay out of bundles.
const iced: typeof Iced = createRequire(import.meta.url)("iced-x86");

const FLOWS: Partial<Record<Iced.FlowControl, DecodedInstruction["flow"]>> = {
  [iced.FlowControl.UnconditionalBranch]: "jump",
  [iced.FlowControl.IndirectBranch]: "jump",
  [iced.FlowControl.ConditionalBranch]: "branch",
  [iced.FlowControl.Return]: "return",
  [iced.FlowControl.Call]: "call",
  [iced.FlowControl.IndirectCall]: "call",
};
const NEAR_BRANCHES = [iced.OpKind.NearBranch16, iced.OpKind.NearBranch32, iced.OpKind.NearBranch64];
const NO_WAIT_MNEMONIC = /^fn(?:clex|init|save|stcw|stenv|stsw)/;
const OPERAND_COLUMN = 7;

export function disassembleX86(code: Uint8Array, address: bigint, bitness: 32 | 64, syntax: Syntax) {
  const decoder = new iced.Decoder(bitness, code, iced.DecoderOptions.None);
  const formatter = createFormatter(syntax);
  const instruction = new iced.Instruction();
  const decoded: DecodedInstruction[] = [];
  decoder.ip = address;
  while (decoder.canDecode) {
    const offset = decoder.position;
    decoder.decodeOut(instruction);
    if (instruction.isInvalid) {
      decoded.push({ offset, size: 1, text: `.byte  0x${code[offset]!.toString(16)}` });
      decoder.position = offset + 1;
      decoder.ip = BigInt.asUintN(64, address + BigInt(offset + 1));
      continue;
    }
    // The manual and objdump count a wait and the x87 instruction after it as one.
    if (/^f?wait$/.test(decoded.at(-1)?.text ?? "") && NO_WAIT_MNEMONIC.test(formatter.format(instruction))) {
      const text = formatter.format(instruction).replace("fn", "f");
      decoded.splice(-1, 1, { offset: offset - 1, size: instruction.length + 1, text });
      continue;
    }
    const comment = instruction.isIpRelMemoryOperand ? `  # ${formatAddress(instruction.ipRelMemoryAddress)}` : "";
    decoded.push({
      offset,
      size: instruction.length,
      text: formatter.format(instruction) + comment,
      // iced counts `syscall` and `vmcall` as calls.
      flow:
        instruction.opCount === 0 && instruction.flowControl === iced.FlowControl.Call
          ? undefined
          : FLOWS[instruction.flowControl],
      target: NEAR_BRANCHES.includes(instruction.op0Kind) ? instruction.nearBranchTarget : undefined,
    });
  }
  for (const object of [decoder, formatter, instruction]) object.free();
  return decoded;
}

/** As close to objdump's style as the options go. */
function createFormatter(syntax: Syntax): Iced.Formatter {
  const formatter = new iced.Formatter(syntax === "intel" ? iced.FormatterSyntax.Intel : iced.FormatterSyntax.Gas);
  return Object.assign(formatter, {
    firstOperandCharIndex: OPERAND_COLUMN,
    hexPrefix: "0x",
    hexSuffix: "",
    uppercaseHex: false,
    addLeadingZeroToHexNumbers: false,
    smallHexNumbersInDecimal: false,
    branchLeadingZeros: false,
    showBranchSize: false,
    ripRelativeAddresses: true,
  } satisfies Partial<Iced.Formatter>);
}
