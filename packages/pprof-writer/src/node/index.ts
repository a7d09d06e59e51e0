// The main entry as Node gets it, by the `node` condition in package.json. `CompressionStream` has
// no choice of level, and at the one it uses, gzip takes longer than all the rest of the writer.
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Profile } from "@perfloom/records";
import { encodePprof } from "../encode.ts";

export { encodePprof };

/** About three times as fast as the default, for a fifth more bytes. */
const FAST_LEVEL = 3;
/** Each chunk of output is a trip between threads. */
const CHUNK_SIZE = 1 << 20;

export async function toPprof(profile: Profile): Promise<Uint8Array> {
  return promisify(gzip)(encodePprof(profile), { level: FAST_LEVEL, chunkSize: CHUNK_SIZE });
}
