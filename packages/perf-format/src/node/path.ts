import { fileURLToPath } from "node:url";
import { PerfloomError } from "@perfloom/bytes";

export function toPath(path: string | URL): string {
  if (typeof path === "string") return path;
  try {
    return fileURLToPath(path);
  } catch (cause) {
    throw new PerfloomError("bad-option", `${path} is not the URL of a local file; pass a path or a file: URL`, {
      cause,
    });
  }
}
