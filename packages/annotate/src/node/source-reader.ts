import { statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Binaries, Image } from "@perfloom/binaries";
import { decodeText, orError, PerfloomError, readAll } from "@perfloom/bytes";
import { createFileError, openRegularFile } from "@perfloom/bytes/node";
import { isGenerated } from "@perfloom/profile";
import { type Binary, IMAGE_KINDS } from "@perfloom/records";
import type { SourceFile } from "../types.ts";
import { containsDeclaration, type Declaration, listSuffixes, mapPrefix, type PrefixMapping } from "./source-paths.ts";

const MAX_SOURCE_SIZE = 2 ** 24;
/** From the most to the least useful. */
const STATUS_ORDER: SourceFile["status"][] = ["current", "unverified", "changed", "missing"];

export interface SourceOptions {
  /** Searched for each trailing part of a recorded path, the longest first. */
  readonly sourceDirs?: readonly string[] | undefined;
  /** Each replaces leading components of a recorded path. */
  readonly sourcePrefixes?: readonly PrefixMapping[] | undefined;
}

/** A source file as a verified binary's debug data names it. Never make one from a saved or imported profile's frames. */
export interface SourceReference {
  readonly binary: Binary;
  readonly path: string;
  /** Of code that was compiled from it. */
  readonly address: number;
  /** Functions that it declares. They tell it from another file of the same name in a source directory. */
  readonly declarations?: readonly Declaration[];
}

/** What a file is compared with. */
interface Build {
  /** In milliseconds since 1970. */
  readonly time: number;
  readonly md5?: Uint8Array | undefined;
}

/** Finds the text that a binary was built from. */
export class SourceReader {
  readonly #binaries: Binaries;
  readonly #options: SourceOptions;
  readonly #debugInfos = new Map<Image, ReturnType<typeof openDebugInfo>>();

  /** Throws if one of `options.sourceDirs` is not a directory. */
  constructor(binaries: Binaries, options: SourceOptions = {}) {
    this.#binaries = binaries;
    this.#options = options;
    options.sourceDirs?.forEach(checkDirectory);
  }

  async read(reference: SourceReference): Promise<SourceFile> {
    const { path } = reference;
    let best: SourceFile = { path, status: "missing", detail: "it was not found; use --source-dir or --source-prefix" };
    for await (const found of this.#findCandidates(reference)) {
      if (found && STATUS_ORDER.indexOf(found.status) < STATUS_ORDER.indexOf(best.status)) best = { path, ...found };
      if (best.status === "current") break;
    }
    return best;
  }

  async *#findCandidates(reference: SourceReference): AsyncGenerator<Omit<SourceFile, "path"> | undefined> {
    const { binary, path, address, declarations = [] } = reference;
    const { sourceDirs = [], sourcePrefixes = [] } = this.#options;
    const image = IMAGE_KINDS.has(binary.kind) ? await this.#binaries.image(binary) : undefined;
    if (image && "problem" in image) return;
    const debugInfo = image && (await this.#debugInfos.getOrInsertComputed(image, openDebugInfo));
    const build = { time: await getBuildTime(binary, image), md5: debugInfo?.findSourceMd5(address, path) };

    for (const mapped of mapPrefix(path, sourcePrefixes)) yield readCandidate(mapped, build, "unverified");
    for (const suffix of listSuffixes(path)) {
      for (const directory of sourceDirs) {
        const candidatePath = join(directory, suffix);
        const found = await readCandidate(candidatePath, build, "unverified");
        const isOtherText = found?.text !== undefined && !build.md5 && !containsDeclaration(found.text, declarations);
        yield isOtherText
          ? { status: "changed", detail: `${candidatePath} does not declare its functions at the recorded lines` }
          : found;
      }
    }
    if (!isAbsolute(path)) return;
    const script = isGenerated(binary) ? await this.#binaries.sourceText(path, binary) : undefined;
    if (script !== undefined) yield { status: "current", text: script };
    const original = await readCandidate(path, build, "changed");
    // `sourceText` knows when a script of this host is the one that ran.
    if (image || original?.text === undefined) yield original;
    const downloaded = await image?.downloadSource?.(path);
    if (downloaded !== undefined) yield { status: "current", text: downloaded };
  }
}

function checkDirectory(path: string): void {
  try {
    if (statSync(path).isDirectory()) return;
  } catch (error) {
    throw createFileError(error, "read", path);
  }
  throw new PerfloomError("bad-option", `cannot use ${path} as a source directory: it is not a directory`);
}

async function openDebugInfo(image: Image) {
  const sections = await image.debugSections();
  return sections && new (await import("@perfloom/dwarf")).DebugInfo(sections);
}

/** A copy of a binary is newer than its build, but none of these is older. */
async function getBuildTime(binary: Binary, image: Image | undefined): Promise<number> {
  const paths = [image?.path, await image?.debugPath?.()].filter((path) => path !== undefined);
  const times = paths.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs);
  const known = [...times, binary.origin?.writtenAt].filter((time) => time !== undefined);
  return known.length > 0 ? Math.min(...known) : 0;
}

/** `statusIfNewer` applies with no checksum. A file that the user points to may be a fresh checkout of the same text. */
async function readCandidate(
  path: string,
  build: Build,
  statusIfNewer: "unverified" | "changed",
): Promise<Omit<SourceFile, "path"> | undefined> {
  const file = orError(() => openRegularFile(path));
  if (file instanceof PerfloomError) return undefined;
  if (file.byteLength > MAX_SOURCE_SIZE) return { status: "changed", detail: `${path} exceeds the limit of 16 MiB` };
  const bytes = orError(() => readAll(file));
  if (bytes instanceof PerfloomError) return undefined;
  if (build.md5) {
    const isSame = (await import("node:crypto")).hash("md5", bytes, "buffer").equals(build.md5);
    if (!isSame) return { status: "changed", detail: `${path} has changed since the build (its checksum differs)` };
  } else if (file.stats.mtimeMs > build.time) {
    const detail = `${path} was modified after the build`;
    return statusIfNewer === "changed"
      ? { status: "changed", detail: `${detail}; --source-dir shows it nevertheless` }
      : { status: "unverified", detail, text: decodeText(bytes) };
  }
  return { status: "current", text: decodeText(bytes) };
}
