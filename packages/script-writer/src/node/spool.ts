import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { createFileError } from "@perfloom/bytes/node";

/** A sequence of values that holds only the last in memory. The others are in an unlinked temporary file. */
export class Spool<Value> implements Disposable {
  readonly #sizes: number[] = [];
  #descriptor: number | undefined;
  #last: Uint8Array | undefined;

  /** Copies `value`. */
  push(value: Value): void {
    if (this.#last) this.#spill(this.#last);
    this.#last = serialize(value);
  }

  *[Symbol.iterator](): Generator<Value> {
    let position = 0;
    for (const size of this.#sizes) {
      const bytes = Buffer.allocUnsafe(size);
      position += readSync(this.#descriptor!, bytes, 0, size, position);
      yield deserialize(bytes);
    }
    if (this.#last) yield deserialize(this.#last);
  }

  [Symbol.dispose](): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
  }

  #spill(bytes: Uint8Array): void {
    try {
      if (this.#descriptor === undefined) {
        const path = join(tmpdir(), `perfloom-${randomUUID()}`);
        this.#descriptor = openSync(path, "wx+", 0o600);
        unlinkSync(path);
      }
      writeFileSync(this.#descriptor, bytes);
      this.#sizes.push(bytes.length);
    } catch (error) {
      throw createFileError(error, "write", `a temporary file in ${tmpdir()} (TMPDIR)`);
    }
  }
}
