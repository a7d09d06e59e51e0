// Loaded by each Node process and worker of a recorded program, before its own code. Old versions of Node run it too.

function ignoreErrors(action) {
  try {
    return action();
  } catch {
    // A failure here must never affect the program.
  }
}

function hasFlag(pattern) {
  return process.execArgv.some((flag) => pattern.test(flag));
}

/** NODE_OPTIONS accepts neither flag. */
function setV8Flags() {
  const { setFlagsFromString } = require("node:v8");
  const v8Major = Number.parseInt(process.versions.v8, 10);
  // Maglev looks up inlined code's positions in the caller's script, so the dump cannot identify the callee.
  if (v8Major >= 12 && !hasFlag(/maglev[-_]inlining/)) setFlagsFromString("--no-maglev-inlining");
  // Code that TurboFan inlines is identified by its baseline code, which batching may postpone forever.
  if (v8Major >= 10 && !hasFlag(/baseline[-_]batch/)) setFlagsFromString("--no-baseline-batch-compilation");
}

/**
 * V8 has opened a dump and a log in the working directory and a perf map in /tmp, and no flag that NODE_OPTIONS
 * accepts can move them. The program might list, pack or delete that directory, so they are moved at once;
 * V8 keeps writing to the open files. What cannot be moved now is collected after the run.
 */
function moveSideFiles() {
  const fs = require("node:fs");
  const path = require("node:path");
  const sideDirectory = process.env.PERFLOOM_SIDE_FOLDER;
  for (const file of [`jit-${process.pid}.dump`, `/tmp/perf-${process.pid}.map`]) {
    ignoreErrors(() => fs.lstatSync(file).isFile() && fs.chmodSync(file, 0o600));
    if (sideDirectory) ignoreErrors(() => fs.renameSync(file, path.join(sideDirectory, path.basename(file))));
  }
  if (hasFlag(/^--(prof|log)/)) return;
  for (const name of fs.readdirSync(".")) {
    if (name.startsWith("isolate-") && name.endsWith(`-${process.pid}-v8.log`)) fs.unlinkSync(name);
  }
}

function canChildWrite({ cwd, uid }) {
  const fs = require("node:fs");
  const directory = cwd || ".";
  if (ignoreErrors(() => fs.accessSync(directory, fs.constants.W_OK) || true) !== true) return false;
  // Root passes that check there, yet can create no file.
  if (/^\/(proc|sys)(\/|$)/.test(fs.realpathSync(directory))) return false;
  if (typeof uid !== "number" || uid === process.geteuid()) return true;
  const stats = fs.statSync(directory);
  return (stats.mode & (stats.uid === uid ? 0o200 : 0o002)) !== 0;
}

/**
 * A child's NODE_OPTIONS without the options of ours that would stop it. Where V8 cannot create its files it aborts
 * or logs to standard output, and the permission model may deny access to this file.
 */
function filterNodeOptions(nodeOptions, spawnOptions, commandLine) {
  let filtered = nodeOptions;
  if (!canChildWrite(spawnOptions)) filtered = filtered.replace("--perf-prof --perf-basic-prof ", "");
  if (/--(experimental-)?permission(?![\w-])/.test(`${commandLine} ${nodeOptions}`)) {
    filtered = filtered.replace(/--require "[^"]*recorder-node-preload\.cjs"/, "");
  }
  return filtered;
}

function filterSynchronousArguments(args) {
  const index = Array.isArray(args[1]) || args[2] ? 2 : 1;
  const options = args[index] ?? {};
  const env = options.env ?? process.env;
  if (typeof options !== "object" || !env.NODE_OPTIONS) return args;
  const NODE_OPTIONS = filterNodeOptions(env.NODE_OPTIONS, options, args.slice(0, index).join(" "));
  if (NODE_OPTIONS === env.NODE_OPTIONS) return args;
  return [...args.slice(0, index), { ...options, env: { ...env, NODE_OPTIONS } }];
}

function protectChildProcesses() {
  const childProcess = require("node:child_process");
  const wrap = (owner, name, filter) => {
    owner[name] = new Proxy(owner[name], {
      apply: (original, receiver, args) => Reflect.apply(original, receiver, ignoreErrors(() => filter(args)) ?? args),
    });
  };
  // Every asynchronous function ends in this method.
  wrap(childProcess.ChildProcess.prototype, "spawn", ([options]) => {
    options.envPairs = options.envPairs.map((pair) =>
      pair.startsWith("NODE_OPTIONS=") ? filterNodeOptions(pair, options, options.args.join(" ")) : pair,
    );
  });
  for (const name of ["spawnSync", "execSync", "execFileSync"]) wrap(childProcess, name, filterSynchronousArguments);
}

// Deno and Bun obey NODE_OPTIONS too, and Deno prompts for permission or fails on any access to files or variables.
if (!("Deno" in globalThis) && !("Bun" in globalThis)) {
  // The flags come last, since a change of flags invalidates the code cache of modules that are loaded later.
  for (const step of [moveSideFiles, protectChildProcesses, setV8Flags]) ignoreErrors(step);
}
