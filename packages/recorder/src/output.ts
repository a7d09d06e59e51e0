import { accessSync, constants, lstatSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { PerfloomError } from "@perfloom/bytes";
import { createFileError, resolveOutputTarget } from "@perfloom/bytes/node";
import { getSideDirectory } from "@perfloom/runtimes";
import { resolvePath } from "@perfloom/runtimes/node";
import { lockOutput } from "./output-lock.ts";

/** The destination of a new recording. Earlier recordings are renamed, and none is deleted before `commit`. */
export interface Output {
  /** For perf's `-o`. */
  readonly path: string;
  /** For `-o -`, the descriptor that becomes perf's standard output. */
  readonly descriptor?: number;
  /** It exists until `commit` or `rollBack` finds it empty. */
  readonly sideDirectory: string;
  /** False if the recording goes to a pipe or device, or if perf chooses the names. */
  readonly isFile: boolean;
  /** The new path of the previous recording. */
  readonly previousPath?: string;
  commit(): void;
  /** Removes the new recording, and restores the earlier ones. */
  rollBack(): void;
}

const exists = (path: string) => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
const remove = (path: string) => rmSync(path, { recursive: true, force: true });

/** Adds the output's locks to `resources`. */
export async function prepareOutput(
  name: string,
  cwd: string,
  perfChoosesNames: boolean,
  resources: DisposableStack,
): Promise<Output> {
  const streamDirectory = resolvePath(cwd, getSideDirectory("perf.stream"));
  if (name === "-") return { ...createUnmanagedOutput("-", streamDirectory), descriptor: 1 };
  try {
    const path = resolvePath(cwd, name).replace(/(?<=.)\/+$/, "");
    const target = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? undefined : resolveOutputTarget(path);
    // perf would rename a link such as /dev/stdout, or truncate the file behind it.
    if (target?.kind === "descriptor" && target.descriptor !== undefined) {
      return { ...createUnmanagedOutput("-", streamDirectory), descriptor: target.descriptor };
    }
    if (target && target.kind !== "file") return createUnmanagedOutput(path, streamDirectory);
    accessSync(dirname(path), constants.W_OK);
    if (perfChoosesNames) return createUnmanagedOutput(path, getSideDirectory(path));
    for (const suffix of ["", ".old"]) resources.use(await lockOutput(path + suffix, name + suffix));
    return rotateRecordings(path);
  } catch (error) {
    throw createFileError(error instanceof PerfloomError ? (error.cause ?? error) : error, "write", name);
  }
}

function createUnmanagedOutput(path: string, sideDirectory: string): Output {
  // The Java agent creates the directory if it is needed.
  return { path, sideDirectory, isFile: false, commit() {}, rollBack() {} };
}

/** A visible name, since SIGKILL would leave a recording under it. */
function findUnusedName(oldPath: string): string {
  let index = 2;
  while (exists(`${oldPath}.${index}`) || exists(getSideDirectory(`${oldPath}.${index}`))) index++;
  return `${oldPath}.${index}`;
}

function rotateRecordings(path: string): Output {
  const sideDirectory = getSideDirectory(path);
  const oldPath = `${path}.old`;
  const discardedPath = findUnusedName(oldPath);
  const completedMoves: [from: string, to: string][] = [];
  const revertMoves = () => {
    for (const [from, to] of completedMoves.reverse()) renameSync(to, from);
  };

  // As in perf, an empty file is not kept. A side directory without its recording may serve one that was renamed.
  const keepsPrevious = exists(path) && statSync(path, { throwIfNoEntry: false })?.size !== 0;
  const moves: typeof completedMoves = keepsPrevious
    ? [
        [oldPath, discardedPath],
        [getSideDirectory(oldPath), getSideDirectory(discardedPath)],
        [path, oldPath],
        [sideDirectory, getSideDirectory(oldPath)],
      ]
    : [[path, discardedPath]];
  for (const recording of keepsPrevious ? [path, oldPath] : []) rejectOtherDirectory(recording);

  let isNewDirectory: boolean;
  try {
    for (const move of moves.filter(([from]) => exists(from))) {
      renameSync(...move);
      completedMoves.push(move);
    }
    isNewDirectory = mkdirSync(sideDirectory, { recursive: true, mode: 0o700 }) !== undefined;
  } catch (error) {
    revertMoves();
    throw error;
  }

  return {
    path,
    sideDirectory,
    isFile: true,
    previousPath: keepsPrevious ? oldPath : undefined,
    commit() {
      for (const obsolete of [discardedPath, getSideDirectory(discardedPath)]) remove(obsolete);
      if (isNewDirectory && exists(sideDirectory) && readdirSync(sideDirectory).length === 0) remove(sideDirectory);
    },
    rollBack() {
      for (const created of isNewDirectory ? [path, sideDirectory] : [path]) remove(created);
      revertMoves();
    },
  };
}

/** `perf record --threads` writes a directory. No other may be moved or deleted. */
function rejectOtherDirectory(path: string): void {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  const names = readdirSync(path);
  if (names.includes("data") && names.every((name) => /^(data(\.\d+)?|kcore_dir.*)$/.test(name))) return;
  const cause = "it is a directory and not a recording; choose another output";
  throw new PerfloomError("EISDIR", `cannot replace ${path}: ${cause}`);
}
