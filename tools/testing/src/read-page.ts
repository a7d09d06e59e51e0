import type { PageData } from "../../../packages/viewer/src/data/page-data.ts";
import { decodeProfile } from "../../../packages/viewer/src/data/profile-codec.ts";
import { Explorer } from "../../../packages/viewer/src/model/explorer.ts";

/** The viewer's own model of the data in `html`, which needs no browser. */
export async function readPage(html: string): Promise<Explorer> {
  const data: PageData = JSON.parse(/<script id="data"[^>]*>(.*?)<\/script>/s.exec(html)![1]!);
  return new Explorer(data, await decodeProfile(data.profile));
}
