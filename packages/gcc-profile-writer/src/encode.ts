// The format has no specification. Its reader is gcc/auto-profile.cc.
import { ByteWriter } from "@perfloom/bytes";
import { type FunctionSamples, type LineKey, splitLineKey } from "@perfloom/llvm-profile-writer";

const MAGIC = 0x6763_6461;
const Tag = {
  Summary: 0xa800_0000,
  Names: 0xaa00_0000,
  Functions: 0xac00_0000,
  Modules: 0xae00_0000,
  WorkingSet: 0xaf00_0000,
} as const;
const INDIRECT_CALL_HISTOGRAM = 7;
const UNKNOWN_FILE = 0xffff_ffff;
const WORKING_SET_WORD_COUNT = 128 * 3;
/** Parts per million of the total count. */
const CUTOFFS = [
  10_000, 100_000, 200_000, 300_000, 400_000, 500_000, 600_000, 700_000, 800_000, 900_000, 950_000, 990_000, 999_000,
  999_900, 999_990, 999_999,
];

type NamedSamples = readonly [name: string, samples: FunctionSamples];

export function encodeAutoFdo(functions: readonly NamedSamples[], version: 2 | 3): Uint8Array {
  // GCC takes index 0 for no name.
  const names = new Map([["", 0]]);
  const getNameIndex = (name: string) => names.getOrInsert(name, names.size);
  const functionTable = new ByteWriter().u32(functions.length);
  for (const entry of functions) {
    functionTable.u64(Math.round(entry[1].head));
    // The time of the first sample; 0 if unknown.
    if (version === 3) functionTable.u64(0);
    writeInstance(functionTable, entry, getNameIndex);
  }

  const nameTable = new ByteWriter();
  // An empty file table: names are matched in any source file.
  if (version === 3) nameTable.u32(0);
  nameTable.u32(names.size);
  for (const name of names.keys()) {
    const lengthOffset = nameTable.length;
    nameTable.u32(0).cString(name);
    nameTable.setU32(lengthOffset, nameTable.length - lengthOffset - 4);
    if (version === 3) nameTable.u32(UNKNOWN_FILE);
  }

  const output = new ByteWriter().u32(MAGIC).u32(version).u32(0);
  if (version === 3) writeSummary(output, functions);
  output.u32(Tag.Names).u32(nameTable.length).bytes(nameTable.written());
  output.u32(Tag.Functions).u32(functionTable.length).bytes(functionTable.written());
  output.u32(Tag.Modules).u32(0).u32(0);
  output.u32(Tag.WorkingSet).u32(WORKING_SET_WORD_COUNT);
  return output.zeros(WORKING_SET_WORD_COUNT * 4).written();
}

/** Its recursion depth is that of inlining, which `symbolize` bounds. */
function writeInstance(output: ByteWriter, [name, samples]: NamedSamples, getNameIndex: (name: string) => number) {
  const calls = [...samples.inlined].flatMap(([key, callees]) => [...callees].map((callee) => ({ key, callee })));
  output.u32(getNameIndex(name)).u32(samples.lines.size).u32(calls.length);
  for (const [key, { count, targets }] of samples.lines) {
    output.u32(encodePosition(key)).u32(targets.size).u64(Math.round(count));
    for (const [target, callCount] of targets) {
      output.u32(INDIRECT_CALL_HISTOGRAM).u64(getNameIndex(target)).u64(Math.round(callCount));
    }
  }
  for (const { key, callee } of calls) writeInstance(output.u32(encodePosition(key)), callee, getNameIndex);
}

function encodePosition(key: LineKey): number {
  const [lineOffset, discriminator] = splitLineKey(key);
  return lineOffset * 2 ** 16 + discriminator;
}

/** For each cutoff, the smallest of the largest counts that make up that fraction. GCC's hot threshold is one. */
function writeSummary(output: ByteWriter, functions: readonly NamedSamples[]): void {
  const counts = functions.flatMap(([, samples]) => listCounts(samples)).sort((a, b) => b - a);
  const total = counts.reduce((sum, count) => sum + count, 0);
  const maxHead = functions.reduce((max, [, { head }]) => Math.max(max, Math.round(head)), 0);
  output.u32(Tag.Summary);
  for (const value of [total, counts[0] ?? 0, maxHead, counts.length, functions.length, CUTOFFS.length]) {
    output.u64(value);
  }
  let [sum, index] = [0, 0];
  for (const cutoff of CUTOFFS) {
    while (index < counts.length && sum < (total * cutoff) / 1e6) sum += counts[index++]!;
    output.u32(cutoff);
    output.u64(counts[index - 1] ?? 0).u64(index);
  }
}

function listCounts({ lines, inlined }: FunctionSamples): number[] {
  const nested = [...inlined.values()].flatMap((callees) => [...callees.values()].flatMap(listCounts));
  return [...lines.values()].map(({ count }) => Math.round(count)).concat(nested);
}
