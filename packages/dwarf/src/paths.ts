const ABSOLUTE = /^(?:\/|[A-Za-z]:[\\/])/;
const UNTIDY = /(?:^|\/)\.\.?(?:\/|$)|\/\//;

/** `path` as seen from `directory`, without `.`, `..` and doubled slashes. It is relative if both are. */
export function resolvePath(directory: string, path: string): string {
  const joined = directory === "" || ABSOLUTE.test(path) ? path : `${directory}/${path}`;
  if (!UNTIDY.test(joined)) return joined;
  const root = joined.startsWith("/") ? "/" : "";
  const parts: string[] = [];
  for (const part of joined.split("/")) {
    if (part === "" || part === ".") continue;
    if (part !== "..") parts.push(part);
    else if (parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (!root) parts.push(part);
  }
  return root + parts.join("/");
}
