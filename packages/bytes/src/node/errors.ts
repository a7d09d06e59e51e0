import { getSystemErrorMap } from "node:util";
import type { SystemErrorCode } from "../error-codes.ts";
import { PerfloomError } from "../errors.ts";
import { hasReplacementCharacter } from "./paths.ts";

const ADVICE_BY_CODE: Record<string, string> = {
  ENOENT: "check the path",
  ENOTDIR: "check the path",
  EISDIR: "name a file",
  EACCES: "check its owner and permissions",
  EPERM: "check its owner and permissions",
  EROFS: "choose another directory",
  ENOSPC: "free some space or choose another directory",
  EDQUOT: "free some space or choose another directory",
};

/** Converts a system call error to a `PerfloomError` with advice, keeping its code (`ENOENT`…). Other errors pass through. */
export function createFileError(error: unknown, verb: "read" | "write", path: string): unknown {
  const { errno } = error as NodeJS.ErrnoException;
  const known = errno === undefined ? undefined : getSystemErrorMap().get(errno);
  if (!known) return error;
  const [code, cause] = known as [SystemErrorCode, string];
  if (code === "ENOENT" && hasReplacementCharacter(path)) {
    const message = `cannot ${verb} ${path}: the path is not valid UTF-8; rename it, or use a symbolic link to it`;
    return new PerfloomError(code, message, { cause: error });
  }
  const advice = code in ADVICE_BY_CODE ? `; ${ADVICE_BY_CODE[code]}` : "";
  return new PerfloomError(code, `cannot ${verb} ${path}: ${cause}${advice}`, { cause: error });
}
