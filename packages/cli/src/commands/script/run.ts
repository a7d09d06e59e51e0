import { enableSignalCleanup } from "@perfloom/bytes/node";
import { writeScript } from "@perfloom/script-writer/node";
import { formatFindings } from "../../findings-text.ts";
import type { BinaryFlags, FilterFlags } from "../../flags.ts";
import { getBinariesOptions } from "../../load-profile.ts";
import { logLine } from "../../output.ts";
import { getEmptyFilterAdvice, getSampleFilter } from "../../sample-filter.ts";
import { getMainFindings } from "../report/warnings.ts";

export interface ScriptFlags extends BinaryFlags, FilterFlags {
  fields?: string;
  inline?: boolean;
  ns?: boolean;
  hideCallGraph?: boolean;
  header?: boolean;
}

export async function runScript(input: string, flags: ScriptFlags): Promise<void> {
  const { fields, inline, ns: nanoseconds, hideCallGraph, header } = flags;
  enableSignalCleanup();
  const profile = await writeScript(input, printChunk, {
    ...getSampleFilter(flags),
    ...getBinariesOptions(flags),
    ...{ fields, inline, nanoseconds, hideCallGraph, header },
  });
  for (const { message } of profile.diagnostics.parseErrors) logLine(`perfloom: ${message}`);
  const advice = getEmptyFilterAdvice(flags);
  if (profile.samples.length > 0) process.stderr.write(formatFindings(getMainFindings(profile)));
  else if (advice) logLine(`perfloom: ${advice}`);
}

/** Resolves once the chunk's bytes may be reused. After an error, the stream's listener ends the process: see failure.ts. */
function printChunk(chunk: Uint8Array): Promise<void> {
  return new Promise((resolve) => process.stdout.write(chunk, (error) => error || resolve()));
}
