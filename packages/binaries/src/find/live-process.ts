import { basename } from "node:path";
import {
  getProcessPath,
  getProcessRoot,
  type ProcessMapping,
  readProcessMappings,
  stripDeletedSuffix,
} from "@perfloom/bytes/node";
import type { Binary } from "@perfloom/records";
import { resolveInRoot } from "../symfs.ts";

interface MapsSnapshot {
  readonly byName: Map<string, ProcessMapping[]>;
  readonly programInode: number | undefined;
}

/** Parsing a process's maps for each of its binaries would take quadratic time, so a snapshot serves for a moment. */
const SNAPSHOT_TTL_MS = 1000;
const snapshots = new Map<number, MapsSnapshot>();
let snapshotsExpireAt = 0;

function getMapsSnapshot(pid: number): MapsSnapshot {
  if (performance.now() > snapshotsExpireAt) {
    snapshots.clear();
    snapshotsExpireAt = performance.now() + SNAPSHOT_TTL_MS;
  }
  return snapshots.getOrInsertComputed(pid, () => {
    const mappings = readProcessMappings(pid);
    const byName = Map.groupBy(mappings, ({ path }) => basename(stripDeletedSuffix(path)));
    return { byName, programInode: mappings[0]?.inode };
  });
}

/**
 * Ways to a binary through the process that mapped it, if that still runs. They reach into its container,
 * and to files that have been deleted since. The pid may be another process's by now: check what is found.
 */
export function* findLivePaths({ pid, path }: Binary): Generator<string | undefined> {
  if (pid === undefined || pid <= 0) return;
  const recordedPath = stripDeletedSuffix(path);
  yield resolveInRoot(getProcessRoot(pid), recordedPath);
  const { byName, programInode } = getMapsSnapshot(pid);
  const mapping = byName
    .get(basename(recordedPath))
    ?.find((mapped) => stripDeletedSuffix(mapped.path).endsWith(recordedPath));
  if (!mapping) return;
  yield getProcessPath(pid, `map_files/${mapping.start.toString(16)}-${mapping.end.toString(16)}`);
  // Only root may use the way above. The program itself is mapped first, and its owner may use this one.
  if (mapping.inode === programInode) yield getProcessPath(pid, "exe");
}
