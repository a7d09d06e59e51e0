import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import type { Context } from "@perfloom/runtimes/node";
import { type GatedProcess, spawnGated } from "./gated-process.ts";

/** A program that has its pid, for perf to attach to, but is suspended. */
export interface Workload extends Omit<GatedProcess, "openGate"> {
  resume(): void;
}

/** Reports that it is ready, and waits for a line of shell commands to run before the program. */
const GATE = 'echo >&3 && read -r PERFLOOM_EXPORTS <&3 && eval "$PERFLOOM_EXPORTS" && exec "$@" 3<&-';

/** Unlike dash, bash passes on variables with names such as `a.b`. With `-p` it reads no start-up file. */
const SHELL = existsSync("/bin/bash") ? (["/bin/bash", "-p"] as const) : (["/bin/sh"] as const);

/** Node decodes variables as UTF-8, lossily. These bash commands restore the bytes of those that `env` inherits. */
function createRawExports(env: NodeJS.ProcessEnv): string {
  const commands: string[] = [];
  for (const [, name, value] of readFileSync("/proc/self/environ", "latin1").matchAll(
    /(?:^|\0)([a-z_]\w*)=([^\0]*)/gi,
  )) {
    const bytes = Buffer.from(value!, "latin1");
    // The shell sets PWD itself.
    if (isUtf8(bytes) || env[name!] !== bytes.toString() || name === "PWD") continue;
    commands.push(`export ${name}=$'${bytes.toHex().replace(/../g, "\\x$&")}'`);
  }
  return commands.join("; ");
}

/**
 * As our child rather than perf's, the program keeps its environment and its exit status, and does not
 * get the SIGTERM that perf sends after Ctrl-C. `stdout` is the descriptor for its output.
 */
export async function spawnSuspended(command: readonly string[], context: Context, stdout: number): Promise<Workload> {
  const [shell, ...flags] = SHELL;
  const args = [...flags, "-c", GATE, "perfloom", ...command];
  // Once it waits, the shell's own start is over and stays out of the recording.
  const { openGate, ...child } = await spawnGated(shell, args, context, stdout);
  return { ...child, resume: () => openGate(`${shell === "/bin/bash" ? createRawExports(context.env) : ""}\n`) };
}
