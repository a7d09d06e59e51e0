import { createHash, randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { PerfloomError } from "@perfloom/bytes";
import { createFileError, getCacheHome, registerTemporaryPath } from "@perfloom/bytes/node";
import { findJdkWith, INSTALL_JDK } from "./jdk.ts";
import { runTool } from "./tool.ts";

export interface BuildOptions {
  /** A JDK to take the headers from, ahead of `JAVA_HOME` and `PATH`. */
  javaHome?: string;
  /** Where the library is kept. By default `perfloom` in `XDG_CACHE_HOME` or `~/.cache`. */
  cacheDir?: string;
  /** In place of `process.env`. `CC` names another compiler than `cc`. */
  env?: NodeJS.ProcessEnv;
}

/** The first includes the others. */
const SOURCES = [
  new URL("../dist/jvmti-agent.c", import.meta.url),
  new URL("../dist/jvmti-agent-buffer.h", import.meta.url),
  new URL("../dist/jvmti-agent-classes.h", import.meta.url),
  new URL("../dist/jvmti-agent-dump.h", import.meta.url),
  new URL("../dist/jvmti-agent-hotspot.h", import.meta.url),
  new URL("../dist/jvmti-agent-lines.h", import.meta.url),
  new URL("../dist/jvmti-agent-methods.h", import.meta.url),
] as const;

const FLAGS = ["-std=gnu11", "-O2", "-shared", "-fPIC", "-pthread", "-pipe", "-Wl,--build-id"];

/** The path of the agent's library, which is compiled if the cache does not hold it yet. */
export async function buildAgent({ javaHome, cacheDir, env = process.env }: BuildOptions = {}): Promise<string> {
  const directory = resolve(cacheDir ?? join(getCacheHome(env), "perfloom"));
  const library = join(directory, `perfloom-agent-${computeCacheKey()}.so`);
  if (existsSync(library)) return library;

  const jdk = findJdkWith("include/jvmti.h", javaHome, env);
  if (!jdk) throw new PerfloomError("no-jdk", `cannot build the Java agent without the JDK's jvmti.h; ${INSTALL_JDK}`);

  // Runs that race each build a file of their own. Renaming it into place disturbs no JVM that has loaded another.
  const temporaryFile = `${library}.${randomUUID()}.tmp`;
  const remove = registerTemporaryPath(temporaryFile);
  try {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    await writeFile(temporaryFile, "", { flag: "wx" });
    await compile(temporaryFile, jdk, env);
    await rename(temporaryFile, library);
    return library;
  } catch (error) {
    throw createFileError(error, "write", library);
  } finally {
    remove();
  }
}

/** Machines may share a home directory, so the system counts too. The JDK does not: one build suits them all. */
function computeCacheKey(): string {
  const hash = createHash("sha256").update([process.arch, ...FLAGS].join(" "));
  for (const file of [...SOURCES, ...["/etc/os-release"].filter(existsSync)]) hash.update(readFileSync(file));
  return hash.digest("hex").slice(0, 16);
}

async function compile(output: string, jdk: string, env: NodeJS.ProcessEnv): Promise<void> {
  const [compiler, ...compilerArgs] = (env.CC?.trim() || "cc").split(/\s+/) as [string, ...string[]];
  const includes = [`-I${jdk}/include`, `-I${jdk}/include/linux`];
  const args = [...compilerArgs, ...FLAGS, ...includes, "-o", output, fileURLToPath(SOURCES[0])];
  const { failure, output: compilerOutput } = await runTool(compiler, args, env);
  if (failure === undefined) return;

  const install = "install a C compiler and the C library's headers (such as `apt install gcc libc6-dev`) or set CC";
  if (failure === "ENOENT") {
    throw new PerfloomError("no-compiler", `cannot build the Java agent: ${compiler} was not found; ${install}`);
  }
  const cause =
    /^.*error.*$/m.exec(compilerOutput)?.[0] ?? (compilerOutput.split("\n")[0] || `it ended with ${failure}`);
  throw new PerfloomError("agent-build-failed", `cannot build the Java agent with ${compiler}: ${cause}; ${install}`);
}
