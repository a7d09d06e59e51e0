// Two of our NODE_OPTIONS stop Node before any JavaScript runs: V8's flags in a directory that it cannot write, and
// the preloaded file under the permission model. Where only the run will tell, a shim on PATH decides at each start.
import { constants, realpathSync } from "node:fs";
import { basename, delimiter, dirname } from "node:path";
import { createPublicFile } from "../launch/public-copy.ts";
import type { Launch } from "../launch/runtime-recorder.ts";
import { type Context, canAccess, findProgram, readScript, resolvePath } from "../launch/system.ts";
import { NODE_EXECUTABLE, queryV8Flags, SIDE_FILE_FLAGS } from "./flags.ts";

const BASH = "/bin/bash";
const MAX_SCRIPT_COUNT = 16;
const MAX_WORD_COUNT = 2000;

const RUN_TIME_CHOICE = /\b(cd|pushd|chdir|cwd)\b| -C |-execdir\b|\bnode\b.{0,200}[$`]|-permission\b/;
/** A program that looks for Node's installation must not find the shim's directory. */
const NODE_LOOKUP = /\b(which|whereis|command -v|type -[pP])[ ("']+node\b/;

/** Whether `launchText`, or a script that it names, may choose Node's directory or arguments at run time. */
export function needsShim({ runtime, command }: Launch, launchText: string, { cwd }: Context): boolean {
  if (!["native", "node", "python"].includes(runtime)) return false;
  const texts = [launchText];
  // A set visits the elements that are added during iteration.
  const words = new Set([...command, ...listWords(launchText)]);
  if (words.has("make")) words.add("Makefile");
  for (const word of words) {
    // The preloaded file guards the children that JavaScript starts, except through a shell's `cd`.
    const script = readScript(resolvePath(cwd, word));
    const text = /\.[cm]?[jt]s$/.test(word) ? (script.match(/\bcd .*/g) ?? []).join("\n") : script;
    if (!text || text.includes("\0")) continue;
    if (texts.push(text) > MAX_SCRIPT_COUNT) break;
    if (words.size < MAX_WORD_COUNT) for (const next of listWords(text)) words.add(next);
  }
  return texts.some((text) => RUN_TIME_CHOICE.test(text)) && !texts.some((text) => NODE_LOOKUP.test(text));
}

/** The words of `text` that may be paths of scripts. */
function listWords(text: string): string[] {
  return (text.match(/[\w./-]+/g) ?? []).filter((word) => /[./]\w|^make$/.test(word)).slice(0, MAX_WORD_COUNT);
}

/** PATH with the shim's directory just before Node's. Undefined if there is no Node or no shim can be installed. */
export async function createShimPath(context: Context): Promise<string | undefined> {
  const node = findProgram("node", context);
  const directories = context.env.PATH?.split(delimiter) ?? [];
  const index = directories.findIndex((directory) => resolvePath(context.cwd, `${directory}/node`) === node);
  if (!node || index < 0 || !canAccess(BASH, constants.X_OK)) return undefined;
  // A version manager's launcher searches PATH itself, and would find the shim again.
  if (!NODE_EXECUTABLE.test(basename(realpathSync.native(node))) || readScript(node).startsWith("#!")) return undefined;
  const source = createShimSource(node, await queryV8Flags(node, "", context));
  const shim = await createPublicFile("-bin/node", source, constants.X_OK);
  return shim && directories.toSpliced(index, 0, dirname(shim)).join(delimiter);
}

/** With `-p`, bash reads no start-up file. Root passes `-w` in /proc, /sys and a deleted directory. */
function createShimSource(node: string, v8Flags: readonly string[]): string {
  return String.raw`#!${BASH} -p
# Written by perfloom record: starts Node without those of its NODE_OPTIONS that would stop it.
perfloom_flags='${SIDE_FILE_FLAGS.join(" ")} '
if [[ $NODE_OPTIONS == *"$perfloom_flags"* && (! -w . || $(pwd -P 2>&-)/ =~ ^/(proc|sys)/ || ! -d $(pwd -P 2>&-)) ]]; then
  NODE_OPTIONS=${"$"}{NODE_OPTIONS/"$perfloom_flags"/}
  set -- ${v8Flags.join(" ")} "$@"
fi
perfloom_preload='--require "[^"]*recorder-node-preload\.cjs"'
if [[ "$* $NODE_OPTIONS" =~ --(experimental-)?permission($|[^[:alnum:]_-]) && $NODE_OPTIONS =~ $perfloom_preload ]]; then
  NODE_OPTIONS=${"$"}{NODE_OPTIONS/"$BASH_REMATCH"/}
fi
exec -a node '${node.replaceAll("'", "'\\''")}' "$@"
`;
}
