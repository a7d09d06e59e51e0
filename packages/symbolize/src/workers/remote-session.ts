import type { DebugDescriptor } from "@perfloom/binaries";
import type { Address } from "@perfloom/bytes";
import type { FunctionSymbol } from "@perfloom/elf";
import { listDefinitionQueries } from "../folding.ts";
import { getBaseFunctionName } from "../symbol-names.ts";
import { decodeFrames } from "./frame-columns.ts";
import type { DefinitionQuery } from "./messages.ts";
import type { RemoteDemangler } from "./remote-demangler.ts";
import type { Task, ThreadPool } from "./thread-pool.ts";
import { getDefinitionKey, WorkerResults } from "./worker-results.ts";

/** The lookups that workers do in the DWARF of one binary. */
export class RemoteSession {
  static #count = 0;
  readonly results = new WorkerResults();
  readonly #id = RemoteSession.#count++;
  readonly #pool: ThreadPool;
  readonly #demangler: RemoteDemangler;
  readonly #source: { readonly descriptor: DebugDescriptor; readonly codeAtZero: boolean };
  readonly #threadIndices = new Set<number>();
  readonly #queuedAddresses = new Set<Address>();
  readonly #queriedSymbols = new Set<Address>();
  #queriesDone: Promise<unknown> | undefined;
  #prefetching: Promise<void> | undefined;

  constructor(pool: ThreadPool, demangler: RemoteDemangler, descriptor: DebugDescriptor, codeAtZero: boolean) {
    this.#pool = pool;
    this.#demangler = demangler;
    this.#source = { descriptor, codeAtZero };
  }

  /** Lets one more thread take this session's jobs. */
  addThread(index: number): void {
    if (this.#threadIndices.has(index)) return;
    this.#threadIndices.add(index);
    this.#pool.send(index, { kind: "open", session: this.#id, ...this.#source });
  }

  /** Queues addresses. One batch runs at a time, so that a busy worker gets few large batches, each in ascending order. */
  prefetch(addresses: Iterable<Address>): void {
    for (const address of addresses) if (!this.results.frames.has(address)) this.#queuedAddresses.add(address);
    if (this.#queuedAddresses.size > 0) this.#prefetching ??= this.#drainQueue();
  }

  /** Asks what it takes to tell the aliases of these symbols from folded functions. */
  prefetchDefinitions(symbols: Iterable<FunctionSymbol | undefined>): void {
    const queries: DefinitionQuery[] = [];
    for (const symbol of symbols) {
      if (!symbol?.aliases || this.#queriedSymbols.has(symbol.address)) continue;
      this.#queriedSymbols.add(symbol.address);
      for (const query of listDefinitionQueries(symbol)) queries.push(query);
    }
    if (queries.length === 0) return;
    const { result } = this.#pool.submit(this.#threadIndices, { kind: "definitions", session: this.#id, queries });
    const stored = result.then((answers) => {
      for (const [index, answer] of answers?.entries() ?? [])
        this.results.definitions.set(getDefinitionKey(...queries[index]!), answer);
    });
    this.#queriesDone = Promise.all([this.#queriesDone, stored]);
  }

  /** Resolves when all that was prefetched has its result. */
  async waitForPrefetch(): Promise<void> {
    await Promise.all([this.#prefetching, this.#queriesDone]);
  }

  /** The task's result is true once `results` has the ascending `addresses`. */
  lookup(addresses: Float64Array): Task<boolean> {
    const { result, cancel } = this.#pool.submit(this.#threadIndices, { kind: "lookup", session: this.#id, addresses });
    const stored = result.then((columns) => {
      if (!columns) return false;
      const frames = decodeFrames(columns);
      for (let index = 0; index < frames.length; index++)
        this.results.frames.set(addresses[index]!, frames[index] ?? null);
      this.#demangler.prefetch(columns.functions.map((row) => getBaseFunctionName(row[2] ?? "")));
      return true;
    });
    return { result: stored, cancel };
  }

  close(): void {
    for (const index of this.#threadIndices) this.#pool.send(index, { kind: "close", session: this.#id });
    this.#threadIndices.clear();
  }

  async #drainQueue(): Promise<void> {
    do {
      const batch = Float64Array.from(this.#queuedAddresses).sort();
      await this.lookup(batch).result;
      for (const address of batch) this.#queuedAddresses.delete(address);
    } while (this.#queuedAddresses.size > 0 && this.#threadIndices.size > 0);
    this.#prefetching = undefined;
  }
}
