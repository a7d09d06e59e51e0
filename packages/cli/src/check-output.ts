import { existsSync, fstatSync, type Stats, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { constants, gunzipSync } from "node:zlib";
import { orError, PerfloomError } from "@perfloom/bytes";
import { openRegularFile, resolveOutputTarget } from "@perfloom/bytes/node";

export interface OutputCheckOptions {
  /** For a command that writes a recording, and has found the existing file to be its own previous output. */
  readonly replacesRecording?: boolean;
}

const STDIN = 0;
const STDOUT = 1;
const RECORDING = "a perf recording";
/** Files that perfloom reads and cannot recreate, by their magic number in either byte order. */
const PROTECTED_FORMATS = [
  { description: RECORDING, magics: ["PERFILE2", "2ELIFREP", "PERFFILE"] },
  { description: "a jitdump", magics: ["DTiJ", "JiTD"] },
  { description: "an ELF file", magics: ["\x7fELF"] },
];
const HEAD_SIZE = 4096;

/** Rejects, before any work is done, an output that cannot be written or that would destroy data. */
export function checkOutput(path: string, inputs: readonly string[], options: OutputCheckOptions = {}): void {
  if (path === "-") {
    checkNotInput("standard output", [fstatSync(STDOUT)], inputs);
    return;
  }
  const target = resolveOutputTarget(path);
  if (!target.stats?.isFile()) return;
  // A recording made with --threads is a directory of inputs.
  checkNotInput(path, [target.stats, statSync(dirname(path))], inputs);
  if (target.kind !== "file") return;
  const description = describeProtectedFile(target.path);
  if (description === undefined || (description === RECORDING && options.replacesRecording)) return;
  throw new PerfloomError(
    "output-is-input",
    `cannot write ${path}: it is ${description}, which would be lost; choose another name with -o, or remove it first`,
  );
}

function checkNotInput(name: string, outputStats: readonly Stats[], inputs: readonly string[]): void {
  for (const input of inputs) {
    // An input that cannot be found is reported when it is opened.
    const stats = input === "-" ? fstatSync(STDIN) : existsSync(input) ? statSync(input) : undefined;
    if (!stats?.isFile() && !stats?.isDirectory()) continue;
    if (outputStats.some(({ dev, ino }) => stats.dev === dev && stats.ino === ino)) {
      throw new PerfloomError("output-is-input", `cannot write ${name}: it is an input; choose another name with -o`);
    }
  }
}

function describeProtectedFile(path: string): string | undefined {
  // The per-thread files of a --threads recording have no header.
  const isThreadFile = /^data\.\d+$/.test(basename(path));
  if (isThreadFile && describeProtectedFile(`${dirname(path)}/data`) === RECORDING) return `part of ${RECORDING}`;
  const head = readHead(path);
  return PROTECTED_FORMATS.find(({ magics }) => magics.some((magic) => head.startsWith(magic)))?.description;
}

/** The first bytes of a file as Latin-1, decompressed if it is gzipped. Empty if it is unreadable. */
function readHead(path: string): string {
  const bytes = orError(() => {
    const file = openRegularFile(path);
    return file.read(0, Math.min(HEAD_SIZE, file.stats.size));
  });
  if (bytes instanceof PerfloomError) return "";
  try {
    return gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }).toString("latin1", 0, HEAD_SIZE);
  } catch {
    return Buffer.from(bytes).toString("latin1");
  }
}
