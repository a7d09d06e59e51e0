import * as fc from "fast-check";
import { expect, test } from "vitest";
import { addSamplingTerms, hasDiscreteEvent } from "../src/events.ts";

/** An event, the same with its sampling terms, and whether it is discrete. */
const EVENTS: [string, string, boolean][] = [
  ["cycles", "cycles/freq=9,name='cycles'/", false],
  ["cpu-clock:uk", "cpu-clock/freq=9,name='cpu-clock:uk'/uk", false],
  ["cpu/event=0x3c,umask=1/pp", "cpu/event=0x3c,umask=1,freq=9/pp", false],
  ["cycles/period=7/", "cycles/period=7/", false],
  ["minor-faults:u", "minor-faults/period=1,name='minor-faults:u'/u", true],
  ["cs/name=switches/", "cs/name=switches,period=1/", true],
  ["sched:sched_switch", "sched:sched_switch", true],
  ["syscalls:sys_enter_*/call-graph=no/", "syscalls:sys_enter_*/call-graph=no/", true],
  ["mem:0x1000/8:w", "mem:0x1000/8:w", true],
];

test("each event of a list gets its own terms, whatever its neighbors and groups", async () => {
  const group = fc.record({
    members: fc.array(fc.constantFrom(...EVENTS), { minLength: 1, maxLength: 3 }),
    suffix: fc.constantFrom(undefined, "", ":u"),
  });
  await fc.assert(
    fc.property(fc.array(group, { minLength: 1, maxLength: 3 }), (groups) => {
      const formatList = (column: 0 | 1) =>
        groups
          .map(({ members, suffix }) => {
            const list = members.map((member) => member[column]).join();
            return suffix === undefined ? list : `{${list}}${suffix}`;
          })
          .join();
      expect(addSamplingTerms(formatList(0), ["freq=9"])).toBe(formatList(1));
      expect(hasDiscreteEvent(formatList(0))).toBe(groups.some(({ members }) => members.some((member) => member[2])));
    }),
  );
});
