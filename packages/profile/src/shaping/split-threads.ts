import { withRoom } from "@perfloom/bytes";
import { NONE, type Profile } from "@perfloom/records";
import { appendRows } from "../tables/declaration.ts";

/** Puts each thread's stacks under a root named `worker (tid 4242)`. */
export function splitByThread(input: Profile): Profile {
  const { stacks, samples } = input;
  const firstRoot = input.locations.length;
  let parent = new Int32Array(stacks.length + 1);
  let location = new Int32Array(stacks.length + 1);
  let length = 0;
  const addStack = (caller: number, locationRow: number) => {
    if (length === parent.length) [parent, location] = [withRoom(parent, length + 1), withRoom(location, length + 1)];
    parent[length] = caller;
    location[length] = locationRow;
    return length++;
  };

  // Threads are copied one after another, so a stack's latest copy is the current thread's if it comes after that thread's root.
  const copyOf = new Int32Array(stacks.length).fill(NONE);
  const newStack = new Int32Array(samples.length);
  const uncopied: number[] = [];
  groupRowsByThread(input).forEach((rows, thread) => {
    if (rows.length === 0) return;
    const root = addStack(NONE, firstRoot + thread);
    for (const row of rows) {
      let stack = samples.stack[row]!;
      for (; stack !== NONE && copyOf[stack]! < root; stack = stacks.parent[stack]!) uncopied.push(stack);
      let copy = stack === NONE ? root : copyOf[stack]!;
      while (uncopied.length > 0) {
        stack = uncopied.pop()!;
        copy = copyOf[stack] = addStack(copy, stacks.location[stack]!);
      }
      newStack[row] = copy;
    }
  });
  return {
    ...withThreadLocations(input),
    stacks: { length, parent: parent.slice(0, length), location: location.slice(0, length) },
    samples: { ...samples, stack: newStack },
  };
}

function groupRowsByThread({ threads, samples }: Profile): number[][] {
  const rows = threads.map((): number[] => []);
  for (let row = 0; row < samples.length; row++) rows[samples.thread[row]!]!.push(row);
  return rows;
}

/** Appends a function, a frame and a location for each thread, in the order of the threads. */
function withThreadLocations(profile: Profile): Profile {
  const { threads, binaries, functions, frames, locations } = profile;
  const labels = threads.map(({ name, tid }) => `${name} (tid ${tid})`);
  const count = threads.length;
  const rowsFrom = (first: number) => Int32Array.from(threads, (_, thread) => first + thread);
  const binary = new Int32Array(count).fill(binaries.length);
  const offset = Float64Array.from(rowsFrom(0));
  return {
    ...profile,
    binaries: [...binaries, { kind: "marker", path: "[threads]" }],
    functions: appendRows("functions", functions, count, { name: labels, linkageName: labels, binary }),
    frames: appendRows("frames", frames, count, { function: rowsFrom(functions.length) }),
    locations: appendRows("locations", locations, count, {
      binary,
      offset,
      address: offset,
      frame: rowsFrom(frames.length),
    }),
  };
}
