import { PerfloomError } from "@perfloom/bytes";
import type { PageData } from "./page-data.ts";

/** Half of V8's max string length: the page is one string here, and again in the browser. */
const MAX_DATA_LENGTH = 2 ** 28;

/** JSON with no "<" in it, so that nothing in it can end its element or open a comment. */
export function serializePageData(data: PageData): string {
  let length = 0;
  // Counted value by value, so that an oversized page is rejected before its text is built.
  const json = JSON.stringify(data, (key, value) => {
    if (typeof value === "string") length += measureJsonString(value);
    if (Number.isNaN(Number(key))) length += key.length + '"":,'.length;
    if (length <= MAX_DATA_LENGTH) return value;
    throw new PerfloomError(
      "too-large",
      "the HTML page would exceed its limit of 256 MiB; reduce it with --short-names or --focus, or write pprof",
    );
  });
  return json.replaceAll("<", "\\u003c");
}

function measureJsonString(text: string): number {
  let length = JSON.stringify(text).length;
  for (let index = text.indexOf("<"); index >= 0; index = text.indexOf("<", index + 1)) length += "u003c".length;
  return length;
}
