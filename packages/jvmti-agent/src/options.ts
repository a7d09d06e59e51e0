import { resolve } from "node:path";
import { PerfloomError } from "@perfloom/bytes";

/** The JVM options that start `library` with its dump in `directory`, and keep the frame pointers that stacks need. */
export function jvmOptions(library: string, directory: string): string[] {
  if (library.includes("=")) {
    const advice = "set XDG_CACHE_HOME to a path without one";
    throw new PerfloomError("bad-agent-path", `a JVM cannot load ${library}, as its path holds a "="; ${advice}`);
  }
  return [`-agentpath:${library}=dir=${resolve(directory)}`, "-XX:+PreserveFramePointer"];
}
