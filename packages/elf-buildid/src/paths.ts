import { PerfloomError } from "@perfloom/bytes";

/** Where distributions install the debug file for an id: `ROOT/.build-id/ab/cdef….debug`. */
export function debugFilePath(buildId: string, root = "/usr/lib/debug"): string {
  return `${buildIdPath(buildId, root)}.debug`;
}

/**
 * `ROOT/.build-id/ab/cdef…`. Under `/usr/lib` it links to the binary. In perf's cache, `~/.debug`, it links
 * to a directory that holds `elf`, `debug`, `vdso` or `kallsyms`.
 */
export function buildIdPath(buildId: string, root: string): string {
  const id = validateBuildId(buildId);
  return `${root}/.build-id/${id.slice(0, 2)}/${id.slice(2)}`;
}

export type DebuginfodArtifact = "debuginfo" | "executable";

/** Where a debuginfod server offers the file for an id. */
export function debuginfodUrl(
  buildId: string,
  server: string,
  artifact: DebuginfodArtifact | "source" = "debuginfo",
): string {
  return `${server.replace(/\/+$/, "")}/buildid/${validateBuildId(buildId)}/${artifact}`;
}

/** Where debuginfod clients keep the file for an id, under their shared cache directory. */
export function debuginfodCachePath(
  buildId: string,
  cache: string,
  artifact: DebuginfodArtifact = "debuginfo",
): string {
  return `${cache}/${validateBuildId(buildId)}/${artifact}`;
}

export function isBuildId(text: string): boolean {
  return text.length % 2 === 0 && /^[0-9a-f]+$/i.test(text);
}

/** Ids come from files, and must not be able to alter a path or URL. */
function validateBuildId(buildId: string): string {
  if (isBuildId(buildId)) return buildId.toLowerCase();
  throw new PerfloomError("bad-build-id", `${JSON.stringify(buildId)} is not a build id; give pairs of hex digits`);
}
