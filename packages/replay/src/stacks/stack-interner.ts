import { withRoom } from "@perfloom/bytes";
import type { ProfileBuilder } from "@perfloom/profile";
import { NONE } from "@perfloom/records";

/** A power of two: threads whose ids differ by a multiple of it share a path, which only costs time. */
const PATH_COUNT = 64;

/** A stack from its root up, as pairs of a location and the stack that ends there. */
interface Path {
  steps: Int32Array;
  depth: number;
}

/** Turns lists of locations into rows of the stack tree. */
export class StackInterner {
  readonly #builder: ProfileBuilder;
  readonly #paths: Path[] = Array.from({ length: PATH_COUNT }, () => ({ steps: new Int32Array(0), depth: 0 }));

  constructor(builder: ProfileBuilder) {
    this.#builder = builder;
  }

  /** `locations` has the leaf first. Most of a stack is as in the thread's last sample, and needs no look-up. */
  intern(tid: number, locations: Int32Array, depth: number): number {
    const path = this.#paths[tid & (PATH_COUNT - 1)]!;
    if (2 * depth > path.steps.length) path.steps = withRoom(path.steps, 2 * depth);
    const { steps } = path;

    const shared = Math.min(depth, path.depth);
    let level = 0;
    while (level < shared && steps[2 * level] === locations[depth - 1 - level]) level++;

    let stack = level === 0 ? NONE : steps[2 * level - 1]!;
    for (; level < depth; level++) {
      const location = locations[depth - 1 - level]!;
      stack = this.#builder.stack(stack, location);
      steps[2 * level] = location;
      steps[2 * level + 1] = stack;
    }
    path.depth = depth;
    return stack;
  }
}
