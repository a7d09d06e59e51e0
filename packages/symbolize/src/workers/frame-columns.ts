// The result of DWARF lookups, in a form that is cheap to send between threads.
import { NONE } from "@perfloom/records";
import type { DecodedFrame, DecodedFunction } from "../source-frames.ts";

export interface FrameColumns {
  /** For each address, the row of its innermost frame, or `NONE`. */
  readonly innermost: Int32Array;
  /** `FRAME_FIELD_COUNT` numbers for each frame, with a call before the frames that are inlined at it. */
  readonly frames: Float64Array;
  readonly functions: readonly FunctionRow[];
  readonly files: readonly string[];
}

type FunctionRow = readonly [
  id: number,
  declarationId: number,
  linkageName: string | undefined,
  name: string | undefined,
  qualifiedName: string | undefined,
  file: number,
  line: number,
  external: boolean,
  address: number | undefined,
];

const FRAME_FIELD_COUNT = 5;

/** `lookup` is called for one address after another, and all of its lazy properties are read at once. */
export function encodeFrames(
  addresses: Float64Array,
  lookup: (address: number) => DecodedFrame | undefined,
): FrameColumns {
  const frames: number[] = [];
  const functions: FunctionRow[] = [];
  const fileRows = new Map<string, number>();
  const functionRows = new Map<DecodedFunction, number>();
  const frameRows = new Map<DecodedFrame, number>();
  const addFile = (file: string | undefined) => (file === undefined ? NONE : fileRows.getOrInsert(file, fileRows.size));
  const addFunction = (func: DecodedFunction) => {
    const { id, declaration, linkageName, name, qualifiedName, file, line, external, address } = func;
    return (
      functions.push([id, declaration.id, linkageName, name, qualifiedName, addFile(file), line, external, address]) - 1
    );
  };
  // The recursion is bounded by the depth limit of inlined calls.
  const addFrame = ({ function: func, file, line, discriminator, inlinedAt }: DecodedFrame): number => {
    const call = inlinedAt ? frameRows.getOrInsertComputed(inlinedAt, addFrame) : NONE;
    const functionRow = func ? functionRows.getOrInsertComputed(func, addFunction) : NONE;
    return frames.push(functionRow, addFile(file), line, discriminator, call) / FRAME_FIELD_COUNT - 1;
  };
  const innermost = Int32Array.from(addresses, (address) => {
    const frame = lookup(address);
    return frame ? addFrame(frame) : NONE;
  });
  return { innermost, frames: new Float64Array(frames), functions, files: [...fileRows.keys()] };
}

/** The innermost frame at each address. */
export function decodeFrames({ innermost, frames, functions, files }: FrameColumns): (DecodedFrame | undefined)[] {
  const decodedFunctions = functions.map(
    (row): DecodedFunction => ({
      id: row[0],
      declaration: { id: row[1] },
      linkageName: row[2],
      name: row[3],
      qualifiedName: row[4],
      file: getRow(files, row[5]),
      line: row[6],
      external: row[7],
      address: row[8],
    }),
  );
  const decoded: DecodedFrame[] = [];
  for (let offset = 0; offset < frames.length; offset += FRAME_FIELD_COUNT) {
    decoded.push({
      function: getRow(decodedFunctions, frames[offset]!),
      file: getRow(files, frames[offset + 1]!),
      line: frames[offset + 2]!,
      discriminator: frames[offset + 3]!,
      inlinedAt: getRow(decoded, frames[offset + 4]!),
    });
  }
  return Array.from(innermost, (row) => getRow(decoded, row));
}

function getRow<Row>(rows: readonly Row[], index: number): Row | undefined {
  return index === NONE ? undefined : rows[index];
}
