// Events of the PMUs that the kernel describes in sysfs: `cpu/event=0x3c,umask=1/`, `msr/tsc/`.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createEventError } from "./errors.ts";
import type { CounterEvent } from "./types.ts";

const PMU_DIRECTORY = "bus/event_source/devices";
/** Also prevents path traversal. */
const NAME = /^\w[\w.-]*$/;
const NUMBER = /^(0x[0-9a-f]+|\d+)$/i;
const FIELDS = ["config", "config1", "config2", "config3"] as const;
type Term = [key: string, value: string | undefined];
type Field = (typeof FIELDS)[number];

/** The PMU that has a named event, such as `msr` for `tsc`. */
export function findPmuWithEvent(name: string, sysfs: string): string | undefined {
  const directory = join(sysfs, PMU_DIRECTORY);
  if (!NAME.test(name) || !existsSync(directory)) return undefined;
  return readdirSync(directory).find((pmu) => existsSync(join(directory, pmu, "events", name)));
}

/** `text` is the whole event, which is its name unless a `name=` term gives another. */
export function parsePmuEvent(text: string, pmu: string, terms: string, sysfs: string): CounterEvent {
  const directory = join(sysfs, PMU_DIRECTORY, pmu);
  const readAttribute = (kind: string, name: string) => {
    const path = join(directory, kind, name);
    return NAME.test(pmu) && NAME.test(name) && existsSync(path) ? readFileSync(path, "utf8").trim() : undefined;
  };
  const type = readAttribute("", "type");
  if (!type)
    throw createEventError(text, `this machine has no PMU "${pmu}"; ${join(sysfs, PMU_DIRECTORY)} lists those it has`);

  const attr = { type: Number(type), config: 0n, config1: 0n, config2: 0n, config3: 0n };
  let name = text;
  const given = splitTerms(terms);
  // A named event stands for terms of its own, which the others may override.
  const expanded = given.flatMap(([key, value]) =>
    splitTerms((value === undefined && readAttribute("events", key)) || ""),
  );
  const plain = given.filter(([key, value]) => value !== undefined || !readAttribute("events", key));
  for (const [key, value = "1"] of new Map([...expanded, ...plain])) {
    if (key === "name") name = value.replace(/^'(.*)'$/, "$1");
    // This only matters for sampling, but is part of some named events.
    if (key === "name" || key === "period") continue;
    const format = FIELDS.includes(key as Field) ? `${key}:0-63` : readAttribute("format", key);
    if (!format)
      throw createEventError(text, `"${key}" is in neither the format nor the events directory of ${directory}`);
    if (!NUMBER.test(value)) throw createEventError(text, `"${key}" needs a number, as in ${key}=0x1`);
    const [field, ranges] = format.split(":") as [Field, string];
    const bits = depositBits(BigInt(value), ranges);
    if (bits === undefined || !FIELDS.includes(field))
      throw createEventError(text, `${value} is too large for "${key}"`);
    attr[field] |= bits;
  }
  return { name, attr };
}

function splitTerms(terms: string): Term[] {
  const given = terms.split(",").filter((term) => term.trim() !== "");
  return given.map((term) => term.split("=").map((part) => part.trim()) as Term);
}

/** Distributes a value's bits over ranges such as `0-7,32-35`. Undefined if they do not fit. */
function depositBits(value: bigint, ranges: string): bigint | undefined {
  let rest = value;
  let bits = 0n;
  for (const range of ranges.split(",")) {
    const [first, last = first] = range.split("-").map(Number) as [number, number?];
    const width = last - first + 1;
    bits |= BigInt.asUintN(width, rest) << BigInt(first);
    rest >>= BigInt(width);
  }
  return rest === 0n ? bits : undefined;
}
