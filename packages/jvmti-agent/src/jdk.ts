import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

/** Where distributions install their JDKs. */
const SYSTEM_JDKS = "/usr/lib/jvm";

/**
 * The first JDK that holds `file`, out of `preferred`, `JAVA_HOME`, those on `PATH` and the
 * system's. Any will do: the agent and `jcmd` work with JVMs of other versions than their own.
 */
export function findJdkWith(file: string, preferred: string | undefined, env: NodeJS.ProcessEnv): string | undefined {
  const onPath = (env.PATH ?? "")
    .split(delimiter)
    .flatMap((directory) => [join(directory, "java"), join(directory, "javac")])
    .filter(existsSync)
    .map((program) => dirname(dirname(realpathSync(program))));
  const installed = existsSync(SYSTEM_JDKS) ? readdirSync(SYSTEM_JDKS).map((name) => join(SYSTEM_JDKS, name)) : [];
  return (
    [preferred, env.JAVA_HOME, ...onPath, ...installed]
      // Java 8 has its runtime in a directory of the JDK, and conda has the JDK in a directory of the environment.
      .flatMap((home) => (home ? [home, home.replace(/\/jre\/?$/, ""), join(home, "lib/jvm")] : []))
      .find((home) => existsSync(join(home, file)))
  );
}

export const INSTALL_JDK = "install a JDK (such as `apt install default-jdk-headless`) or set JAVA_HOME to one";
