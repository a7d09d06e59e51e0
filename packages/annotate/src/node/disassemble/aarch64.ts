import { createRequire } from "node:module";
import { ByteReader } from "@perfloom/bytes";
import type { DecodedInstruction } from "./types.ts";

/** The part of capstone-js in use. It ships no types. */
interface CapstoneModule {
  readonly ARCH_ARM64: number;
  readonly MODE_LITTLE_ENDIAN: number;
  readonly Capstone: new (architecture: number, mode: number) => Capstone;
}

interface Capstone {
  /** Stops before the first word that it cannot decode. */
  disasm_iter(
    code: Uint8Array,
    address: bigint,
    visit: (instruction: { mnemonic: string; op_str: string }) => void,
  ): number;
}

const INSTRUCTION_SIZE = 4;
/** Each call copies its input, and data among the code needs a call per word. */
const MAX_BATCH_SIZE = 1024;
const OPERAND_COLUMN = 7;
const FLOWS: [RegExp, DecodedInstruction["flow"]][] = [
  [/^(?:bl|blr|blra[ab]z?)$/, "call"],
  [/^(?:b|br|bra[ab]z?)$/, "jump"],
  [/^(?:bc?\.\w+|[ct]bn?z)$/, "branch"],
  [/^ret(?:a[ab])?$/, "return"],
];
const TARGET_OPERAND = /#(0x[\da-f]+|\d+)$/;

let capstone: Promise<Capstone> | undefined;

async function loadCapstone(): Promise<Capstone> {
  // It reads its WebAssembly from its own directory, so it must stay out of bundles.
  const require = createRequire(import.meta.url);
  const module: CapstoneModule = await require(require.resolve("@alexaltea/capstone-js"))();
  return new module.Capstone(module.ARCH_ARM64, module.MODE_LITTLE_ENDIAN);
}

export async function disassembleAArch64(code: Uint8Array, address: bigint): Promise<DecodedInstruction[]> {
  capstone ??= loadCapstone();
  const decoder = await capstone;
  const decoded: DecodedInstruction[] = [];
  let offset = 0;
  while (offset + INSTRUCTION_SIZE <= code.length) {
    const batch = code.subarray(offset, offset + MAX_BATCH_SIZE);
    const count = decoder.disasm_iter(batch, BigInt.asIntN(64, address + BigInt(offset)), ({ mnemonic, op_str }) => {
      decoded.push(createInstruction(offset, mnemonic, op_str));
      offset += INSTRUCTION_SIZE;
    });
    if (count > 0) continue;
    decoded.push(createInstruction(offset, ".inst", `0x${new ByteReader(batch).u32().toString(16).padStart(8, "0")}`));
    offset += INSTRUCTION_SIZE;
  }
  for (; offset < code.length; offset++)
    decoded.push({ offset, size: 1, text: `.byte  0x${code[offset]!.toString(16)}` });
  return decoded;
}

function createInstruction(offset: number, mnemonic: string, operands: string): DecodedInstruction {
  const flow = FLOWS.find(([pattern]) => pattern.test(mnemonic))?.[1];
  const target = flow && TARGET_OPERAND.exec(operands)?.[1];
  const shownOperands = target ? operands.replace(TARGET_OPERAND, "$1") : operands;
  const text = `${mnemonic.padEnd(OPERAND_COLUMN - 1)} ${shownOperands}`.trimEnd();
  return { offset, size: INSTRUCTION_SIZE, text, flow, target: target ? BigInt(target) : undefined };
}
