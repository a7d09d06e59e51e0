// The environment variables of debuginfod-client-config(7).
import { existsSync, readFileSync } from "node:fs";
import { validateHeaderName, validateHeaderValue } from "node:http";
import type { LocalBinariesOptions } from "../options.ts";

const DEFAULT_TIMEOUT_SECONDS = 90;
const DEFAULT_RETRY_LIMIT = 2;
const DEFAULT_MAX_BYTES = 16 * 2 ** 30;

/** A limit that is disabled is `Infinity`. */
export interface DebuginfodConfig {
  readonly timeoutSeconds: number;
  readonly maxSeconds: number;
  readonly maxBytes: number;
  readonly retryLimit: number;
  readonly headers: Readonly<Record<string, string[]>>;
}

export function readConfig({ debuginfodTimeout }: LocalBinariesOptions): DebuginfodConfig {
  const { env } = process;
  return {
    timeoutSeconds: toLimit(debuginfodTimeout ?? parseNumber(env.DEBUGINFOD_TIMEOUT, DEFAULT_TIMEOUT_SECONDS)),
    maxSeconds: toLimit(parseNumber(env.DEBUGINFOD_MAXTIME, 0)),
    maxBytes: toLimit(parseNumber(env.DEBUGINFOD_MAXSIZE, DEFAULT_MAX_BYTES)),
    retryLimit: parseNumber(env.DEBUGINFOD_RETRY_LIMIT, DEFAULT_RETRY_LIMIT),
    headers: readHeaders(env.DEBUGINFOD_HEADERS_FILE),
  };
}

function parseNumber(text: string | undefined, fallback: number): number {
  const value = Number.parseFloat(text ?? "");
  return Number.isNaN(value) ? fallback : value;
}

function toLimit(value: number): number {
  return value > 0 ? value : Infinity;
}

/** As in other clients, a missing file adds no headers, and a line that is not `Name: value` is skipped. */
function readHeaders(path: string | undefined): Record<string, string[]> {
  const headers = new Map<string, string[]>();
  const text = path && existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : "";
  for (const [, name = "", value = ""] of text.matchAll(/^([^:\r\n]+):(.*)$/gm)) {
    if (isValidHeader(name.trim(), value)) headers.getOrInsert(name.trim().toLowerCase(), []).push(value.trim());
  }
  return Object.fromEntries(headers);
}

function isValidHeader(name: string, value: string): boolean {
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    return true;
  } catch {
    return false;
  }
}
