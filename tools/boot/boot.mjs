// The entry of every npm script: each does all its own set-up, and skips what is up to date.
import { cpSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { writeDeclarations } from "./declarations.mjs";
import { build, install, pnpm, root } from "./workspace.mjs";

const [script = "", ...args] = process.argv.slice(2);
const callerDirectory = process.env.INIT_CWD ?? ".";

/**
 * Runs a built program in this process, so that signals and the exit status are its own,
 * and in the directory where npm was called, so that relative paths mean what the user typed.
 * @param {string} path
 */
async function runBuilt(path) {
  build();
  process.chdir(callerDirectory);
  process.argv = [process.execPath, join(root, path), ...args];
  await import(pathToFileURL(join(root, path)).href);
}

function buildWithTypes() {
  build();
  writeDeclarations();
}

/** @type {Record<string, () => unknown>} */
const scripts = {
  start: () => runBuilt("packages/cli/dist/cli.js"),
  bench: () => runBuilt("tools/bench/dist/bench.js"),
  build,
  test() {
    build();
    pnpm(["vitest", "run", ...args]);
  },
  check() {
    install();
    pnpm(["biome", "ci", "--error-on-warnings"]);
    pnpm(["tsc"]);
    pnpm(["exec", "node", "tools/imports/check.mjs"]);
  },
  pnpm: () => pnpm(args),
  pack() {
    buildWithTypes();
    const directory = resolve(callerDirectory, args[0] ?? ".");
    pnpm(["--filter", "./packages/*", "pack", "--pack-destination", directory], { isQuiet: true });
    console.log(`Wrote a tarball of each package to ${directory}`);
  },
  release() {
    buildWithTypes();
    pnpm(["changeset", "publish"]);
  },
  /** npm runs this to install from git, and then takes `dist`: the CLI with all that it depends on. */
  prepare() {
    if (process.env.npm_config_user_agent?.startsWith("pnpm/")) return;
    build();
    const [deployed, dist] = [join(root, "node_modules/.cache/deployed"), join(root, "dist")];
    for (const directory of [deployed, dist]) rmSync(directory, { recursive: true, force: true });
    const flags = ["--prod", "--legacy", "--ignore-scripts", "--prefer-offline", "--config.node-linker=hoisted"];
    pnpm(["--filter", "@perfloom/cli", "deploy", ...flags, deployed], { isQuiet: true });
    // pnpm leaves hard links, on which npm hangs while packing.
    cpSync(deployed, dist, { recursive: true, dereference: true });
  },
};

await scripts[script]?.();
