import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Every instruction that a program ran. Addresses are those of the file, as objdump shows them. */
export interface Trace {
  readonly path: string;
  readonly addresses: readonly number[];
  readonly instructions: ReadonlyMap<number, { readonly length: number; readonly mnemonic: string }>;
  /** Its executable mapping, and what to add to an address to get the one at run time. */
  readonly mapping: { readonly start: number; readonly end: number; readonly offset: number };
  readonly bias: number;
}

const STEP_SOURCE = fileURLToPath(new URL("../native/step.c", import.meta.url));
const output = (program: string, ...args: string[]) => execFileSync(program, args, { maxBuffer: 2 ** 28 }).toString();

/** Single-steps a static x86-64 program. It needs `cc` and `objdump`. */
export function trace(program: string): Trace {
  const path = realpathSync(program);
  const directory = mkdtempSync(join(tmpdir(), "perfloom-step-"));
  try {
    output("cc", "-O2", STEP_SOURCE, "-o", join(directory, "step"));
    const maps = output(join(directory, "step"), join(directory, "trace"), path);
    const [start, end, offset] = /^(\w+)-(\w+) r-xp (\w+) .* \//m.exec(maps)!.slice(1).map(fromHex) as [
      number,
      number,
      number,
    ];
    const steps = Array.from(
      new BigUint64Array(Uint8Array.from(readFileSync(join(directory, "trace"))).buffer),
      Number,
    );
    const bias = steps[0]! - fromHex(/start address 0x(\w+)/.exec(output("objdump", "-f", path))![1]!);
    const addresses = steps.map((address) => address - bias);
    return { path, addresses, instructions: disassemble(path), mapping: { start, end, offset }, bias };
  } finally {
    rmSync(directory, { recursive: true });
  }
}

function disassemble(path: string): Trace["instructions"] {
  const lines = output("objdump", "-d", "--insn-width=16", path).matchAll(/^ *(\w+):\t([\w ]+?) *\t(\w+)/gm);
  return new Map(
    Array.from(lines, ([, address, bytes, mnemonic]) => [
      fromHex(address!),
      { length: bytes!.split(" ").length, mnemonic: mnemonic! },
    ]),
  );
}

function fromHex(digits: string): number {
  return Number.parseInt(digits, 16);
}

export interface TakenBranch {
  readonly from: number;
  readonly to: number;
  /** By a predictor that expects each instruction to do what it did last. */
  readonly mispredicted: boolean;
  /** The instructions since the branch before, which stand in for cycles. */
  readonly steps: number;
}

export function takenBranches({ addresses, instructions, path }: Trace): TakenBranch[] {
  const taken: TakenBranch[] = [];
  const lastSuccessor = new Map<number, number>();
  let steps = 0;
  for (let index = 0; index + 1 < addresses.length; index++) {
    const [from, to] = [addresses[index]!, addresses[index + 1]!];
    const instruction = instructions.get(from);
    if (!instruction) throw new Error(`${path} ran code that is not its own; link it statically`);
    steps++;
    // A repeated string instruction is stepped once for each round.
    if (to !== from + instruction.length && to !== from) {
      taken.push({ from, to, mispredicted: lastSuccessor.get(from) !== to, steps });
      steps = 0;
    }
    lastSuccessor.set(from, to);
  }
  return taken;
}
