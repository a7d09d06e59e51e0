import { orError, PerfloomError } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";
import { buildIdOf } from "../read.ts";

export * from "../index.ts";

/** The build id of the ELF file at `path` in lower-case hex, or undefined if it has none. */
export function readBuildId(path: string): string | undefined {
  const file = openRegularFile(path);
  const id = orError(() => buildIdOf(file));
  if (!(id instanceof PerfloomError)) return id;
  if (!id.code.endsWith("-elf")) throw id;
  const fix = id.code === "not-elf" ? "name an executable, library or debug file" : "get a complete copy";
  throw new PerfloomError(id.code, `cannot read the build id of ${path}: ${id.message}; ${fix}`, { cause: id });
}
