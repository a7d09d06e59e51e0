import { constants, realpathSync, statSync } from "node:fs";
import { basename } from "node:path";
import { findInterpreter, readLaunchText } from "../launch/launchers.ts";
import { getPublicPath } from "../launch/public-copy.ts";
import { type JitSettings, type Launch, prependOptions, type RuntimeRecorder } from "../launch/runtime-recorder.ts";
import { type Context, canAccess, resolvePath } from "../launch/system.ts";
import { NODE_PRELOAD } from "../node-preload-path.ts";
import { PERF_MAP_DIRECTORY } from "../side-files.ts";
import { INTERPRETER_FRAMES_FLAG } from "../v8/recorder.ts";
import { NODE_EXECUTABLE, PERMISSION_FLAG, queryV8Flags, SIDE_FILE_FLAGS } from "./flags.ts";
import { createShimPath, needsShim } from "./shim.ts";

const USER_SWITCH = /(?:^|[\s;&|(/"'])(?:setpriv|gosu|su-exec|runuser|su|sudo +-E|chpst|(?:s6-)?setuidgid) /m;
const DIRECTORY_CHANGE = /(?:\bcd|\benv +-C|--chdir)[ =]+["']?([\w./-]+)/g;

export const nodeRecorder: RuntimeRecorder = {
  name: "node",
  commandPattern: /^(node(js)?(-?\d+)?|npm|npx|pnpm|pnpx|yarn|corepack|tsx|ts-node)$/,
  hasFramePointers: () => true,

  async prepareLaunch(launch, _jit, context) {
    const launchText = readLaunchText(launch.command, context);
    const nodePreload = PERMISSION_FLAG.test(launchText) ? false : await getPublicPath(NODE_PRELOAD, constants.R_OK);
    const unwritableDirectory = findUnwritableDirectory(launchText, context);
    const nodeShimPath = needsShim(launch, launchText, context) ? await createShimPath(context) : undefined;
    const nodeArguments = unwritableDirectory ? await createNodeArguments(launch, context) : undefined;
    return { nodePreload, nodeShimPath, unwritableDirectory, nodeArguments };
  },

  planLaunch({ command, env }, jit) {
    const { folder, gather, nodePreload = NODE_PRELOAD, nodeShimPath, unwritableDirectory, nodeArguments } = jit;
    const options = [...(unwritableDirectory ? [] : SIDE_FILE_FLAGS), INTERPRETER_FRAMES_FLAG];
    // Under the permission model, Node may be denied access to the preloaded file, and exit.
    const preloads = nodePreload && !PERMISSION_FLAG.test([...command, env.NODE_OPTIONS].join(" "));
    if (preloads) options.push(`--require "${nodePreload.replace(/["\\]/g, "\\$&")}"`);
    return {
      env: {
        NODE_OPTIONS: prependOptions(options, env.NODE_OPTIONS),
        ...(preloads && gather && { PERFLOOM_SIDE_FOLDER: folder }),
        ...(nodeShimPath && { PATH: nodeShimPath }),
      },
      command: nodeArguments && command.toSpliced(nodeArguments.index + 1, 0, ...nodeArguments.flags),
    };
  },

  getFinalNotes({ unwritableDirectory, nodeArguments }, mappedPaths) {
    if (!unwritableDirectory || nodeArguments) return [];
    if (!mappedPaths.some((path) => NODE_EXECUTABLE.test(basename(path)))) return [];
    const fix = unwritableDirectory === PERF_MAP_DIRECTORY ? "" : ", or record `node` itself rather than a launcher";
    return [`Node may not write in ${unwritableDirectory}, so its JavaScript has no names; make it writable${fix}`];
  },

  requiredFlag: {
    pattern: /--perf[-_](basic[-_])?prof/,
    flag: "--perf-prof",
    effect: "its JavaScript will have no names",
  },
};

/**
 * With `SIDE_FILE_FLAGS` in a working directory that it cannot write, V8 aborts or logs to standard output, before
 * the preloaded file runs. This finds such a directory among those that `launchText` visibly uses.
 */
function findUnwritableDirectory(launchText: string, { cwd }: Context): string | undefined {
  const switchesUser = USER_SWITCH.test(launchText);
  const targets = [...launchText.matchAll(DIRECTORY_CHANGE)].map((match) => resolvePath(cwd, match[1]!));
  return [PERF_MAP_DIRECTORY, cwd, ...targets].find((directory) => {
    if (!canAccess(directory, constants.F_OK)) return directory === PERF_MAP_DIRECTORY;
    if (!canAccess(directory, constants.W_OK)) return true;
    // Root passes that check there, yet can create no file.
    if (/^\/(proc|sys)(\/|$)/.test(realpathSync.native(directory))) return true;
    // A directory of a third user is presumably the one that the program switches to.
    const { mode, uid } = statSync(directory);
    return switchesUser && !(mode & constants.S_IWOTH) && (uid === 0 || uid === process.geteuid?.());
  });
}

/** Node's command line takes the flags that redirect V8's files, which NODE_OPTIONS does not. */
async function createNodeArguments({ command }: Launch, context: Context): Promise<JitSettings["nodeArguments"]> {
  const interpreter = findInterpreter(NODE_EXECUTABLE, command, context);
  if (!interpreter) return undefined;
  const { path, index } = interpreter;
  const flags = await queryV8Flags(path, command.slice(index).join(" "), context);
  return flags.length > 0 ? { index, flags } : undefined;
}
