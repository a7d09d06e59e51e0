// Prints what it costs to count an empty function, with the counters opened each time and kept open.
import { Counters, measure } from "@perfloom/counters";

const CALLS = 5000;
const EVENTS = "task-clock,page-faults";

function microsecondsPerCall(call: () => unknown): string {
  for (let count = 0; count < CALLS; count++) call();
  const start = performance.now();
  for (let count = 0; count < CALLS; count++) call();
  return `${(((performance.now() - start) * 1000) / CALLS).toFixed(1)} µs`;
}

const nothing = () => {};
const opening = microsecondsPerCall(() => measure(nothing, EVENTS));
const counters = new Counters(EVENTS);
const keptOpen = microsecondsPerCall(() => counters.measure(nothing));
counters.close();
console.log(`\nOne measure call for ${EVENTS}: ${opening}, or ${keptOpen} on open Counters.`);
