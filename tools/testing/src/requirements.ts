import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const repositoryRoot = fileURLToPath(new URL("../../..", import.meta.url));

/** A path in the directory of public recordings and checks that lies beside the repository. */
export function getSharedPath(...parts: string[]): string {
  return resolve(repositoryRoot, "../shared", ...parts);
}

/** Where a program on PATH is. An absolute path stands for itself. */
export function findProgram(program: string): string | undefined {
  const directories = program.startsWith("/") ? [""] : (process.env.PATH ?? "").split(delimiter);
  return directories.map((directory) => join(directory, program)).find(existsSync);
}

/**
 * For `describe.skipIf(isMissingPrerequisite("perf", getSharedPath("cases")))`: whether any of these programs or
 * absolute paths is missing. In CI that is a failure instead, so that nothing is skipped there.
 */
export function isMissingPrerequisite(...needs: string[]): boolean {
  const missing = needs.filter((need) => !findProgram(need));
  if (missing.length === 0) return false;
  if (process.env.CI) throw new Error(`CI must provide ${missing.join(", ")}`);
  console.warn(`Skipping tests that need ${missing.join(", ")}`);
  return true;
}
