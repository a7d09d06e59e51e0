export { openPerfData } from "./open.ts";
export { setSampleTime } from "./time-range.ts";
export { writePerfData } from "./write.ts";
