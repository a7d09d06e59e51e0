import { CommanderError } from "commander";

const EXIT_FAILURE = 1;
const EXIT_USAGE = 2;

/** Arguments that each parse, but make no sense together. */
export class UsageError extends Error {}

/** Logs the error in one line, and ends the process, whatever it was still loading. */
export async function reportFailure(error: unknown): Promise<never> {
  // Commander has already printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : EXIT_USAGE);

  const { PerfloomError, printable } = await import("@perfloom/bytes");
  const expected = error instanceof PerfloomError || error instanceof UsageError;
  const message = error instanceof Error ? error.message : String(error);
  const advice = expected ? "" : " (this is a bug in perfloom; PERFLOOM_DEBUG=1 shows where)";
  process.stderr.write(`perfloom: ${printable(message)}${advice}\n`);
  if (process.env.PERFLOOM_DEBUG) console.error(error);
  process.exit(error instanceof UsageError ? EXIT_USAGE : EXIT_FAILURE);
}

/** EPIPE from a reader such as `head` is not a failure. */
export function exitOnClosedPipe(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", async (error: NodeJS.ErrnoException) => {
      if (error.code === "EPIPE") process.exit(0);
      const { createFileError } = await import("@perfloom/bytes/node");
      await reportFailure(createFileError(error, "write", "the output"));
    });
  }
}
