import { execFile } from "node:child_process";

export interface ToolResult {
  /** Unset on success. Otherwise an exit status, a signal, or a code such as `ENOENT`. */
  failure?: string | number;
  output: string;
}

/** Runs a program to its end, and collects its output. */
export function runTool(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<ToolResult> {
  return new Promise((resolve) => {
    execFile(program, args, { env, timeout: 120_000 }, (error, stdout, stderr) => {
      resolve({ failure: error ? (error.code ?? error.signal) : undefined, output: `${stdout}${stderr}`.trim() });
    });
  });
}
