import type { Profile } from "@perfloom/records";
import { encodePprof } from "./encode.ts";

export { encodePprof };

/** A symbolized profile as a gzipped pprof file, with every event, and with lines and inline frames. */
export async function toPprof(profile: Profile): Promise<Uint8Array> {
  const gzipped = new Blob([encodePprof(profile)]).stream().pipeThrough(new CompressionStream("gzip"));
  return new Uint8Array(await new Response(gzipped).arrayBuffer());
}
