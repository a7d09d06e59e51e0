// Whether the file at a path is the one that was mapped, judged by its inode and timestamps.
import { type BigIntStats, statfsSync } from "node:fs";
import { sameBuildId } from "@perfloom/elf-buildid";
import type { Binary, Origin } from "@perfloom/records";
import {
  getLatestFileTime,
  getRecordingDirectory,
  getWallTimeRange,
  isThisHost,
  ranInThisBoot,
  recordingStart,
  statIfExists,
} from "../host.ts";
import { isProblem, problem } from "../problems.ts";
import type { Problem } from "../types.ts";
import { type FoundFile, NO_FILE, openElf } from "./found-file.ts";
import type { OverwriteEvidence } from "./overwrite-evidence.ts";

const OVERLAYFS_MAGIC = 0x794c7630;
const SYSTEM_PATH = /^\/(?:usr|lib\w*|s?bin|opt|nix|snap)\//;
/** Shared by all users, whose perf caches add and remove hard links that cannot be seen from here. */
const INSTALL_PATH = /^\/(?:usr\/(?:local\/)?)?(?:s?bin|lib\w*)\//;
/** An inject step writes these after the recording, and synthesizes their mappings. */
const INJECTED_IMAGE = /\/jitted-\d+-[\d-]+\.so$/;
const NANOSECONDS_PER_SECOND = 1_000_000_000n;

/**
 * For a binary with no recorded build id: the reason why `file` cannot be proven to be the one that ran,
 * or undefined if it can. A binary with no origin comes from no recording, and its path is trusted.
 */
export function verifyFileIdentity(file: FoundFile, binary: Binary, evidence: OverwriteEvidence): Problem | undefined {
  const { origin } = binary;
  if (!origin) return undefined;
  const stats = statIfExists(file.path);
  if (!stats) return NO_FILE;

  const inode = compareInodes(stats, binary, file.path);
  if (origin.hostname === undefined) {
    // A killed perf has not written its host's name, but the same inode at the same path implies it.
    if (inode !== "same") return problem("unverified", "the recording has no build id for it, and names no host");
  } else if (!isThisHost(origin)) {
    return problem("unverified", `the recording has no build id for it, and was made on ${origin.hostname}`);
  }
  const mappedBefore = getLatestMappingTime(binary, stats);
  if (getWriteTime(stats) > mappedBefore) return problem("changed", "it is newer than the recording");
  if (inode === "other") return problem("changed", "the file at its path is not the one that ran");
  // No program can backdate the change time. A process that still maps a deleted file has its contents.
  if (stats.ctimeMs <= mappedBefore || stats.nlink === 0n) return undefined;

  const { currentCount, staleCount } = evidence.countCacheLinks(file, stats, binary.path);
  if (staleCount === 0) {
    if (isPackaged(stats, binary)) return undefined;
    const mayBeLinkedByPerf = currentCount > 0 || INSTALL_PATH.test(binary.path);
    if (mayBeLinkedByPerf && !evidence.findCopySource(file, stats, getRecordingDirectory(binary))) return undefined;
  }
  return problem("changed", "its change time (ctime) is later than its mapping, so it may have been overwritten");
}

/** Whether the file at `path` is the mapped one, and no change at all has been made to it since. */
export function isUnchangedSinceMapping(path: string, binary: Binary): boolean {
  const stats = path === binary.path && isThisHost(binary.origin) ? statIfExists(path) : undefined;
  if (!stats || compareInodes(stats, binary, path) === "other") return false;
  return stats.ctimeMs <= getLatestMappingTime(binary, stats);
}

/**
 * Whether the file at the binary's path predates the recording, and yet is not the one that ran: the process had
 * mounts of its own. Inode numbers prove that only on the file system that they were recorded on.
 */
export function ranInOtherMountNamespace(binary: Binary): boolean {
  const { origin, path } = binary;
  const stats = isThisHost(origin) ? statIfExists(path) : undefined;
  if (!stats || compareInodes(stats, binary, path) !== "other") return false;
  return ranInThisBoot(binary) && getWriteTime(stats) < recordingStart(origin!)!;
}

/**
 * Whether the binary was replaced or overwritten between its mapping and the end of the recording. perf reads
 * build ids from the disk when it ends, so the recorded id is then its successor's. Ids that the kernel
 * put in the mapping come with no inode, and are always right.
 */
export function wasReplacedWhileRecording(binary: Binary, evidence: OverwriteEvidence): boolean {
  const { origin, inode, path, buildId, mappedAt } = binary;
  if (binary.replaced) return true;
  if (!buildId || !inode || !origin?.writtenAt || !isThisHost(origin) || INJECTED_IMAGE.test(path)) return false;
  const stats = statIfExists(path);
  const startedAt = recordingStart(origin);
  if (!stats || !startedAt) return false;

  const mappedBefore = getLatestMappingTime(binary, stats);
  const isAfterMapping = (time: number) => time > mappedBefore && isBeforeRecordingEnd(time, origin, startedAt);
  const writeTime = getWriteTime(stats);
  if (isAfterMapping(writeTime)) return true;
  if (compareInodes(stats, binary, path) === "other") return writeTime >= startedAt && writeTime <= origin.writtenAt;

  const changeTime = Number(stats.ctimeMs);
  const earliestMapping = Math.min(startedAt, mappedAt ? getWallTimeRange(mappedAt).earliest : Infinity);
  if (changeTime < earliestMapping || isPackaged(stats, binary)) return false;
  const file = openElf(path);
  if (isProblem(file) || !sameBuildId(file.buildId, buildId)) return false;
  const { staleCount } = evidence.countCacheLinks(file, stats, path);
  const mayBeLinkedByPerf = stats.nlink > 1 + staleCount || INSTALL_PATH.test(path);
  if (!mayBeLinkedByPerf && isAfterMapping(changeTime)) return true;
  if (!binary.precedesCopy) return false;
  return staleCount > 0 || evidence.findCopySource(file, stats, getRecordingDirectory(binary)) !== undefined;
}

/**
 * Device numbers are not comparable: btrfs and overlayfs show `stat` other ones than they show perf. Inode numbers
 * agree, except for the high bits where overlayfs encodes the layer, and for a file that it has copied up.
 */
function compareInodes(stats: BigIntStats, { inode }: Binary, path: string): "same" | "other" | "unknown" {
  if (!inode?.number) return "unknown";
  if (inode.number === Number(stats.ino) || inode.number === Number(BigInt.asUintN(32, stats.ino))) return "same";
  const isOnBlockDevice = inode.major !== 0;
  return isOnBlockDevice && statfsSync(path).type === OVERLAYFS_MAGIC ? "unknown" : "other";
}

/** A package manager backdates the modification time, and may get a reused inode, but cannot set the birth time. */
function getWriteTime({ mtimeMs, birthtimeMs }: BigIntStats): number {
  return Math.max(Number(mtimeMs), Number(birthtimeMs));
}

/**
 * Whether the file still has the timestamp that an archive gave it: whole seconds, and before its own creation.
 * Package managers replace files by renaming, while every user's perf changes their ctime by linking them.
 */
function isPackaged({ mtimeNs, birthtimeNs, nlink }: BigIntStats, { path }: Binary): boolean {
  const hasArchiveTime = mtimeNs % NANOSECONDS_PER_SECOND === 0n && (mtimeNs < birthtimeNs || birthtimeNs === 0n);
  return hasArchiveTime && (SYSTEM_PATH.test(path) || nlink > 1n);
}

/** An upper bound on the wall time of the first mapping, in milliseconds, for comparison with the times in `stats`. */
function getLatestMappingTime({ origin = {}, inode, mappedAt }: Binary, stats: BigIntStats): number {
  const { writtenAt = Infinity } = origin;
  if (!mappedAt || !inode) return writtenAt;
  // Counting back from the recording's end is the most exact bound, but another file system may use another clock,
  // and an archive rounds the timestamp of a recording that it restores.
  const recording = statIfExists(origin.path);
  const isComparable = recording?.dev === stats.dev && recording.birthtimeMs <= writtenAt;
  // After a reboot or a suspend, the time in this boot is too late, but never too early.
  return Math.min(
    writtenAt,
    getWallTimeRange(mappedAt).latest,
    isComparable ? getLatestFileTime(mappedAt, origin) : Infinity,
  );
}

/** The modification time of a plain copy is later than the end of the recording, so there the last sample decides. */
function isBeforeRecordingEnd(time: number, { writtenAt = 0, lastSampleAt }: Origin, createdAt: number): boolean {
  if (time > writtenAt) return false;
  const hasPreservedTime = createdAt > writtenAt;
  // A change in the clock tick in which a copy was created may precede that copy.
  return time > createdAt || hasPreservedTime || (!!lastSampleAt && time <= getWallTimeRange(lastSampleAt).earliest);
}
