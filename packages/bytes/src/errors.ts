import type { ErrorCode } from "./error-codes.ts";

/**
 * Every failure that perfloom expects: bad input, a missing file, a rejected request.
 * `code` is stable and meant for programs. `message` is one line for people, and names the
 * file, the cause and the way out wherever the thrower knows them.
 */
export class PerfloomError extends Error {
  override readonly name = "PerfloomError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Runs `attempt`, and returns an expected failure instead of throwing it. Bugs still throw. */
export function orError<T>(attempt: () => T): T | PerfloomError {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof PerfloomError) return error;
    throw error;
  }
}

/** Rejects a `value` of the option `name` that is not one of `choices`, as programs without types may pass. */
export function checkOption<Value>(name: string, value: Value, choices: readonly Value[]): void {
  if (choices.includes(value)) return;
  const expected = choices.map((choice) => JSON.stringify(choice)).join(", ");
  throw new PerfloomError("bad-option", `the option ${name} is ${JSON.stringify(value)}; expected one of ${expected}`);
}
