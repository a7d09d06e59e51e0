import type { Context } from "./system.ts";

/** The runtime that executes a program. `native` also stands for scripts that could run anything. */
export interface Program {
  runtime: "native" | "node" | "deno" | "java" | "python" | "go" | "dotnet" | "erlang" | "bun" | "php" | "julia";
  /** Set if the interpreter could be queried. */
  python?: { version: string; namesFunctions: boolean; framePointers: boolean };
}

export interface RunningProgram extends Program {
  pid: number;
  /** Its arguments, and the variables that carry a runtime's flags. */
  flags: string;
}

/** A program that has yet to be started. */
export interface Launch extends Program {
  command: readonly string[];
  env: NodeJS.ProcessEnv;
}

/** How runtimes write their JIT dumps and perf maps. */
export interface JitSettings {
  /** The absolute path of the side directory. */
  folder: string;
  /** Whether files that runtimes can only write elsewhere are moved to `folder`. */
  gather: boolean;
  /** From `buildAgent` of `@perfloom/jvmti-agent`. */
  javaAgent?: string;
  /** Why `javaAgent` is missing. */
  javaAgentError?: string;
  /** A copy of the preloaded file that Node is to use instead, or false for none. */
  nodePreload?: string | false;
  /** A directory where Node may run but V8 cannot create its files. NODE_OPTIONS then enables none. */
  unwritableDirectory?: string;
  /** V8 flags for the command line of the Node at `index` in the command. */
  nodeArguments?: { index: number; flags: string[] };
  /** A value for PATH in which `node` is a shim that adapts NODE_OPTIONS to each start. */
  nodeShimPath?: string;
  denoFlags?: string[];
  /** Flags for the command line of the PHP at `index` in the command. */
  phpArguments?: { index: number; flags: string[] };
  erlangHasJit?: boolean;
  bunWritesDump?: boolean;
}

/** A runtime's changes to a launch. */
export interface LaunchPlan {
  env?: Record<string, string>;
  command?: string[];
  notes?: string[];
}

/** One runtime's detection and recorder settings. */
export interface RuntimeRecorder {
  readonly name: Program["runtime"];

  /** File names of the runtime, and of launchers whose text does not identify it. */
  readonly commandPattern?: RegExp;
  /** Identifies an executable of any name by its contents or location. */
  matchesExecutable?(path: string): boolean;
  /** Identifies a process by the path of a library that it maps. */
  readonly libraryPattern?: RegExp;
  /** Queries the capabilities of the executable at `path`. */
  inspect?(path: string, context: Context): Promise<Partial<Program>>;

  /** Whether frame pointers give complete stacks. */
  hasFramePointers(program: Program): boolean;
  /** Whether some of its frames can be named only from a stack dump. */
  readonly namesFramesFromStackDumps?: boolean;

  /** The I/O that `planLaunch` depends on. Like it, it is called for every program, which may start any runtime. */
  prepareLaunch?(launch: Launch, jit: JitSettings, context: Context): Promise<Partial<JitSettings>>;
  /** Pure. */
  planLaunch?(launch: Launch, jit: JitSettings, usesDwarf: boolean): LaunchPlan;
  /** Notes for the user, given the paths that the recorded processes mapped. */
  getFinalNotes?(jit: JitSettings, mappedPaths: readonly string[]): string[];

  /** The flag that a running process must have been started with, and the effect of its absence. */
  readonly requiredFlag?: { pattern: RegExp; flag: string; effect: string };
  /** Makes a running process write its dump. The returned function stops it and leaves the dump in `sideDirectory`. */
  attach?(pid: number, sideDirectory: string, env: NodeJS.ProcessEnv): Promise<() => Promise<void>>;
}

/** The user's options come last, and so take precedence. */
export function prependOptions(options: readonly string[], userOptions: string | undefined, separator = " "): string {
  return [...options, ...(userOptions ? [userOptions] : [])].join(separator);
}

/** Those of `variables` that the user has not set in `env`. */
export function omitUserVariables(variables: Record<string, string>, env: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => env[name] === undefined));
}
