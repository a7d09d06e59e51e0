import { PerfloomError } from "@perfloom/bytes";
import { stripQualifier } from "../namesakes.ts";
import { shortName } from "./short-name.ts";

/** A `RegExp` is tested on names as it is. `matchFunctions` tells how text is read. */
export type Pattern = string | RegExp;

/** As a regular expression, `operator()` would match every operator and `operator|` every name. */
const CPP_PUNCTUATION = /operator\s*[[|+*^]|\(\)/;

/**
 * The indices of the functions that a typed pattern means; never none. The first of these readings
 * to match anything is taken, so that `read` means `read` and not `start_thread`:
 *
 * 1. a whole name, with or without its scope, template arguments and parameters, or a linkage name;
 * 2. a piece of a name;
 * 3. a regular expression;
 * 4. a whole name with `*` for any text.
 */
export function matchFunctions(given: Pattern, names: readonly string[], linkageNames: readonly string[]): number[] {
  const shortNames = names.map(shortName);
  const matching = (test: (name: string, index: number) => boolean) =>
    names.flatMap((name, index) => (test(name, index) || test(shortNames[index]!, index) ? [index] : []));
  if (given instanceof RegExp) {
    // Unlike `test`, `search` keeps no state in an expression with the flag g or y.
    const found = matching((name) => name.search(given) >= 0);
    if (found.length > 0) return found;
    throw createNoMatchError(String(given));
  }
  const pattern = typeof given === "string" ? given.trim() : "";
  if (pattern === "") {
    throw new PerfloomError("bad-pattern", "a pattern is empty; give a function's name, a part of it or a RegExp");
  }

  const expression = CPP_PUNCTUATION.test(pattern) ? undefined : compile(pattern);
  const scoped = `::${pattern}`;
  const pieces = pattern.split("*");

  const readings: ((name: string, index: number) => boolean)[] = [
    (name, index) =>
      stripQualifier(name) === pattern || name === pattern || name.endsWith(scoped) || linkageNames[index] === pattern,
    (name) => name.includes(pattern),
    (name) => expression instanceof RegExp && expression.test(name),
    (name) => pieces.length > 1 && matchesWildcards(name, pieces),
  ];
  for (const reading of readings) {
    const found = matching(reading);
    if (found.length > 0) return found;
  }
  if (typeof expression === "string" && pieces.length === 1) {
    throw new PerfloomError(
      "bad-pattern",
      `no function's name contains "${pattern}", and it is not a valid regular expression (${expression})`,
    );
  }
  throw createNoMatchError(`"${pattern}"`);
}

function createNoMatchError(pattern: string): PerfloomError {
  return new PerfloomError("no-match", `no sampled function matches ${pattern}; \`perfloom report\` lists the names`);
}

/** The expression, or what is wrong with it. */
function compile(pattern: string): RegExp | string {
  try {
    return new RegExp(pattern);
  } catch (error) {
    return (error as SyntaxError).message.replace(/^.*: /s, "").toLowerCase();
  }
}

/** Whether `name` is the pieces in order, with any text between them. */
function matchesWildcards(name: string, pieces: readonly string[]): boolean {
  if (!name.startsWith(pieces[0]!)) return false;
  let offset = 0;
  for (const piece of pieces.slice(0, -1)) {
    offset = name.indexOf(piece, offset);
    if (offset < 0) return false;
    offset += piece.length;
  }
  return name.slice(offset).endsWith(pieces.at(-1)!);
}
