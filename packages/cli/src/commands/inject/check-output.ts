import { basename } from "node:path";
import { PerfloomError } from "@perfloom/bytes";
import { resolveOutputTarget } from "@perfloom/bytes/node";
import { openPerfData } from "@perfloom/perf-format/node";
import { checkOutput } from "../../check-output.ts";

/** `checkOutput`, except that the result of a previous injection may be replaced. An original recording may not. */
export async function checkInjectOutput(output: string, input: string): Promise<void> {
  const isExistingFile = output !== "-" && resolveOutputTarget(output).stats?.isFile();
  checkOutput(output, [input], { replacesRecording: isExistingFile && (await isInjectedRecording(output)) });
}

async function isInjectedRecording(path: string): Promise<boolean> {
  try {
    const recording = await openPerfData(path);
    await recording.close();
    return recording.header.buildIds.some((entry) => /^jitted-\d+-[\d-]+\.so$/.test(basename(entry.path)));
  } catch (error) {
    if (error instanceof PerfloomError) return false;
    throw error;
  }
}
