import { stripDeletedSuffix } from "@perfloom/bytes/node";
import { SegmentFlag } from "@perfloom/elf";
import { isBuildId } from "@perfloom/elf-buildid";
import type { Binary } from "@perfloom/records";
import { IndexCache } from "./cache/index-cache.ts";
import { findBinaryFile } from "./find/binary-file.ts";
import { getFileKey } from "./find/found-file.ts";
import { SearchPaths } from "./find/search-paths.ts";
import { findVdso } from "./find/vdso.ts";
import { getRecordingDirectory } from "./host.ts";
import { ElfImage } from "./image/elf-image.ts";
import { Kernel } from "./kernel/kernel.ts";
import { once } from "./memo.ts";
import type { LocalBinariesOptions } from "./options.ts";
import { isProblem, problem } from "./problems.ts";
import type { Binaries, Image, Problem } from "./types.ts";

/**
 * Finds a recording's files on this machine, and on the debuginfod servers if any are set.
 * Throws at once if an option names a file that is missing or of the wrong kind.
 * Use one for all the recordings of a job: each binary is read once.
 */
export function localBinaries(options: LocalBinariesOptions = {}): Binaries {
  const searchPaths = new SearchPaths(options);
  const cache = options.cache ? IndexCache.open(options.cache === true ? {} : options.cache) : undefined;
  const kernel = new Kernel(searchPaths, options, cache);
  const lookups = new Map<string, Promise<Image | Problem>>();
  const images = new Map<string, Image>();
  const jit = once(async () => (await import("./jit/index.ts")).localJitFiles({ symfs: searchPaths.symfs }));

  async function find(binary: Binary): Promise<Image | Problem> {
    if (binary.buildId && !isBuildId(binary.buildId)) return problem("unverified", "its recorded build id is not hex");
    if (binary.kind === "kernel") return kernel.image(binary);
    if (binary.kind === "module") return kernel.findModuleImage(binary);
    if (binary.kind !== "elf" && binary.kind !== "vdso") return problem("missing", "it has no ELF file");

    const selected = await (binary.kind === "vdso" ? findVdso : findBinaryFile)(binary, searchPaths);
    if (isProblem(selected)) return selected;
    const { file, layout } = selected;
    const search = {
      file,
      searchPaths,
      recordedPath: stripDeletedSuffix(binary.path),
      recordingDirectory: getRecordingDirectory(binary),
    };
    const code = layout.segments.filter(({ flags }) => flags & SegmentFlag.Execute);
    const key = `${getFileKey(file)}\0${code.map(({ offset, address }) => [offset, address])}`;
    return images.getOrInsertComputed(key, () => new ElfImage(search, layout, cache));
  }

  return {
    image: (binary) => lookups.getOrInsertComputed(JSON.stringify(binary), () => find(binary)),
    jitDump: async (binary) => (await jit()).jitDump(binary),
    perfMap: async (...request) => (await jit()).perfMap(...request),
    sourceText: async (...request) => (await jit()).sourceText(...request),
  };
}
