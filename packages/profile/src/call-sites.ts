import { NONE, type Profile } from "@perfloom/records";
import { binaryName, isGenerated } from "./binary-name.ts";
import { isKernel } from "./kernel-code.ts";

const SYSTEM_LIBRARY = /^(lib(c|m|dl|rt|pthread|stdc\+\+|c\+\+|gcc_s|uv|jvm|java|nio|net)[.-]|ld[.-]|\[vdso\])/;
/** The standard libraries that are compiled into a program, or generated with its code. */
const LIBRARY_FUNCTION = new RegExp(
  [
    "^(\\w+ )?<?(std|core|alloc)::|^__",
    "^(runtime|syscall|sync|time|os|net|bufio)\\.|^internal/",
    "^(\\S+ )?(java|jdk|sun)[./]",
  ].join("|"),
);
const LIBRARY_FILE = /^node:|^<frozen |\/lib\/python3\.\d+\/(?!site-packages)/;
/** The recorder wraps Node's functions that start processes. */
const PRELOAD_FILE = /recorder-node-preload[^/]*$/;
const STUB_FUNCTION = /^(Builtins?[_:]|Interpreter$|call_stub$)/;

/** From the least telling to the most. */
enum Rank {
  NotCode,
  Library,
  Native,
  /** Under generated code, native code is the runtime's. */
  Generated,
}

/** Where a program called out: its innermost frame of its own, or else in a library. Empty if the stack is unknown. */
export interface CallSite {
  readonly function?: string;
  readonly binary?: string;
  readonly file?: string;
  readonly line?: number;
  /** The function that it calls there. */
  readonly call?: string;
}

/** Returns a function that finds the call site in the stack `leaf`, below its ancestor `end` if that is given. */
export function createCallSiteFinder(profile: Profile): (leaf: number, end?: number) => CallSite {
  const { functions, frames, binaries, files } = profile;
  const ranks = rankFunctions(profile);
  const getRank = (frame: number) => ranks[frames.function[frame]!]!;
  const getName = (frame: number) => functions.name[frames.function[frame]!]!;
  return (leaf, end) => {
    const stackFrames = listFrames(profile, leaf, end);
    const rank = stackFrames.reduce((max, frame) => Math.max(max, getRank(frame)), Rank.NotCode);
    if (rank === Rank.NotCode) return {};
    const index = stackFrames.findIndex((frame) => getRank(frame) === rank);
    const frame = stackFrames[index]!;
    const callee = stackFrames
      .slice(0, index)
      .findLast((inner) => getRank(inner) !== Rank.NotCode && !STUB_FUNCTION.test(getName(inner)));
    return {
      function: getName(frame),
      binary: binaryName(binaries[functions.binary[frames.function[frame]!]!]!),
      file: files[frames.file[frame]!],
      line: frames.line[frame] || undefined,
      call: callee === undefined ? undefined : getName(callee),
    };
  };
}

/** For each stack, the ancestor whose location holds its call site, or `NONE`. */
export function findCallSiteStacks(profile: Profile): Int32Array {
  const { stacks, locations, frames } = profile;
  const functionRanks = rankFunctions(profile);
  const frameRanks = new Uint8Array(frames.length);
  for (let frame = 0; frame < frames.length; frame++) {
    frameRanks[frame] = Math.max(functionRanks[frames.function[frame]!]!, frameRanks[frames.inlinedAt[frame]!] ?? 0);
  }
  const getRank = (stack: number) => frameRanks[locations.frame[stacks.location[stack]!]!] ?? Rank.NotCode;
  const sites = new Int32Array(stacks.length);
  for (let stack = 0; stack < stacks.length; stack++) {
    const inherited = sites[stacks.parent[stack]!] ?? NONE;
    sites[stack] = getRank(stack) >= Math.max(getRank(inherited), Rank.Library) ? stack : inherited;
  }
  return sites;
}

function rankFunctions({ functions, binaries, files }: Profile): Rank[] {
  return functions.name.map((name, row) => {
    const binary = binaries[functions.binary[row]!]!;
    const isUnknown = binary.kind === "unknown" && functions.linkageName[row] === "";
    if (binary.kind === "marker" || isUnknown || isKernel(binary)) return Rank.NotCode;
    const file = files[functions.file[row]!];
    if (PRELOAD_FILE.test(file ?? "")) return Rank.NotCode;
    if (SYSTEM_LIBRARY.test(binaryName(binary)) || LIBRARY_FUNCTION.test(name) || LIBRARY_FILE.test(file ?? "")) {
      return Rank.Library;
    }
    // Generated code without a source file is a stub or a trampoline.
    return isGenerated(binary) ? (file ? Rank.Generated : Rank.Library) : Rank.Native;
  });
}

/** The frames from the stack `leaf` up to, but without, its ancestor `end`; innermost first. */
function listFrames({ stacks, locations, frames }: Profile, leaf: number, end = NONE): number[] {
  const list: number[] = [];
  for (let stack = leaf; stack !== end; stack = stacks.parent[stack]!) {
    for (let frame = locations.frame[stacks.location[stack]!]!; frame !== NONE; frame = frames.inlinedAt[frame]!) {
      list.push(frame);
    }
  }
  return list;
}
