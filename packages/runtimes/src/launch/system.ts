import { spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, resolve } from "node:path";
import { decodeText, orError, PerfloomError } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";

/** The working directory and environment of a command. */
export interface Context {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const MAX_SCRIPT_BYTES = 2 ** 16;

/** The first `MAX_SCRIPT_BYTES` of a regular file; empty if it is unreadable. */
export function readScript(path: string): string {
  const bytes = orError(() => {
    const file = openRegularFile(path);
    return file.read(0, Math.min(file.stats.size, MAX_SCRIPT_BYTES));
  });
  return bytes instanceof PerfloomError ? "" : decodeText(bytes);
}

export function canAccess(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

/** `path.resolve` that leaves `..` to the kernel, since `directory` may be a symbolic link. */
export function resolvePath(directory: string, path: string): string {
  if (isAbsolute(path)) return path;
  return path.split("/").includes("..") ? `${directory}/${path}` : resolve(directory, path);
}

/** The file that a shell would run for `name`. */
export function findProgram(name: string, { cwd, env }: Context): string | undefined {
  const directories = name.includes("/") ? [""] : (env.PATH ?? "/usr/bin:/bin").split(delimiter);
  return directories
    .map((directory) => resolvePath(cwd, directory ? `${directory}/${name}` : name))
    .find((path) => canAccess(path, constants.X_OK) && statSync(path).isFile());
}

/** Runs a program in its own session, where Ctrl-C does not reach it. Resolves to its stdout and stderr. */
export function captureOutput(program: string, args: string[], context: Context): Promise<string> {
  return new Promise((resolve) => {
    const child = spawn(program, args, { ...context, stdio: ["ignore", "pipe", "pipe"], detached: true });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        output += text;
      });
    }
    child.on("error", (error) => resolve(error.message));
    child.on("close", () => resolve(output));
  });
}

/** Compares the first two numbers of a version such as `5.15.0-91-generic`. */
export function isAtLeast(version: string, major: number, minor: number): boolean {
  const [first = 0, second = 0] = version.split(".").map((part) => Number.parseInt(part, 10));
  return first > major || (first === major && second >= minor);
}
