import { indicesByKey } from "@perfloom/bytes";
import { NONE, type Profile } from "@perfloom/records";

/**
 * Returns a function that gives one event's part of `profile`: its samples, as event 0, and only the stacks that they
 * use. Work for each event then costs what that event holds, not the size of the whole profile.
 */
export function splitByEvent(profile: Profile): (event: number) => Profile {
  const { events, samples, stacks } = profile;
  if (events.length <= 1) return () => profile;
  const getSampleRows = indicesByKey(samples.event, events.length);
  /** `NONE` in every row between calls. */
  const newStackRows = new Int32Array(stacks.length).fill(NONE);
  const buffer = new Int32Array(stacks.length);

  return (event) => {
    const sampleRows = getSampleRows(event);
    let stackCount = 0;
    for (const row of sampleRows) {
      for (
        let stack = samples.stack[row]!;
        stack !== NONE && newStackRows[stack] === NONE;
        stack = stacks.parent[stack]!
      ) {
        newStackRows[stack] = 0;
        buffer[stackCount++] = stack;
      }
    }
    // In ascending order, callers still precede their callees.
    const stackRows = buffer.subarray(0, stackCount).sort();
    for (let index = 0; index < stackCount; index++) newStackRows[stackRows[index]!] = index;
    const remapStack = (stack: number) => (stack === NONE ? NONE : newStackRows[stack]!);

    const eventProfile: Profile = {
      ...profile,
      events: [events[event]!],
      timeline: undefined,
      stacks: {
        length: stackCount,
        parent: stackRows.map((row) => remapStack(stacks.parent[row]!)),
        location: stackRows.map((row) => stacks.location[row]!),
      },
      samples: {
        length: sampleRows.length,
        event: new Int32Array(sampleRows.length),
        thread: sampleRows.map((row) => samples.thread[row]!),
        stack: sampleRows.map((row) => remapStack(samples.stack[row]!)),
        count: Float64Array.from(sampleRows, (row) => samples.count[row]!),
        period: Float64Array.from(sampleRows, (row) => samples.period[row]!),
      },
    };
    for (const row of stackRows) newStackRows[row] = NONE;
    return eventProfile;
  };
}
