// This is loaded at every start, so it imports no package.
import { type Command, InvalidArgumentError } from "commander";
import { collectValues } from "../../flags.ts";

export const LAYOUTS = ["interleaved", "side-by-side", "source", "assembly"] as const;
export type Layout = (typeof LAYOUTS)[number];

interface PrefixMapping {
  from: string;
  to: string;
}

export interface SourceFlags {
  sourceDir?: string[];
  sourcePrefix?: PrefixMapping[];
  symfs?: string;
}

export function addSourceFlags(command: Command): Command {
  return command
    .optionsGroup("Finding sources:")
    .option("--source-dir <dir>", "search this directory for source files (repeatable)", collectValues)
    .option("--source-prefix <from=to>", "replace the start of recorded source paths (repeatable)", parsePrefix)
    .optionsGroup("Options:");
}

/** As `@perfloom/annotate` takes them. */
export function getSourceOptions({ sourceDir, sourcePrefix = [], symfs }: SourceFlags) {
  return { sourceDirs: sourceDir, sourcePrefixes: symfs ? [...sourcePrefix, { from: "/", to: symfs }] : sourcePrefix };
}

function parsePrefix(text: string, previous: PrefixMapping[] = []): PrefixMapping[] {
  const [, from, to] = /^([^=]*)=(.+)$/s.exec(text) ?? [];
  if (from === undefined || to === undefined) throw new InvalidArgumentError("Expected FROM=TO, such as /build=./src.");
  return [...previous, { from, to }];
}
