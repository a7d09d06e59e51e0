import { localBinaries } from "@perfloom/binaries";
import { enableSignalCleanup } from "@perfloom/bytes/node";
import { injectJit } from "@perfloom/jit-inject";
import { openPerfData } from "@perfloom/perf-format/node";
import { UsageError } from "../../failure.ts";
import { DEFAULT_INPUT } from "../../flags.ts";
import { formatPlural } from "../../format.ts";
import { logLine, print } from "../../output.ts";
import { checkInjectOutput } from "./check-output.ts";

export interface InjectFlags {
  input?: string;
  output: string;
  imageDir?: string;
  symfs?: string;
}

export async function runInject(given: string | undefined, flags: InjectFlags): Promise<void> {
  const { output, imageDir, symfs } = flags;
  if (given !== undefined && flags.input !== undefined)
    throw new UsageError("name the recording once, with or without -i");
  if (output === "-" && process.stdout.isTTY)
    throw new UsageError("standard output is a terminal; name a file with -o");
  const input = given ?? flags.input ?? DEFAULT_INPUT;
  await checkInjectOutput(output, input);
  const options = { binaries: localBinaries({ symfs }), imageFolder: imageDir };
  enableSignalCleanup();

  const recording = await openPerfData(input);
  const injecting = injectJit(recording, output === "-" ? print : output, options);
  const { dumps, images, imageFolder, problems } = await injecting.finally(() => recording.close());

  for (const problem of problems) logLine(`perfloom: ${problem}`);
  if (dumps === 0)
    logLine(`perfloom: ${recording.name} announces no jitdump; perfloom record makes a runtime write one`);
  const where = images > 0 ? ` in ${imageFolder}` : "";
  logLine(`Wrote ${output === "-" ? "the recording" : output} and ${formatPlural(images, "image")}${where}.`);
}
