import { existsSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { type ErrorCode, PerfloomError } from "@perfloom/bytes";
import { createFileError, getProcessPath, getProcessRoot, readProcessStatus } from "@perfloom/bytes/node";
import { findJdkWith, INSTALL_JDK } from "./jdk.ts";
import { runTool } from "./tool.ts";

export interface AttachOptions {
  /** From `buildAgent`. Like `folder`, an absolute path as the JVM sees it. */
  library: string;
  /** Where the JVM writes jit-PID.dump. */
  folder: string;
  /** A JDK to take `jcmd` from, ahead of `JAVA_HOME` and `PATH`. */
  javaHome?: string;
  /** In place of `process.env`. */
  env?: NodeJS.ProcessEnv;
}

/**
 * Makes a running JVM write the code that it has compiled, and all that it goes on to compile.
 * Returns a function that ends the dump.
 */
export async function attachAgent(pid: number, options: AttachOptions): Promise<() => Promise<void>> {
  await loadAgent(pid, `dir=${options.folder}`, options);
  return () => loadAgent(pid, `stop=${options.folder}`, options);
}

async function loadAgent(pid: number, option: string, { library, javaHome, env = process.env }: AttachOptions) {
  const createError = (code: ErrorCode, cause: string) =>
    new PerfloomError(code, `cannot attach to process ${pid}: ${cause}`);
  if (!acceptsAttach(pid)) throw createError("not-attachable", "it is no JVM, or is still starting; try again");
  const jdk = findJdkWith("bin/jcmd", javaHome, env);
  if (!jdk) throw createError("no-jdk", `jcmd was not found; ${INSTALL_JDK}`);
  if (/["\n]/.test(library + option))
    throw createError("bad-agent-path", "jcmd takes no path with a quote or line break");

  // jcmd is a Java program too, and must not take the options meant for others.
  const { JAVA_TOOL_OPTIONS, JDK_JAVA_OPTIONS, _JAVA_OPTIONS, ...plainEnv } = env;
  const args = [String(pid), "JVMTI.agent_load", `"${library}"`, `"${option}"`];
  const { output } = await runTool(join(jdk, "bin/jcmd"), args, plainEnv);
  if (/^return code: 0$/m.test(output)) return;
  const cause = /^return code/m.test(output)
    ? "the agent could not write its dump; the JVM's standard error says why"
    : (output.split("\n")[1] ?? output);
  throw createError("attach-failed", cause);
}

/** jcmd wakes a JVM's listener with SIGQUIT, which kills a process that is not ready for it. */
function acceptsAttach(pid: number): boolean {
  try {
    // Unlike `readProcessMappings`, this reports a process that is missing or is another user's.
    if (!readFileSync(getProcessPath(pid, "maps"), "latin1").includes("/libjvm.so")) return false;
  } catch (error) {
    throw createFileError(error, "read", getProcessPath(pid));
  }
  const { innerPid = pid, caughtSignals = 0n } = readProcessStatus(pid) ?? {};
  const catchesQuit = ((caughtSignals >> BigInt(constants.signals.SIGQUIT - 1)) & 1n) === 1n;
  return catchesQuit || existsSync(`${getProcessRoot(pid)}/tmp/.java_pid${innerPid}`);
}
