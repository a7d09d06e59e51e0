import type { BinaryProblemCode } from "@perfloom/records";
import type { Problem } from "./types.ts";

/** Tells a `Problem` from a result. */
export function isProblem(value: unknown): value is Problem {
  return typeof value === "object" && value !== null && "problem" in value;
}

export function problem(code: BinaryProblemCode, detail: string): Problem {
  return { problem: code, detail };
}

/** Of two reasons why a search failed, the more specific: the first, unless it is only that a file is missing. */
export function selectMoreSpecific(first: Problem | undefined, second: Problem): Problem {
  return first && (first.problem !== "missing" || second.problem === "missing") ? first : second;
}
