// Installs and builds the workspace when its inputs have changed. It needs only Node and npm.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Not sources: what is generated, and what no build reads. */
const IGNORED = /^(node_modules|dist|test|\..*|.*\.md)$/;
/** Set by `npm install -g`, they would send the workspace's own packages elsewhere. */
const OUTER_INSTALL = /^npm_config_(global|prefix|location|force)$/i;

/**
 * Runs the pinned pnpm, and exits if it fails. Through npx it is on the PATH, where turbo looks for it.
 * @param {string[]} args
 * @param {{ isQuiet?: boolean }} options Set-up shows its output only if it fails, and then on standard error.
 */
export function pnpm(args, { isQuiet = false } = {}) {
  const { packageManager } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const inherited = Object.entries(process.env).filter(([name]) => !OUTER_INSTALL.test(name));
  const { status, stdout, stderr } = spawnSync("npx", ["--yes", packageManager, ...args], {
    cwd: root,
    env: { ...Object.fromEntries(inherited), TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1" },
    stdio: isQuiet ? ["ignore", "pipe", "pipe"] : "inherit",
    maxBuffer: 2 ** 26,
  });
  if (status === 0) return;
  if (isQuiet) console.error(`${stdout}${stderr}`);
  process.exit(status ?? 1);
}

export function install() {
  const flags = ["--frozen-lockfile", "--ignore-scripts", "--yes"];
  whenChanged("install", ["package.json", "pnpm-lock.yaml", "pnpm-workspace.yaml"], true, () => {
    console.error("Installing perfloom's dependencies...");
    pnpm(["install", "--reporter=append-only", ...flags], { isQuiet: true });
  });
}

export function build() {
  install();
  const inputs = ["pnpm-lock.yaml", "tsconfig.json", ...sources("packages"), ...sources("tools")];
  const outputs = readdirSync(join(root, "packages"), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => join(root, "packages", entry.name, "dist"));
  whenChanged("build", inputs, outputs.every(existsSync), () => {
    console.error("Building perfloom...");
    // turbo restores its cache over what is there, which would leave another build's chunks to be packed.
    for (const directory of outputs) rmSync(directory, { recursive: true, force: true });
    pnpm(["turbo", "run", "build", "--output-logs=errors-only", "--concurrency=100%"], { isQuiet: true });
  });
}

/**
 * @param {string} directory
 * @returns {string[]}
 */
function sources(directory) {
  return readdirSync(join(root, directory), { withFileTypes: true })
    .filter((entry) => !IGNORED.test(entry.name))
    .flatMap((entry) => (entry.isDirectory() ? sources(join(directory, entry.name)) : join(directory, entry.name)));
}

/**
 * Runs `step` unless it last ran on the same contents of `inputs`.
 * @param {string} name
 * @param {string[]} inputs
 * @param {boolean} outputsExist
 * @param {() => void} step
 */
function whenChanged(name, inputs, outputsExist, step) {
  const hash = createHash("sha1");
  for (const input of inputs) hash.update(input).update(readFileSync(join(root, input)));
  const digest = hash.digest("hex");
  const stamp = join(root, "node_modules", `.perfloom-${name}`);
  if (outputsExist && existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  step();
  writeFileSync(stamp, digest);
}
