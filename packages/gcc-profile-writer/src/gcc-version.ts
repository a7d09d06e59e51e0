/**
 * The major version of the GCC that built a binary, from the text of its `.comment` section.
 * Undefined for another compiler, whose binaries also list the GCC that built their startup files.
 */
export function findGccVersion(comment: string): number | undefined {
  if (/\b(?:clang|rustc) version/.test(comment)) return undefined;
  const versions = Array.from(comment.matchAll(/GCC: \([^\0]{0,200}?\) (\d+)\./g), (match) => Number(match[1]));
  return versions.length > 0 ? versions.reduce((a, b) => Math.max(a, b)) : undefined;
}
