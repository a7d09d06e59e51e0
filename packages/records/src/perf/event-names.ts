// perf's names for the events that mean the same on every machine. Each list is in the order of the kernel's
// numbers, and each entry is the name that perf prints, followed by the others that it accepts.

export type EventNames = readonly (readonly string[])[];

export const HARDWARE_EVENTS: EventNames = [
  ["cycles", "cpu-cycles"],
  ["instructions"],
  ["cache-references"],
  ["cache-misses"],
  ["branches", "branch-instructions"],
  ["branch-misses"],
  ["bus-cycles"],
  ["stalled-cycles-frontend", "idle-cycles-frontend"],
  ["stalled-cycles-backend", "idle-cycles-backend"],
  ["ref-cycles"],
];

export const SOFTWARE_EVENTS: EventNames = [
  ["cpu-clock"],
  ["task-clock"],
  ["page-faults", "faults"],
  ["context-switches", "cs"],
  ["cpu-migrations", "migrations"],
  ["minor-faults"],
  ["major-faults"],
  ["alignment-faults"],
  ["emulation-faults"],
  ["dummy"],
  ["bpf-output"],
  ["cgroup-switches"],
];

export const CACHE_NAMES: EventNames = [
  ["L1-dcache", "l1-d", "l1d", "L1-data"],
  ["L1-icache", "l1-i", "l1i", "L1-instruction"],
  ["LLC", "L2"],
  ["dTLB", "d-tlb", "Data-TLB"],
  ["iTLB", "i-tlb", "Instruction-TLB"],
  ["branch", "bpu", "btb", "bpc"],
  ["node"],
];
