// The command line is a bundle of every package, as loading their files one by one takes longer than a small job.
// It is not built by tsup: esbuild turns each top-level `const` into a `var` that is assigned later, which V8 cannot
// fold into optimized code.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { defineConfig, type OutputOptions, type Plugin, type RolldownOptions } from "rolldown";

/** These find native code or WebAssembly beside their own files, so they stay dependencies of this package. */
const UNBUNDLED = /^(@duckdb\/|@alexaltea\/capstone-js|gecko-profiler-demangle|iced-x86|koffi)/;
/** The files that packages open as `../dist/NAME`. */
const ASSETS = { "jvmti-agent": /\.[ch]$/, runtimes: /\.cjs$/ };
const STANDALONE_ENTRIES = {
  cli: "src/cli.ts",
  "symbolize-worker": "../symbolize/src/workers/worker.ts",
  "perf-format-unpack-worker": "../perf-format/src/node/decompress-worker.ts",
};
const NOTICES = "dist/THIRD-PARTY-LICENSES.txt";

/** With their static imports, these are what every recording needs. In one file, they refer to each other directly. */
const CORE = /\/((pipeline|replay|symbolize|binaries|unwind|callgrind-writer)\/src\/index|convert\/run|demangler)\.ts$/;

/** Commander loads `child_process`, and with it Node's networking, for a kind of subcommand that perfloom has none of. */
const OMIT_CHILD_PROCESS: Plugin = {
  name: "omit-child-process",
  transform: {
    filter: { id: /commander.lib.command\.js$/ },
    handler: (code) => code.replace(/^import childProcess .*$/m, ""),
  },
};

const COPY_ASSETS: Plugin = {
  name: "copy-assets",
  writeBundle(_options, bundle) {
    for (const [name, pattern] of Object.entries(ASSETS)) {
      for (const file of readdirSync(`../${name}/dist`).filter((file) => pattern.test(file))) {
        copyFileSync(`../${name}/dist/${file}`, `dist/${file}`);
      }
    }
    writeFileSync("dist/package.json", JSON.stringify({ type: "commonjs" }));
    writeNotices(Object.values(bundle).flatMap((file) => (file.type === "chunk" ? file.moduleIds : [])));
  },
};

const INPUT: RolldownOptions = {
  platform: "node",
  tsconfig: "../../tsconfig.json",
  external: [UNBUNDLED, "./main.js"],
  checks: { ineffectiveDynamicImport: false, ineffectiveChunkOptimization: false },
  transform: { target: "node26" },
  optimization: { inlineConst: { mode: "all", pass: 2 } },
};

/** CommonJS, as an `import` of one of Node's modules loads all that it could export, which `require` does not. */
const OUTPUT: OutputOptions = {
  dir: "dist",
  format: "cjs",
  strict: true,
  // V8's code cache has an entry for each path, which a hash in the name would orphan at every release.
  chunkFileNames: "[name].js",
  comments: false,
  // Names stay, for stack traces and profiles.
  minify: { mangle: false, compress: false, codegen: { removeWhitespace: true, asciiOnly: true } },
  dynamicImportInCjs: false,
  externalLiveBindings: false,
};

export default defineConfig([
  {
    ...INPUT,
    input: "src/main.ts",
    plugins: [OMIT_CHILD_PROCESS, COPY_ASSETS],
    output: {
      ...OUTPUT,
      codeSplitting: {
        groups: [
          { name: "program", tags: ["$initial"] },
          { name: "core", test: CORE },
        ],
      },
    },
  },
  ...Object.entries(STANDALONE_ENTRIES).map(([name, path]) => ({
    ...INPUT,
    input: { [name]: path },
    output: { ...OUTPUT, codeSplitting: false },
  })),
]);

function writeNotices(moduleIds: readonly string[]): void {
  const directories = new Set(moduleIds.flatMap((path) => /^\/.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...directories].flatMap((directory) =>
    readdirSync(directory)
      .filter((file) => /^licen[cs]e/i.test(file))
      .map((file) => `${basename(directory)}\n\n${readFileSync(join(directory, file), "utf8")}`),
  );
  writeFileSync(NOTICES, notices.join("\n\n"));
}
