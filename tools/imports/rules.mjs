// Data moves one way through the packages, and so do imports. docs/architecture.md draws the picture.

/** What every package may import. */
export const BASE = ["records", "bytes"];

const WRITER = { imports: ["profile"], browser: true };

/**
 * What else each package may import, and whether its main entry must run in a browser.
 * `loads` names the dependencies that only the code of other packages in its bundle uses.
 * @type {Record<string, { imports?: string[] | "all", browser?: boolean, loads?: string[] }>}
 */
export const RULES = {
  records: { browser: true },
  bytes: { browser: true },
  "perf-format": { browser: true },
  runtimes: { imports: ["java-demangle", "elf", "jvmti-agent"], browser: true },
  jitdump: { imports: ["runtimes"], browser: true },
  elf: { browser: true },
  "elf-buildid": { imports: ["elf"], browser: true },
  dwarf: { browser: true },
  "java-demangle": { browser: true },
  binaries: { imports: ["elf", "elf-buildid", "jitdump", "runtimes"] },
  unwind: { imports: ["dwarf"], browser: true },
  profile: { imports: ["runtimes"], browser: true },
  replay: { imports: ["perf-format", "jitdump", "binaries", "unwind", "profile"] },
  symbolize: { imports: ["binaries", "elf", "dwarf", "java-demangle", "runtimes", "profile"] },
  "profile-io": { imports: ["profile", "runtimes"] },
  annotate: { imports: ["binaries", "dwarf", "profile", "symbolize"], browser: true },
  fleet: { imports: ["perf-format", "profile"] },
  pipeline: {
    imports: ["annotate", "fleet", "perf-format", "binaries", "profile", "profile-io", "replay", "symbolize"],
  },
  "callgrind-writer": WRITER,
  "pprof-writer": WRITER,
  viewer: { imports: ["profile", "annotate", "firefox-writer"], browser: true },
  "flamegraph-writer": { imports: ["profile", "viewer"], browser: true },
  "firefox-writer": WRITER,
  "script-writer": {
    imports: ["profile", "perf-format", "binaries", "replay", "symbolize", "pipeline"],
    browser: true,
  },
  "llvm-profile-writer": WRITER,
  "gcc-profile-writer": { imports: ["llvm-profile-writer"], browser: true },
  "jit-inject": { imports: ["perf-format", "jitdump", "replay", "runtimes"] },
  "jvmti-agent": {},
  counters: { imports: ["perf-format"] },
  recorder: { imports: ["runtimes", "perf-format", "elf-buildid", "binaries"] },
  cli: {
    imports: "all",
    loads: ["@alexaltea/capstone-js", "@duckdb/node-api", "gecko-profiler-demangle", "iced-x86", "koffi"],
  },
};
