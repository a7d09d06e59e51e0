import { decodeText, PerfloomError, readAll } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";
import { JitDump, type JitDumpReader, PerfMap, readJitDump } from "../index.ts";
import { createReusingStore } from "./reusing-store.ts";

/** The file becomes one string, and V8's longest is just under 512 MiB. */
const MAX_PERF_MAP_MIB = 500;

/** Opens a dump to read its records in order. There is nothing to close. */
export async function openJitDump(path: string): Promise<JitDumpReader> {
  return readJitDump(openRegularFile(path));
}

/** Indexes a dump to look code up in it. There is nothing to close. */
export function indexJitDump(path: string): JitDump {
  const file = openRegularFile(path);
  return new JitDump(file, path, () => createReusingStore(file));
}

export function readPerfMap(path: string): PerfMap {
  const file = openRegularFile(path);
  if (file.byteLength > MAX_PERF_MAP_MIB * 2 ** 20) {
    throw new PerfloomError("too-large", `${path} exceeds ${MAX_PERF_MAP_MIB} MiB; have the program write a jitdump`);
  }
  return new PerfMap(decodeText(readAll(file)));
}
