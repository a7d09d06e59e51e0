import { annotate } from "@perfloom/annotate/node";
import { joinIntoChunks } from "../../chunks.ts";
import { createBinaries, loadProfile, type ProfileFlags, rejectDatasets } from "../../load-profile.ts";
import { print, printJson } from "../../output.ts";
import { getSourceOptions, type SourceFlags } from "./flags.ts";
import { formatAnnotation, type TextOptions } from "./text.ts";

export interface AnnotateFlags extends ProfileFlags, SourceFlags, TextOptions {
  syntax: "att" | "intel";
  json?: boolean;
}

export async function runAnnotate(pattern: string, inputs: string[], flags: AnnotateFlags): Promise<void> {
  rejectDatasets(inputs, "lines or instructions");
  const binaries = await createBinaries(flags);
  const profile = await loadProfile(inputs, flags, { binaries });
  const annotation = await annotate(profile, pattern, { binaries, syntax: flags.syntax, ...getSourceOptions(flags) });
  await (flags.json ? printJson(annotation) : print(joinIntoChunks(formatAnnotation(annotation, flags))));
}
