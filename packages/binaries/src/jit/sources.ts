import { getProcessRoot } from "@perfloom/bytes/node";
import type { Binary } from "@perfloom/records";
import { resolveInRoot } from "../symfs.ts";
import type { Binaries } from "../types.ts";
import { findRunningProcess } from "./process.ts";
import { openSavedScripts, readSourceFile, type SourceFile } from "./saved-scripts.ts";
import { getCollectedPath, mayBeThisHost } from "./side-file.ts";

/** Reads a script or source map under `symfs`, else among the recording's saved copies, else on the recording's host. */
export function createSourceReader(symfs: string | undefined): Binaries["sourceText"] {
  const savedScripts = new Map<string, ReturnType<typeof openSavedScripts>>();
  return async (path, binary, maxModifiedAt = binary.origin?.writtenAt ?? Infinity) => {
    const symfsPath = symfs && resolveInRoot(symfs, path);
    const copy = symfsPath ? readSourceFile(symfsPath) : undefined;
    if (copy) return copy.text;
    const directory = getCollectedPath(binary, "");
    const saved =
      directory === undefined ? undefined : savedScripts.getOrInsertComputed(directory, openSavedScripts)(path);
    const source = saved ?? readOriginal(path, binary);
    return source && source.modifiedAt <= maxModifiedAt ? source.text : undefined;
  };
}

function readOriginal(path: string, binary: Binary): SourceFile | undefined {
  if (!mayBeThisHost(binary.origin)) return undefined;
  const running = findRunningProcess(binary);
  const livePath = running?.isRecorded ? resolveInRoot(getProcessRoot(running.pid), path) : undefined;
  return readSourceFile(livePath ?? path);
}
