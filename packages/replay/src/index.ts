export { type JitMarker, jitMarkerOf } from "./machine/evidence.ts";
export { listedKind } from "./machine/mapped-files.ts";
export { type Process, ProcessTracker, type SpaceFactory, type Task } from "./machine/process-tracker.ts";
export { type ReplayOptions, replay } from "./replay.ts";
export { FRAME_WORDS, type ReplayedSample, type SampleSink } from "./sample-sink.ts";
