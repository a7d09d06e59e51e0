import { PerfloomError } from "@perfloom/bytes";
import { coverage, type Finding, findings, shapeProfile } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { UsageError } from "../../failure.ts";
import { formatFindings } from "../../findings-text.ts";
import { formatPercent, formatPlural } from "../../format.ts";
import { createBinaries, getInputs, loadUntransformed, type ProfileFlags } from "../../load-profile.ts";
import { checkOutput, isTerminalOutput, logLine, writeOutput } from "../../output.ts";
import { type Format, type FormatName, selectAfdoFormat, selectFormat } from "./formats.ts";

export interface ConvertFlags extends ProfileFlags {
  format?: FormatName;
  output?: string;
  label?: [key: string, value: string][];
  embedSource?: boolean;
}

const MAX_FINDINGS = 3;

export async function runConvert(inputArgs: string[], flags: ConvertFlags): Promise<void> {
  const inputs = getInputs(inputArgs);
  const inputPaths = [
    ...inputs,
    ...[...(flags.binary ?? []), flags.kallsyms, flags.vmlinux].filter((path) => path !== undefined),
  ];
  // That the output would destroy data matters more than its extension.
  const output = flags.output ?? selectFormat(flags.format).defaultOutput;
  checkOutput(output, inputPaths);
  const afdoFormat = flags.format ? undefined : await selectAfdoFormat(flags.output, flags.binary?.[0]);
  const format = afdoFormat ?? selectFormat(flags.format, flags.output);
  checkUsage(format, output, flags);

  const binaries = flags.embedSource ? await createBinaries(flags) : undefined;
  const untransformed = await loadUntransformed(inputs, flags, {
    binaries,
    timeline: format.holdsFullProfile,
    labels: flags.label && Object.fromEntries(flags.label),
    embedSource: flags.embedSource,
  });
  // Source text that an input embeds is passed on only on request.
  const { sources: _sources, machineCode: _machineCode, ...withoutSource } = untransformed;
  const profile = shapeProfile(flags.embedSource ? untransformed : withoutSource, flags);
  if (profile.samples.length === 0) throw createNoSamplesError(inputs, flags);
  const warnings = findings(untransformed);
  await writeOutput(
    output,
    await format.write(profile, { untransformed, binaries, binary: flags.binary?.[0], output }),
  );

  logContents(profile, format);
  logFindings(warnings);
  if (output !== "-") logLine(`Wrote ${output}. Open it with: ${format.formatOpenCommand(quoteForShell(output))}`);
}

function checkUsage(format: Format, output: string, { binary, label, embedSource }: ConvertFlags): void {
  if (format.needsBinary && binary?.length !== 1)
    throw new UsageError("a compiler profile is for one program; name it with --binary");
  if (label && !format.holdsLabels) throw new UsageError("--label needs -f perfloom or -f pprof");
  if (embedSource && !format.holdsFullProfile)
    throw new UsageError("--embed-source needs -f perfloom, -f html or -f firefox");
  if (format.isBinary && isTerminalOutput(output)) {
    throw new UsageError("this format is binary, and the output is a terminal; redirect it, or name a file with -o");
  }
}

function createNoSamplesError(inputs: readonly string[], flags: ConvertFlags): PerfloomError {
  const filters = (["event", "pid", "tid", "comm", "time", "focus", "drop"] as const).filter((name) => flags[name]);
  const cause =
    filters.length > 0
      ? `that ${filters.map((name) => `--${name}`).join(" and ")} would keep; perfloom report shows what there is`
      : "at all; record a program that runs for longer";
  return new PerfloomError(
    "no-samples",
    `nothing was written, as there are no samples in ${inputs.join(", ")} ${cause}`,
  );
}

function logContents(profile: Profile, format: Format): void {
  const { samples, named, withLines } = coverage(profile);
  const [first, ...others] = profile.events.map((event) => event.name);
  const events = others.length < 3 ? [first, ...others].join(", ") : formatPlural(profile.events.length, "event");
  const detail = `${formatPercent(named)} named, ${formatPercent(withLines)} with source lines`;
  const hasSampleCounts = profile.events.every((event) => !event.lacksSampleCounts);
  logLine(`${hasSampleCounts ? formatPlural(samples, "sample") : "A profile"} of ${events}: ${detail}.`);
  if (format.holdsOneEvent && others.length > 0) logLine(`This format holds one event, ${first}; choose with --event.`);
}

function logFindings(warnings: readonly Finding[]): void {
  // Loading has logged these already.
  const all = warnings.filter(({ code }) => code !== "unfinished-file");
  process.stderr.write(formatFindings(all.slice(0, MAX_FINDINGS)));
  const more = all.length - MAX_FINDINGS;
  if (more > 0) logLine(`perfloom doctor shows ${formatPlural(more, "more finding")}.`);
}

function quoteForShell(path: string): string {
  return /^[\w./+@:-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}
