import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { PerfloomError } from "@perfloom/bytes";
import { createFileError, hasReplacementCharacter, registerTemporaryPath } from "@perfloom/bytes/node";

/** Writes images to a staging directory, and moves them to their directory on `commit`. */
export class ImageDirectory {
  readonly path: string;
  readonly #names = new Set<string>();
  #staging: { path: string; remove: () => void } | undefined;

  constructor(path: string) {
    this.path = resolve(path);
    if (hasReplacementCharacter(this.path)) {
      throw new PerfloomError(
        "not-utf8",
        `cannot write images to ${this.path}: the path is not valid UTF-8; choose another directory`,
      );
    }
    if (existsSync(this.path) && !statSync(this.path).isDirectory()) {
      throw new PerfloomError("not-a-folder", `cannot write images to ${path}: it is not a directory; choose another`);
    }
  }

  /** Returns the path that the image will have. Like perf's, it is named for its process and code index. */
  add(pid: number, codeIndex: bigint, bytes: Uint8Array): string {
    let name = `jitted-${pid}-${codeIndex}.so`;
    // A process may have several dumps, and some JITs give all their code one index.
    if (this.#names.has(name)) name = `jitted-${pid}-${codeIndex}-${this.#names.size}.so`;
    this.#names.add(name);
    // The images hold the program's code, and are as private as a recording.
    this.#withWriteError(() => writeFileSync(`${this.#stagingPath()}/${name}`, bytes, { mode: 0o600 }));
    return `${this.path}/${name}`;
  }

  /** Files that are there already stay, unless they have an image's name. */
  commit(): void {
    const staging = this.#staging?.path;
    if (staging === undefined) return;
    this.#withWriteError(() => {
      if (!existsSync(this.path)) renameSync(staging, this.path);
      else for (const name of readdirSync(staging)) renameSync(join(staging, name), join(this.path, name));
    });
    this.discard();
  }

  /** Removes whatever has not been committed. */
  discard(): void {
    this.#staging?.remove();
    this.#staging = undefined;
  }

  #stagingPath(): string {
    if (!this.#staging) {
      // Inside the directory if that exists, as it may be another file system than its parent.
      const parent = existsSync(this.path) ? this.path : dirname(this.path);
      mkdirSync(parent, { recursive: true });
      const path = mkdtempSync(join(parent, `.${basename(this.path).slice(0, 48)}.`));
      this.#staging = { path, remove: registerTemporaryPath(path) };
    }
    return this.#staging.path;
  }

  #withWriteError(action: () => void): void {
    try {
      action();
    } catch (error) {
      throw createFileError(error, "write", this.path);
    }
  }
}
