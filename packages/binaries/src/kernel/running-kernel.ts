import { closeSync, existsSync, openSync, readFileSync, readSync, readv } from "node:fs";
import { endianness } from "node:os";
import { promisify } from "node:util";
import { withRoom } from "@perfloom/bytes";
import { parseNotes } from "@perfloom/elf";
import { buildIdInNotes, sameBuildId } from "@perfloom/elf-buildid";
import type { Binary } from "@perfloom/records";
import type { IndexCache } from "../cache/index-cache.ts";
import { ranOnThisKernel } from "../host.ts";
import { problem } from "../problems.ts";
import type { Problem } from "../types.ts";
import { Kallsyms } from "./kallsyms.ts";

/**
 * The kernel generates its list a page at a time, and a read of more than that comes back short. Reads that
 * are shorter by the longest line are filled, so one `readv` on another thread can do a thousand of them.
 */
const CHUNK_SIZE = 3456;
const CHUNKS_PER_CALL = 1024;

export function readRunningKernelId(): string | undefined {
  return readBuildIdFromNotesFile("/sys/kernel/notes");
}

/** Whether the kernel or module that runs here is the recorded one: by build id, or else by host and release. */
export function isRunning(binary: Binary, runningId: string | undefined): boolean {
  return binary.buildId && runningId ? sameBuildId(binary.buildId, runningId) : ranOnThisKernel(binary);
}

export function readRunningModuleId(name: string): string | undefined {
  return readBuildIdFromNotesFile(`/sys/module/${name}/notes/.note.gnu.build-id`);
}

export async function readRunningKallsyms(cache?: IndexCache): Promise<Kallsyms | Problem> {
  const key = cache && getKallsymsKey();
  const cached = key && cache.readBytes(key);
  if (cached) return new Kallsyms(cached, { fromKernel: true });
  let text: Uint8Array;
  try {
    text = await readInChunks("/proc/kallsyms");
  } catch {
    return problem("kernel-hidden", "/proc/kallsyms cannot be read");
  }
  const list = new Kallsyms(text, { fromKernel: true });
  if (list.isHidden) return problem("kernel-hidden", "/proc/kallsyms hides its addresses from this user");
  if (key && key === getKallsymsKey()) cache.writeBytes(key, text);
  return list;
}

/** All that the list depends on: the boot, the loaded modules, and whether this user may see addresses. */
function getKallsymsKey(): string | undefined {
  try {
    const bootId = readFileSync("/proc/sys/kernel/random/boot_id", "latin1");
    const moduleLines = existsSync("/proc/modules") ? readFileSync("/proc/modules", "latin1").match(/.+/g) : [];
    const modules = (moduleLines ?? []).map((line) => {
      // The other fields are the reference count and the dependents, which change while it stays loaded.
      const [name, size, , , state, address] = line.split(" ");
      return { name, size, state, address, buildId: readRunningModuleId(name!) };
    });
    if (modules.some(({ buildId }) => !buildId)) return undefined;
    return JSON.stringify(["kallsyms", bootId, readRunningKernelId(), modules, readFirstChunk("/proc/kallsyms")]);
  } catch {
    return undefined;
  }
}

function readFirstChunk(path: string): string {
  const descriptor = openSync(path, "r");
  try {
    const chunk = Buffer.alloc(CHUNK_SIZE);
    return chunk.toString("latin1", 0, readSync(descriptor, chunk));
  } finally {
    closeSync(descriptor);
  }
}

async function readInChunks(path: string): Promise<Uint8Array> {
  const descriptor = openSync(path, "r");
  try {
    let text = new Uint8Array(3 * CHUNK_SIZE * CHUNKS_PER_CALL);
    for (let size = 0; ;) {
      text = withRoom(text, size + CHUNK_SIZE * CHUNKS_PER_CALL);
      const chunks = Array.from({ length: CHUNKS_PER_CALL }, (_, index) =>
        text.subarray(size + index * CHUNK_SIZE, size + (index + 1) * CHUNK_SIZE),
      );
      const { bytesRead } = await promisify(readv)(descriptor, chunks);
      if (bytesRead === 0) return text.subarray(0, size);
      size += bytesRead;
    }
  } finally {
    closeSync(descriptor);
  }
}

function readBuildIdFromNotesFile(path: string): string | undefined {
  try {
    return buildIdInNotes(parseNotes(readFileSync(path), endianness() === "LE"));
  } catch {
    return undefined; // Containers often lack /sys.
  }
}
