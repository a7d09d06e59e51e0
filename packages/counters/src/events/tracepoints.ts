import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PerfloomError } from "@perfloom/bytes";
import { EventType } from "@perfloom/records";
import { createEventError } from "./errors.ts";
import type { CounterEvent } from "./types.ts";

const TRACING = ["kernel/tracing", "kernel/debug/tracing"];

/** The tracepoints that `system:name` stands for. Either half may hold `*` and `?`. */
export function findTracepoints(system: string, name: string, sysfs: string): CounterEvent[] {
  const text = `${system}:${name}`;
  const readIfPresent = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      if (code === "ENOENT" || code === "ENOTDIR") return undefined;
      const fix = `run as root, or open it to a group with \`mount -o remount,mode=750,gid=GID ${tracefsPath}\``;
      throw new PerfloomError("EACCES", `cannot count "${text}": ${tracefsPath} cannot be read; ${fix}`, { cause });
    }
  };
  const listMatches = (directory: string, pattern: string) => {
    const matcher = new RegExp(`^${pattern.replace(/\*+/g, ".*").replaceAll("?", ".")}$`);
    return readIfPresent(() => readdirSync(directory).filter((entry) => matcher.test(entry)))?.sort() ?? [];
  };

  const tracefsPath = join(sysfs, TRACING[0]!);
  const root = TRACING.map((path) => join(sysfs, path, "events")).find(
    (directory) => listMatches(directory, "*").length > 0,
  );
  if (!root) {
    const fix = `as root, run \`mount -t tracefs none ${tracefsPath}\``;
    throw new PerfloomError("no-tracefs", `cannot count "${text}": tracefs is not mounted; ${fix}`);
  }
  const found = listMatches(root, system).flatMap((directory) =>
    listMatches(join(root, directory), name).flatMap((entry) => {
      const id = readIfPresent(() => readFileSync(join(root, directory, entry, "id"), "utf8"));
      return id ? { name: `${directory}:${entry}`, attr: { type: EventType.TRACEPOINT, config: BigInt(id) } } : [];
    }),
  );
  if (found.length === 0) throw createEventError(text, `there is no such tracepoint; ${root} lists them`);
  return found;
}
