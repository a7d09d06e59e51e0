import { FAR, type Frames } from "./frames.ts";

/** The kernel allows one argument 32 pages, so neighbouring strings begin no further apart. */
const MAX_ARGUMENT_SIZE = 32 * 65536;
/** Enough of the environment to be sure, if the stack dump ends within it. */
const MIN_VARIABLE_COUNT = 4;
const LAST_AUXILIARY_KEY = 64;

/**
 * Whether the stack at `offset` is what the kernel lays out for a new program, which proves that nothing
 * called this frame. The dynamic loader's entry point has no CFI to say so. It may have aligned the stack.
 */
export function isInitialStack(frames: Frames, offset: number): boolean {
  return holdsArguments(frames, offset) || holdsArguments(frames, offset + frames.wordSize);
}

/** A count, that many arguments and the environment, each ended by a null pointer, then the auxiliary vector. */
function holdsArguments(frames: Frames, offset: number): boolean {
  const count = frames.readWord(offset);
  if (!(count >= 1 && count < FAR / frames.wordSize)) return false;
  const argumentsEnd = offset + frames.wordSize * (count + 1);
  if (frames.readWord(argumentsEnd) !== 0) return false;

  // The strings follow one another further up the stack.
  let previous = argumentsEnd;
  for (let at = offset + frames.wordSize; ; at += frames.wordSize) {
    if (at === argumentsEnd) continue;
    const pointer = frames.readWord(at);
    if (Number.isNaN(pointer)) return at - argumentsEnd > MIN_VARIABLE_COUNT * frames.wordSize;
    if (pointer === 0) return at > argumentsEnd && isAuxiliaryKey(frames.readWord(at + frames.wordSize));
    const string = frames.getStackOffset(pointer);
    if (string <= previous || string - previous > MAX_ARGUMENT_SIZE) return false;
    previous = string;
  }
}

function isAuxiliaryKey(word: number): boolean {
  return word >= 1 && word <= LAST_AUXILIARY_KEY;
}
