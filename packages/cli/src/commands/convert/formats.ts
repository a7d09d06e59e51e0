// This is loaded at every start, so each writer is imported only when it is used.
import type { Binaries } from "@perfloom/binaries";
import type { Profile } from "@perfloom/records";
import { UsageError } from "../../failure.ts";
import type { Content } from "../../output.ts";

export interface WriteContext {
  /** The profile before the transforms, which findings are about. */
  readonly untransformed: Profile;
  /** Given exactly with `--embed-source`. */
  readonly binaries: Binaries | undefined;
  readonly binary: string | undefined;
  readonly output: string;
}

export interface Format {
  readonly defaultOutput: string;
  /** The names of outputs that choose it when `-f` is not given. */
  readonly namePattern: RegExp;
  /** Whether it holds the first event only. */
  readonly holdsOneEvent?: boolean;
  /** Whether it is about one binary, which `--binary` names. */
  readonly needsBinary?: boolean;
  /** Whether it is not text, and so must not be written to a terminal. */
  readonly isBinary?: boolean;
  readonly holdsLabels?: boolean;
  /** Whether it holds the timeline, and with `--embed-source` the sources and machine code. */
  readonly holdsFullProfile?: boolean;
  /** A command that opens the file. `path` is quoted for a shell. */
  formatOpenCommand(path: string): string;
  write(profile: Profile, context: WriteContext): Promise<Content>;
}

export const FORMATS = {
  callgrind: {
    defaultOutput: "callgrind.out",
    namePattern: /\.callgrind$/,
    formatOpenCommand: (path) => `kcachegrind ${path}`,
    write: async (profile) => (await import("@perfloom/callgrind-writer")).toCallgrindChunks(profile),
  },
  pprof: {
    defaultOutput: "profile.pb.gz",
    namePattern: /\.((pprof|pb)(\.gz)?|pgo)$/,
    isBinary: true,
    holdsLabels: true,
    formatOpenCommand: (path) => `go tool pprof -http=: ${path}`,
    write: async (profile) => (await import("@perfloom/pprof-writer")).toPprof(profile),
  },
  folded: {
    defaultOutput: "profile.folded",
    namePattern: /\.(folded|collapsed)$/,
    holdsOneEvent: true,
    formatOpenCommand: (path) => `speedscope ${path}`,
    write: async (profile) => (await import("@perfloom/flamegraph-writer")).toFolded(profile),
  },
  html: {
    defaultOutput: "flamegraph.html",
    namePattern: /\.html?$/,
    holdsFullProfile: true,
    formatOpenCommand: (path) => `xdg-open ${path}`,
    async write(profile, { untransformed, binaries }) {
      const code = binaries && (await import("@perfloom/viewer/node")).createCodeSource(profile, { binaries });
      return (await import("@perfloom/flamegraph-writer")).toHtml(profile, { untransformed, code });
    },
  },
  firefox: {
    defaultOutput: "profile.json.gz",
    namePattern: /\.json\.gz$/,
    isBinary: true,
    holdsFullProfile: true,
    formatOpenCommand: (path) => `https://profiler.firefox.com, by loading ${path}`,
    async write(profile, { output }) {
      if (/\.json$/i.test(output)) return (await import("@perfloom/firefox-writer")).toFirefoxChunks(profile);
      return (await import("@perfloom/firefox-writer/node")).toFirefoxGzip(profile);
    },
  },
  llvm: {
    defaultOutput: "profile.prof",
    namePattern: /\.(prof|llvm)$/,
    holdsOneEvent: true,
    needsBinary: true,
    formatOpenCommand: (path) => `clang -O2 -g -fprofile-sample-use=${path} ...`,
    write: async (profile, { binary = "" }) =>
      (await import("./compiler-profile.ts")).createLlvmProfile(profile, binary),
  },
  gcc: {
    defaultOutput: "profile.afdo",
    namePattern: /\.afdo$/,
    holdsOneEvent: true,
    needsBinary: true,
    isBinary: true,
    formatOpenCommand: (path) => `gcc -O2 -g -fauto-profile=${path} ...`,
    write: async (profile, { binary = "" }) =>
      (await import("./compiler-profile.ts")).createGccProfile(profile, binary),
  },
  perfloom: {
    defaultOutput: "profile.perfloom",
    namePattern: /\.perfloom$/,
    isBinary: true,
    holdsLabels: true,
    holdsFullProfile: true,
    formatOpenCommand: (path) => `perfloom report ${path}`,
    write: async (profile) => (await import("@perfloom/profile-io")).toPerfloom(profile),
  },
} satisfies Record<string, Format>;

export type FormatName = keyof typeof FORMATS;

/** Extensions of formats that `convert` does not write. Other suffixes, as in `callgrind.out.123`, are just names. */
const FOREIGN_EXTENSIONS = new Set(
  [
    // Profiles and traces
    "cpuprofile heapprofile heapsnapshot speedscope jfr hprof nps data perf dump jitdump trace pftrace perfetto",
    "perfetto-trace nettrace etl ctf otlp profdata profraw gcda gcov fdata gmon pstats proto protobuf flamegraph",
    // Structured data
    "json jsonl ndjson json5 xml yaml yml toml csv tsv parquet arrow feather avro orc db sqlite sqlite3 duckdb sql",
    // Images, graphs and documents
    "svg svgz png jpg jpeg gif webp avif bmp tif tiff pdf ps eps dot gv graphml xhtml mhtml md rst tex rtf",
    "doc docx xls xlsx ods odt ppt pptx",
    // Archives and compression
    "gz tgz bz2 xz zst zstd lz4 lzma br zip 7z rar tar",
    // Source and object code
    "c cc cpp cxx h hpp rs go py js mjs cjs ts java sh so o exe elf wasm jar class",
  ].flatMap((group) => group.split(" ")),
);

/** The format that `-f` names, or else the one that the extension of `output` means. */
export function selectFormat(name: FormatName | undefined, output = ""): Format {
  if (name) return FORMATS[name];
  const lowerCaseOutput = output.toLowerCase();
  const format = Object.values(FORMATS).find(({ namePattern }) => namePattern.test(lowerCaseOutput));
  if (format) return format;
  const extension = /\.([^./]+)$/.exec(lowerCaseOutput)?.[1] ?? "";
  if (!FOREIGN_EXTENSIONS.has(extension)) return FORMATS.callgrind;
  const choices = Object.entries(FORMATS).map(([name, { defaultOutput }]) => `${name} (${defaultOutput})`);
  throw new UsageError(
    `cannot write ${output}: convert has no .${extension} format; name the output for one of ${choices.join(", ")}, ` +
      "or choose one with -f",
  );
}

/** Both compilers use the extension `.afdo`, so the one that built `binary` decides. */
export async function selectAfdoFormat(output = "", binary = ""): Promise<Format | undefined> {
  if (!FORMATS.gcc.namePattern.test(output.toLowerCase())) return undefined;
  return (await import("./compiler-profile.ts")).readGccVersion(binary) ? FORMATS.gcc : FORMATS.llvm;
}
