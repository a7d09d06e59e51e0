// Finds the command that a wrapper, a shell or a script runs.
import { basename } from "node:path";
import { type Context, findProgram, readScript, resolvePath } from "./system.ts";

/** Programs that run the one named among their arguments. */
const WRAPPERS =
  /^(env|exec|time|timeout|nice|ionice|nohup|setsid|stdbuf|taskset|numactl|chrt|setarch|setpriv|runuser|gosu|su-exec)$/;
/** Words that a user name follows, which may also be a program's name, as in `gosu node node app.js`. */
const PRECEDES_USER = /^(-[ug]|--(user|group|reuid|regid)|(.*\/)?(gosu|su-exec))$/;
const SHELLS = /^(ba|da|a|k|z)?sh$/;
const PACKAGE_MANAGERS = /^(npm|pnpm|yarn)$/;

/** The suffix of `command` that its leading wrappers run. Empty if they run nothing. */
export function skipWrappers(command: readonly string[], context: Context): readonly string[] {
  if (!WRAPPERS.test(basename(command[0] ?? ""))) return command;
  const start = command.findIndex(
    (word, index) => index > 0 && !PRECEDES_USER.test(command[index - 1]!) && findProgram(word, context),
  );
  return start < 0 ? [] : skipWrappers(command.slice(start), context);
}

/** The program that `command` runs after its wrappers, and its index in `command`, if its name matches `pattern`. */
export function findInterpreter(
  pattern: RegExp,
  command: readonly string[],
  context: Context,
): { path: string; index: number } | undefined {
  const words = skipWrappers(command, context);
  const path = pattern.test(basename(words[0] ?? "")) && findProgram(words[0]!, context);
  return path ? { path, index: command.length - words.length } : undefined;
}

/** The executable `name` that `command` runs itself, or else the one on PATH, which a launcher would run. */
export function findRuntimeProgram(name: string, command: readonly string[], context: Context): string | undefined {
  const [program = ""] = skipWrappers(command, context);
  return findProgram(basename(program) === name ? program : name, context);
}

/** The command that `words` delegates to, or none if that is not evident. `path` is the file of `words[0]`. */
export function findLaunchedCommand(
  words: readonly string[],
  path: string | undefined,
  context: Context,
): readonly string[] {
  const name = basename(words[0]!);
  if (WRAPPERS.test(name)) return skipWrappers(words, context);
  if (SHELLS.test(name)) {
    const operand = words.findIndex((word, index) => index > 0 && !word.startsWith("-"));
    if (operand < 0) return [];
    const text = words[operand]!;
    if (!/^-\w*c/.test(words[operand - 1]!)) return findExecCommand(readScript(resolvePath(context.cwd, text)));
    return /[;&|\n`(]/.test(text) ? findExecCommand(text) : splitWords(text);
  }
  const interpreter = path && /^#!(.*)/.exec(readScript(path))?.[1];
  return interpreter ? [...splitWords(interpreter), path] : [];
}

/** `command`, followed by the shell script or the package's scripts that it runs, without comments. */
export function readLaunchText(command: readonly string[], context: Context): string {
  const [name = "", ...args] = skipWrappers(command, context);
  let script = "";
  if (PACKAGE_MANAGERS.test(basename(name))) {
    script = readPackageScripts(args, context);
  } else if (SHELLS.test(basename(name))) {
    script = readScript(resolvePath(context.cwd, args.find((arg) => !arg.startsWith("-")) ?? ""));
  } else {
    const path = findProgram(name, context);
    const text = path ? readScript(path) : "";
    if (/^#!.*sh\b/.test(text)) script = text;
  }
  return `${command.join(" ")}\n${script.replace(/^[ \t]*#.*/gm, "")}`;
}

/** The scripts of package.json that `args` name, with their hooks and the scripts that they name in turn. */
function readPackageScripts(args: readonly string[], { cwd }: Context): string {
  let scripts: Map<string, unknown>;
  try {
    scripts = new Map(Object.entries(JSON.parse(readScript(resolvePath(cwd, "package.json"))).scripts));
  } catch {
    return "";
  }
  const texts: string[] = [];
  // A set visits the elements that are added during iteration.
  const names = new Set(args);
  for (const name of names) {
    const text = scripts.get(name);
    if (typeof text !== "string") continue;
    texts.push(text);
    for (const word of [`pre${name}`, `post${name}`, ...splitWords(text)]) names.add(word);
  }
  return texts.join("\n");
}

/** A launcher ends in `exec`. Any other script may mix programs, which the stack mode for native code suits. */
function findExecCommand(script: string): string[] {
  const line = [...script.matchAll(/(?:^|[;&])[ \t]*exec[ \t]+([^\s<>\d].*)/gm)].at(-1)?.[1] ?? "";
  return splitWords(line.replace(/^"?\$\{?_?(?:RUN)?JAVA(?:_?CMD|_BIN)?\}?"?(?=\s)/, "java"));
}

function splitWords(line: string): string[] {
  const words = line.replace(/["']/g, "").match(/\S+/g) ?? [];
  while (/^\w+=/.test(words[0] ?? "")) words.shift();
  return words;
}
