import { getScriptPath } from "./names.ts";

const DIRECTIVE = "sourceMappingURL=";
/** The directive counts only in a comment that nothing but other comments follows. */
const DIRECTIVE_COMMENT = /\/[/*][#@] ?sourceMappingURL=([^\s'"`*]+)[ \t]*(?:\*\/)?\s*(?:$|\/[/*])/y;
const COMMENT_OPENER = "//# ";

/** Where a script's source map is. Its sources are relative to `baseUrl`. */
export type SourceMapLocation = { readonly baseUrl: string } & (
  | { readonly dataUrl: string }
  | { readonly path: string }
);

/** The map that the script at `path` links to or holds, or else the one beside it. Undefined for a map on a server. */
export function locateSourceMap(path: string, script: string): SourceMapLocation | undefined {
  const scriptUrl = `file://${path.split("/").map(encodeURIComponent).join("/")}`;
  const link = findLink(script) ?? `${scriptUrl}.map`;
  if (link.startsWith("data:")) return { baseUrl: scriptUrl, dataUrl: link };
  const baseUrl = URL.parse(link, scriptUrl)?.href;
  return baseUrl?.startsWith("file:///") ? { baseUrl, path: getScriptPath(baseUrl) } : undefined;
}

function findLink(script: string): string | undefined {
  const offset = script.lastIndexOf(DIRECTIVE);
  if (offset < 0) return undefined;
  DIRECTIVE_COMMENT.lastIndex = script.indexOf("/", offset - COMMENT_OPENER.length);
  return DIRECTIVE_COMMENT.exec(script)?.[1];
}
