import { createHash } from "node:crypto";
import { once } from "node:events";
import { statSync } from "node:fs";
import { createServer } from "node:net";
import { basename, dirname } from "node:path";
import { PerfloomError } from "@perfloom/bytes";

/**
 * Excludes other recorders from `path` until the result is disposed. The lock is an abstract Unix socket,
 * which leaves no file and which the kernel releases even after SIGKILL.
 */
export async function lockOutput(path: string, displayName: string): Promise<Disposable> {
  const { dev, ino } = statSync(dirname(path), { bigint: true });
  const key = createHash("sha256").update(`${dev}/${ino}/${basename(path)}`);
  const server = createServer((socket) => socket.destroy()).unref();
  try {
    await once(server.listen({ path: `\0perfloom-record-${key.digest("hex")}`, exclusive: true }), "listening");
  } catch (error) {
    // A sandbox that has no sockets gets no lock.
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") {
      const cause = "another recording to it is in progress; wait for it, or choose another output";
      throw new PerfloomError("output-busy", `cannot write ${displayName}: ${cause}`);
    }
  }
  return { [Symbol.dispose]: () => void server.close() };
}
