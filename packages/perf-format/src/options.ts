import { PerfloomError, printable } from "@perfloom/bytes";

/** Rejects a `value` that is given and is none of `choices`: callers in JavaScript have no type check. */
export function checkOption(name: string, value: unknown, choices: readonly (string | boolean)[]): void {
  if (value === undefined || choices.includes(value as string)) return;
  const format = (choice: unknown) => (typeof choice === "string" ? `"${choice}"` : String(choice));
  throw createOptionError(name, format(value), choices.map(format).join(" or "));
}

export function createOptionError(name: string, actual: string, expected: string): PerfloomError {
  return new PerfloomError("bad-option", printable(`the option ${name} cannot be ${actual}; expected ${expected}`));
}
