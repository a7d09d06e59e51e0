import { Readable } from "node:stream";
import { createGzip } from "node:zlib";
import type { Profile } from "@perfloom/records";
import { toFirefoxChunks } from "../index.ts";

/** At the default level, gzip takes several times as long as the rest of the writer. */
const FAST_LEVEL = 1;
/** Each chunk of output is a round trip between threads. */
const CHUNK_SIZE = 2 ** 17;

/** The bytes of a `.json.gz` file. Compression runs on the thread pool while the next chunk is serialized. */
export function toFirefoxGzip(profile: Profile): Readable {
  return Readable.from(toFirefoxChunks(profile)).compose(createGzip({ level: FAST_LEVEL, chunkSize: CHUNK_SIZE }));
}
