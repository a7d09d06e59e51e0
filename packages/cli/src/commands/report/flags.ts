// The values of `report`'s flags, in perf's syntax. This is loaded at every start, so it imports no package.
import type { Grouping } from "@perfloom/profile";
import { InvalidArgumentError } from "commander";
import { parseCount, parsePercent } from "../../flags.ts";

export interface SortOrder {
  keys: Grouping[];
  cost?: "self" | "total";
}

export interface CallGraph {
  isNone?: boolean;
  direction?: "top-down" | "bottom-up";
  minPercent?: number;
}

export const KEYS = ["function", "line", "file", "address", "dso", "comm", "thread", "cpu"] as const;
const PERF_KEYS = new Map<string, Grouping>([
  ["sym", "function"],
  ["symbol", "function"],
  ["srcline", "line"],
  ["srcfile", "file"],
  ["symoff", "address"],
  ["pid", "thread"],
  ["tid", "thread"],
]);
const COSTS = new Map<string, "self" | "total">([
  ["self", "self"],
  ["overhead", "self"],
  ["period", "self"],
  ["total", "total"],
  ["overhead_children", "total"],
]);

function parseKey(name: string, alternatives = ""): Grouping {
  if (/^label:./s.test(name)) return name as Grouping;
  const key = KEYS.find((key) => key === name) ?? PERF_KEYS.get(name);
  if (key) return key;
  const advice = /_(from|to)$|^mispredict$/.test(name) ? " For branch records, use `perfloom branches`." : "";
  throw new InvalidArgumentError(
    `Allowed choices are ${alternatives}${KEYS.join(", ")}, label:KEY${alternatives ? "" : "; or alone, wait, event, field:NAME"}.${advice}`,
  );
}

/** These group whole stacks, so they combine with no other key. */
export type WholeStackKey = "wait" | "event" | `field:${string}`;

export function parseKeys(text: string): Grouping[] | WholeStackKey {
  if (/^(wait|event|field:[^,]+)$/.test(text)) return text as WholeStackKey;
  return [...new Set(text.split(",").map((name) => parseKey(name.trim())))];
}

export function parseSortOrder(text: string): SortOrder {
  const names = text.split(",").map((name) => name.trim());
  const keys = names.filter((name) => !COSTS.has(name)).map((name) => parseKey(name, "self, total, "));
  return { keys: [...new Set(keys)], cost: COSTS.get(names.find((name) => COSTS.has(name)) ?? "") };
}

export function parseCallGraph(text: string): CallGraph {
  const callGraph: CallGraph = {};
  for (const word of text.split(",")) {
    if (word === "none") callGraph.isNone = true;
    else if (word === "caller" || word === "top-down") callGraph.direction = "top-down";
    else if (word === "callee" || word === "bottom-up") callGraph.direction = "bottom-up";
    else if (/^[\d.]+$/.test(word) && callGraph.minPercent === undefined) callGraph.minPercent = parsePercent(word);
    else if (!["graph", "function", "percent"].includes(word)) throw new InvalidArgumentError(getCallGraphAdvice(word));
  }
  return callGraph;
}

function getCallGraphAdvice(word: string): string {
  if (word === "folded" || word === "flat") return "For whole stacks, use `perfloom convert -f folded`.";
  if (word === "address" || word === "srcline") return "Use -g with --by address or --by line.";
  if (word === "count" || word === "period") return "Use -g with --json for counts and costs.";
  return "Expected caller, callee, graph, none or a min percentage, separated by commas. Put an input before -g, or use -i.";
}

export function parseLimit(text: string): number {
  if (/^\s*\d+\s*$/.test(text)) return Number(text);
  throw new InvalidArgumentError(
    "Expected a whole number. Unlike perf's, -n limits the rows; sample counts are always shown.",
  );
}

/** Splits at the commas that are outside the brackets of a C++ name. */
export function parseNames(text: string, previous: string[] = []): string[] {
  const names = [""];
  let depth = 0;
  for (const [token] of text.matchAll(/operator\s*(?:<=>|[<>]{1,2}|->|,(?=\())|./gs)) {
    if (token.length === 1 && "<([".includes(token)) depth++;
    if (token.length === 1 && ">)]".includes(token)) depth--;
    if (token === "," && depth <= 0) names.push("");
    else names[names.length - 1] += token;
  }
  if (names.includes("")) throw new InvalidArgumentError("Expected names, separated by commas.");
  return [...previous, ...names];
}

/** `0,2-3` as inclusive ranges. */
export function parseCpus(text: string, previous: [number, number][] = []): [number, number][] {
  const ranges = text.split(",").map((range): [number, number] => {
    const [first, last = first, ...rest] = range.split("-").map(parseCount) as [number, ...number[]];
    if (rest.length > 0 || last < first) throw new InvalidArgumentError("Expected CPUs such as 0,2-3.");
    return [first, last];
  });
  return [...previous, ...ranges];
}
