// The commands that the benchmark times.
import { fileURLToPath } from "node:url";
import type { Candidate } from "./measure.ts";

const quotePath = (path: string) => JSON.stringify(fileURLToPath(new URL(path, import.meta.url)));

export const CLI = `node ${quotePath("../../../packages/cli/dist/cli.js")}`;
export const RECORD = quotePath("../workloads/record");
/** A current perf, beside the system's. */
export const LATEST_PERF = process.env.LATEST_PERF ?? "perf";
export const GO = process.env.NEWEST_GO ?? "go";

export function getProgram(name: string): string {
  return `node ${quotePath(`../dist/${name}.js`)}`;
}

export function createPerfloomRun(args: string, name = "perfloom"): Candidate {
  return { name, command: `${CLI} ${args}` };
}

export function createPeerRun(name: string, command: string): Candidate {
  return { name, command };
}
