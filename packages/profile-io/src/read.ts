import { constants, gunzipSync } from "node:zlib";
import { PerfloomError } from "@perfloom/bytes";
import type { Profile } from "@perfloom/records";
import { detectImportFormat, importProfile } from "./import/index.ts";
import { type DecodeOptions, readPerfloom } from "./saved/codec.ts";
import { isSavedProfile } from "./saved/container.ts";

export type ProfileFormat = "perfloom" | "pprof" | "folded" | "cpuprofile";

/** The bytes that `detectProfileFormat` looks at. */
export const HEAD_SIZE = 2 ** 16;
/** The limit of a file, and of its content if it is gzipped. */
export const MAX_PROFILE_SIZE = 2 ** 30;

/** The format of a file that starts with `head`, which may be gzipped. Undefined if it has none of them. */
export function detectProfileFormat(head: Uint8Array): ProfileFormat | undefined {
  const content = isGzip(head) ? gunzipHead(head) : head.subarray(0, HEAD_SIZE);
  return isSavedProfile(content) ? "perfloom" : detectImportFormat(content);
}

/** The symbolized profile in a `.perfloom`, pprof, folded or `.cpuprofile` file, which may be gzipped. */
export function readProfile(bytes: Uint8Array, options: DecodeOptions = {}): Profile {
  const { name = "the profile", timeline = true } = options;
  const content = isGzip(bytes) ? gunzip(bytes, name) : bytes;
  const format = isGzip(content) ? undefined : detectProfileFormat(content);
  if (format === "perfloom") return readPerfloom(content, options);
  if (!format) {
    const cause = content.length === 0 ? "is empty" : "is not a .perfloom, pprof, folded or .cpuprofile file";
    throw new PerfloomError("unknown-format", `${name} ${cause}; check the path`);
  }
  const profile = importProfile(content, format, name);
  return timeline ? profile : { ...profile, timeline: undefined };
}

function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

function gunzipHead(head: Uint8Array): Uint8Array {
  try {
    // Deflate expands at most a thousandfold, which bounds the output.
    return gunzipSync(head.subarray(0, HEAD_SIZE), { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, HEAD_SIZE);
  } catch {
    return new Uint8Array();
  }
}

function gunzip(bytes: Uint8Array, name: string): Uint8Array {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_PROFILE_SIZE });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ERR_BUFFER_TOO_LARGE") throw createTooLargeError(name);
    throw new PerfloomError(
      "corrupt-profile",
      `${name} is corrupt or truncated: gzip reports "${message}"; copy it again`,
    );
  }
}

export function createTooLargeError(name: string): PerfloomError {
  return new PerfloomError(
    "too-large",
    `${name} holds more than 1 GiB, the limit of a profile; split it into several files`,
  );
}
