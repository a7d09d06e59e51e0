import { printable } from "@perfloom/bytes";
import { checkSystem } from "@perfloom/recorder";
import { print, printJson } from "../../output.ts";
import type { DoctorFlags } from "./run.ts";

const LABEL_WIDTH = "warning  ".length;

export async function runSystemCheck(flags: DoctorFlags): Promise<void> {
  const { canRecord, checks } = await checkSystem();
  if (!canRecord || (flags.fail && checks.some(({ severity }) => severity === "warning"))) process.exitCode = 1;
  if (flags.json) return printJson({ canRecord, checks });

  const lines = checks.flatMap(({ severity, cause, fix }) => [
    severity.padEnd(LABEL_WIDTH) + cause,
    ...(fix ? [`${"".padEnd(LABEL_WIDTH)}Fix: ${fix}`] : []),
  ]);
  lines.push("", canRecord ? "This machine can record." : "This machine cannot record.");
  await print(lines.map((line) => `${printable(line)}\n`));
}
