import type { Binaries, Problem } from "@perfloom/binaries";
import { type CodeLines, type CodeList, parseCodeName, type SampledCode } from "@perfloom/runtimes";

type JitDump = Exclude<Awaited<ReturnType<Binaries["jitDump"]>>, Problem>;
type InterpretedMethod = JitDump["methodTable"]["methods"][number];

/** The dump's loads followed by its interpreted methods, so that a method is one function in both forms. */
export function listAllCode({ code, methodTable: { methods } }: JitDump): CodeList {
  if (methods.length === 0) return code;
  const getMethod = (index: number) => (index < code.length ? undefined : methods[index - code.length]);
  return {
    length: code.length + methods.length,
    header: code.header,
    getName: (index) => getMethod(index)?.name ?? code.getName(index),
    getCode: (index) => getMethod(index) ?? code.getCode(index),
    getLines(index) {
      const method = getMethod(index);
      return method ? createLines(method) : code.getLines?.(index);
    },
  };
}

/** The interpreted methods at the ascending file `offsets`, each with the index of its first offset. */
export function* findSampledMethods(
  dump: JitDump,
  offsets: ArrayLike<number>,
): Generator<[start: number, code: SampledCode]> {
  let index = 0;
  for (const [methodIndex, { name, fileOffset, size }] of dump.methodTable.methods.entries()) {
    while (index < offsets.length && offsets[index]! < fileOffset) index++;
    const start = index;
    const entryOffsets = [];
    while (index < offsets.length && offsets[index]! < fileOffset + size)
      entryOffsets.push(offsets[index++]! - fileOffset);
    if (index === start) continue;
    yield [start, { func: parseCodeName(name), load: dump.loadCount + methodIndex, offsets: entryOffsets }];
  }
}

/** A table whose offsets are those in the method's entry. It has inlining ranges instead of rows. */
function createLines(method: InterpretedMethod): CodeLines {
  const { name, file, firstLine } = method;
  return {
    length: 0,
    rowAt: () => -1,
    offset: () => 0,
    line: () => 0,
    discriminator: () => 0,
    file: () => file,
    inlining: () => ({
      methods: [{ name, file, line: firstLine }],
      ranges: method.listRanges().map(({ start, end, line }) => ({ start, end, frames: [{ method: 0, line }] })),
    }),
  };
}
