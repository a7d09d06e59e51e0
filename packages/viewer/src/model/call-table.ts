import { type Keys, RecursionTracker } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";

/** The call that all stacks start from. It has no function. */
export const ROOT_CALL = 0;

/**
 * The stacks with a row for each function on them, inlined ones too. The rows are in preorder:
 * the calls that `call` leads to are those after it and before `end[call]`.
 */
export interface CallTable {
  readonly length: number;
  readonly parent: Int32Array;
  readonly end: Int32Array;
  readonly function: Int32Array;
  /** 1 for the calls that count in their function's total: those that are not recursive. */
  readonly isOutermost: Uint8Array;
  readonly isInlined: Uint8Array;
  /** For each row of `samples`, its innermost call. */
  readonly leaf: Int32Array;
}

/** The rows of `stacks` must be in preorder, as in a page: the descendants of a stack end at its `stackEnds`. */
export function createCallTable({ stacks, samples }: Profile, stackEnds: Int32Array, functions: Keys): CallTable {
  const { first, key } = functions;
  const length = 1 + countSites(stacks.location, first);
  const [parent, func] = [new Int32Array(length), new Int32Array(length)];
  const [isOutermost, isInlined] = [new Uint8Array(length), new Uint8Array(length)];
  parent[ROOT_CALL] = func[ROOT_CALL] = NONE;
  // By stack plus one, so that the parent of an outermost stack is `ROOT_CALL`.
  const lastCall = new Int32Array(stacks.length + 1);
  const { parent: stackParents, location: locations } = stacks;
  const tracker = new RecursionTracker(functions.count);
  for (let stack = 0, call = ROOT_CALL; stack < locations.length; stack++) {
    const firstSite = first[locations[stack]!]!;
    const endSite = first[locations[stack]! + 1]!;
    tracker.moveTo(stack);
    for (let site = firstSite, caller = lastCall[stackParents[stack]! + 1]!; site < endSite; site++, caller = call) {
      parent[++call] = caller;
      func[call] = key[site]!;
      if (site > firstSite) isInlined[call] = 1;
      if (tracker.enter(key[site]!, stackEnds[stack]!) === 1) isOutermost[call] = 1;
    }
    lastCall[stack + 1] = call;
  }
  const leaf = samples.stack.map((stack) => lastCall[stack + 1]!);
  return { length, parent, end: findEnds(parent), function: func, isOutermost, isInlined, leaf };
}

function countSites(locations: Int32Array, first: Int32Array): number {
  let count = 0;
  for (let index = 0; index < locations.length; index++)
    count += first[locations[index]! + 1]! - first[locations[index]!]!;
  return count;
}

/** For a tree whose rows are in preorder, where the descendants of each row end. */
export function findEnds(parent: Int32Array): Int32Array {
  const end = new Int32Array(parent.length);
  for (let row = end.length - 1; row >= 0; row--) {
    end[row] ||= row + 1;
    if (parent[row] !== NONE) end[parent[row]!] ||= end[row]!;
  }
  return end;
}

/** For each call, the innermost call at or above it whose function has a 1 in `isMarked`, or `NONE`. */
export function findInnermostCalls(calls: CallTable, isMarked: Uint8Array): Int32Array {
  const { parent, function: functions } = calls;
  const innermost = new Int32Array(calls.length);
  innermost[ROOT_CALL] = NONE;
  for (let call = 1; call < calls.length; call++) {
    innermost[call] = isMarked[functions[call]!] ? call : innermost[parent[call]!]!;
  }
  return innermost;
}
