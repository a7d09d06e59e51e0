// A benchmark that reads counters: what does it cost to touch fresh memory, and memory that is in use?
//   node counters.mjs
import { Counters } from "@perfloom/counters";

const PAGE = 4096;
const memory = new Uint8Array(4000 * PAGE);
const counters = new Counters("task-clock,page-faults,instructions");

for (const pass of ["fresh", "in use"]) {
  const { readings } = counters.measure(() => {
    for (let at = 0; at < memory.length; at += PAGE) memory[at]++;
  });
  // A counter that could not count has a reason and no value: never a silent zero.
  for (const { name, status, value } of readings) console.log(`${pass}: ${name} ${value ?? status}`);
}
counters.close();
