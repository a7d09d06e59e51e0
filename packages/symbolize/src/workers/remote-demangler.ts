import { demangleNative } from "../demangle.ts";
import { isMangled } from "../symbol-names.ts";
import type { ThreadPool } from "./thread-pool.ts";

/** Demangles on the first worker, ahead of need where it can. */
export class RemoteDemangler {
  readonly #pool: ThreadPool;
  /** Undefined for a name that has been sent, and has no result. */
  readonly #demangled = new Map<string, string | undefined>();
  #allDone: Promise<unknown> = Promise.resolve();

  constructor(pool: ThreadPool) {
    this.#pool = pool;
  }

  prefetch(candidates: Iterable<string>): void {
    const names: string[] = [];
    for (const name of candidates) {
      if (this.#demangled.has(name) || !isMangled(name)) continue;
      this.#demangled.set(name, undefined);
      names.push(name);
    }
    if (names.length === 0) return;
    const stored = this.#pool.submit([0], { kind: "demangle", names }).result.then((results) => {
      for (const [index, result] of results?.entries() ?? []) this.#demangled.set(names[index]!, result);
    });
    this.#allDone = Promise.all([this.#allDone, stored]);
  }

  /** As `demangleNative`. It uses a worker only if that has loaded the demangler already. */
  async demangle(names: readonly string[]): Promise<readonly string[]> {
    if (this.#demangled.size === 0 || !names.some(isMangled)) return demangleNative(names);
    this.prefetch(names);
    await this.#allDone;
    const remaining = (await demangleNative(names.filter((name) => !this.#demangled.get(name)))).values();
    return names.map((name) => this.#demangled.get(name) || remaining.next().value!);
  }
}
