export type { Program, RunningProgram } from "@perfloom/runtimes/node";
export { inspectCommand, inspectProcess } from "@perfloom/runtimes/node";
export { assessMachine, checkSystem, type SystemCheck, type SystemCheckCode, type SystemReport } from "./checks.ts";
export { type LiveOptions, recordLive } from "./live.ts";
export type { Machine } from "./machine.ts";
export type { PerfSettings } from "./perf-arguments.ts";
export { type Plan, type PlanInput, planRecording } from "./plan.ts";
export { type RecordOptions, type RecordResult, record } from "./record.ts";
export type { IntervalRange, Rotation } from "./rotation.ts";
