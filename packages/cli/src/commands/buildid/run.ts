import { existsSync, statSync } from "node:fs";
import type { Binaries } from "@perfloom/binaries";
import { decodeText, PerfloomError, printable } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";
import { readBuildId } from "@perfloom/elf-buildid/node";
import type { BinaryFlags } from "../../flags.ts";
import { createBinaries, getInputs } from "../../load-profile.ts";
import { logLine, print, printJson } from "../../output.ts";
import { formatLocations, locateBinaries } from "./recording.ts";

export interface BuildidFlags extends BinaryFlags {
  json?: boolean;
}

const RECORDING_MAGIC = /^(?:PERF|2ELI|ELIF)/;
const MAGIC_SIZE = 4;

/** Like `sha1sum`, it continues after a file that it cannot read, and then exits with 1. */
export async function runBuildid(inputs: string[], flags: BuildidFlags): Promise<void> {
  const binaries = await createBinaries(flags);
  const results: object[] = [];
  for (const file of getInputs(inputs)) {
    try {
      const { result, text } = await inspectFile(file, binaries, inputs.length > 1);
      results.push({ file, ...result });
      if (!flags.json) await print(text);
    } catch (error) {
      if (!(error instanceof PerfloomError)) throw error;
      logLine(`perfloom: ${error.message}`);
      results.push({ file, error: error.message });
      process.exitCode = 1;
    }
  }
  if (flags.json) await printJson({ files: results });
}

async function inspectFile(
  file: string,
  binaries: Binaries,
  hasTitle: boolean,
): Promise<{ result: object; text: string }> {
  if (!isRecording(file)) {
    const id = readBuildId(file) ?? null;
    return { result: { id }, text: `${id ?? "(none)"}  ${printable(file)}\n` };
  }
  const rows = await locateBinaries(file, binaries);
  return { result: { binaries: rows }, text: (hasTitle ? `${printable(file)}:\n` : "") + formatLocations(rows) };
}

/** Only recordings come as streams or directories. */
function isRecording(path: string): boolean {
  if (path === "-" || (existsSync(path) && !statSync(path).isFile())) return true;
  const file = openRegularFile(path);
  return RECORDING_MAGIC.test(decodeText(file.read(0, Math.min(MAGIC_SIZE, file.byteLength))));
}
