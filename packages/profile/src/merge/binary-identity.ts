import { recordedBuildId } from "@perfloom/bytes";
import { type Binary, IMAGE_KINDS } from "@perfloom/records";

/** The part of `Binaries`, of `@perfloom/binaries`, that tells which file a recording meant. */
export interface BinaryFinder {
  image(binary: Binary): Promise<{ path: string; buildId: string | undefined } | { problem: string }>;
}

/**
 * Text that is equal for two binaries only if an offset means the same code in both, and the
 * same file would be taken to name it. `input` tells apart the profiles that they come from.
 */
export function getBinaryIdentity(binary: Binary, isSymbolized: boolean, input: number): string {
  const { kind, path, buildId, origin } = binary;
  if (buildId) return `${getBuildIdentity(binary, buildId)} ${isSymbolized ? "" : getLayoutKey(binary)}`;
  // These need no file, or have had their names from it, and then a name matches a name.
  if (isSymbolized || kind === "marker" || kind === "unknown" || kind === "ksymbol") return `${kind} ${path}`;
  // A path proves nothing: the file may have been replaced, even under the same inode number.
  return `${origin?.writtenAt === undefined ? input : "dated"} ${JSON.stringify(binary)}`;
}

/** For a binary with no build id, the identity of the file that `finder` takes it to be. */
export async function findBinaryIdentity(binary: Binary, finder: BinaryFinder): Promise<string | undefined> {
  const { kind, path, buildId } = binary;
  if (buildId || !IMAGE_KINDS.has(kind)) return undefined;
  const found = await finder.image(binary);
  // With no file it gets no names, so none can be wrong.
  if ("problem" in found) return `${found.problem} ${kind} ${path}`;
  return found.buildId
    ? `${getBuildIdentity(binary, found.buildId)} ${getLayoutKey(binary)}`
    : `file ${found.path} ${JSON.stringify(binary.anchor)}`;
}

/** Post-link tools such as patchelf move code within the file and preserve the build id. */
function getLayoutKey({ mappings }: Binary): number | undefined {
  return mappings?.[0]?.fileOffset;
}

function getBuildIdentity({ kind, anchor }: Binary, buildId: string): string {
  // Where the kernel hid its addresses, offsets do not count from the anchor.
  return `${kind} ${recordedBuildId(buildId)} ${anchor?.symbol} ${anchor?.address === 0}`;
}
