import { constants, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { jvmOptions } from "@perfloom/jvmti-agent";
import { getPublicPath } from "../launch/public-copy.ts";
import { prependOptions, type RuntimeRecorder } from "../launch/runtime-recorder.ts";
import { attachToJvm, findAgent } from "./attach.ts";

const JVM_LIBRARY = /\/libjvm\.so$/;

export const jvmRecorder: RuntimeRecorder = {
  name: "java",
  commandPattern: /^(java|mvnw?|gradlew?|ant|sbt|kotlinc?|scala|groovy|clojure|clj|lein|jbang)$/,
  // Every tool in a JDK's `bin` is a JVM.
  matchesExecutable: (path) => existsSync(join(dirname(path), "../lib/libjli.so")),
  libraryPattern: JVM_LIBRARY,
  hasFramePointers: () => true,
  // An interpreted frame holds its method.
  namesFramesFromStackDumps: process.arch === "x64",

  async prepareLaunch({ runtime }, { folder }, { env }) {
    const isJava = runtime === "java";
    try {
      const library = await findAgent(env, undefined, isJava ? folder : undefined);
      // A JVM that cannot load its agent exits.
      return { javaAgent: await getPublicPath(library, constants.X_OK) };
    } catch (error) {
      // Any program might start a JVM, but a missing agent is an error only for a Java program.
      if (isJava) throw error;
      return { javaAgentError: (error as Error).message };
    }
  },

  planLaunch({ env }, { javaAgent, folder }) {
    if (!javaAgent) return {};
    return {
      env: {
        JAVA_TOOL_OPTIONS: prependOptions(jvmOptions(javaAgent, folder).map(quoteOption), env.JAVA_TOOL_OPTIONS),
        // An existing daemon would do the work unrecorded, and a new one would keep the agent for hours.
        GRADLE_OPTS: prependOptions(["-Dorg.gradle.daemon=false"], env.GRADLE_OPTS),
      },
    };
  },

  getFinalNotes: ({ javaAgentError }, mappedPaths) =>
    javaAgentError && mappedPaths.some((path) => JVM_LIBRARY.test(path))
      ? [`a JVM ran, and its Java code has no names: ${javaAgentError}`]
      : [],

  requiredFlag: {
    pattern: /\+PreserveFramePointer/,
    flag: "-XX:+PreserveFramePointer",
    effect: "the callers of compiled methods may be missing",
  },
  attach: attachToJvm,
};

/** The JVM has no escapes, but joins adjacent quoted parts. */
function quoteOption(option: string): string {
  return /[\s"']/.test(option) ? `'${option.replaceAll("'", `'"'"'`)}'` : option;
}
