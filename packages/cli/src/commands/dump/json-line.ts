import type { PerfEvent } from "@perfloom/records";
import { escapeJson } from "../../output.ts";

/** The 64-bit fields that read best in hexadecimal: addresses and sets of bits. */
const HEXADECIMAL = new Set([
  "ip",
  "callchain",
  "address",
  "physicalAddress",
  "start",
  "fileOffset",
  "from",
  "to",
  "vma",
  "values",
  "mask",
  "cookie",
  "dataSource",
  "config",
  "sampleRegsUser",
  "sampleRegsIntr",
]);

/** A record as one line. 64-bit values are strings, bytes are hexadecimal, and an event is its name. */
export function formatJsonLine(type: string, record: object): string {
  // An unknown record's own `type` is the number that the name already ends in.
  return `{"type":"${type}"${formatMembers(record, "type")}}\n`;
}

/** Each member with a comma before it. `JSON.stringify` with a replacer takes several times as long. */
function formatMembers(object: object, omitted?: string): string {
  let text = "";
  for (const name in object) {
    const value = (object as Record<string, unknown>)[name];
    if (value !== undefined && name !== omitted) text += `,"${name}":${formatJson(value, name)}`;
  }
  return text;
}

function formatJson(value: unknown, name: string): string {
  if (typeof value === "bigint")
    return HEXADECIMAL.has(name) && value >= 0n ? `"0x${value.toString(16)}"` : `"${value}"`;
  if (typeof value === "string") return escapeJson(JSON.stringify(value));
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (value instanceof Uint8Array) return `"${value.toHex()}"`;
  if (Array.isArray(value)) return `[${value.map((item) => formatJson(item, name)).join()}]`;
  return name === "event" ? formatJson((value as PerfEvent).name, name) : `{${formatMembers(value).slice(1)}}`;
}
