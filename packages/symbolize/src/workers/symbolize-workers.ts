import { availableParallelism } from "node:os";
import { type Binaries, describeDebugSections, type ImageDebugSections } from "@perfloom/binaries";
import { type Address, PerfloomError } from "@perfloom/bytes";
import type { DebugInfo } from "@perfloom/dwarf";
import type { FunctionSymbol } from "@perfloom/elf";
import type { Binary } from "@perfloom/records";
import { locateOffsets } from "../locate-offsets.ts";
import { getBaseFunctionName } from "../symbol-names.ts";
import { RemoteDemangler } from "./remote-demangler.ts";
import { RemoteSession } from "./remote-session.ts";
import { splitIntoShards, WORK_PER_ADDRESS } from "./shards.ts";
import { type Task, ThreadPool } from "./thread-pool.ts";
import type { WorkerResults } from "./worker-results.ts";

/** Each worker holds decoded units, and the main thread's part of the work limits the gain from more. */
const MAX_AUTOMATIC_COUNT = 3;
const MAX_COUNT = 64;
/** One for the main thread, and one that V8's compiler keeps busy. A worker on either costs more time than it saves. */
const RESERVED_CORE_COUNT = 2;
/** The work, as `shards.ts` counts it, that repays a thread's start and the warm-up of its code. */
const MIN_WORK_PER_WORKER = 64 * 2 ** 20;
/** The replay of a smaller recording is over before a worker has started and warmed up. */
const MIN_OVERLAPPED_RECORDING_SIZE = 16_000_000;
const MIN_PREFETCHED_SIZE_PER_WORKER = 16 * 2 ** 20;
/** Loading more at once would hold memory for binaries that have a sample or two. */
const MAX_PREFETCHED_BINARIES = 32;

/** The work on one binary that has been handed to workers. */
export interface Distribution {
  readonly results: WorkerResults;
  /** In address order. What `results` lacks after a shard's `finish` is for the caller to look up. */
  readonly shards: Shard[];
}

interface Shard {
  /** The first address. The shard reaches up to the next one's. */
  readonly start: Address;
  /** Waits for a worker that has taken the shard. */
  finish(): Promise<unknown>;
}

/**
 * Worker threads that decode DWARF and demangle names for `symbolize`. The result never depends on them.
 * Given no `count`, it starts a worker only where that repays its start, and only on a spare core.
 */
export class SymbolizeWorkers implements Disposable {
  readonly #maxCount: number;
  readonly #isAutomatic: boolean;
  readonly #pool = new ThreadPool();
  readonly #demangler = new RemoteDemangler(this.#pool);
  readonly #prefetchedBinaries = new Set<Binary>();
  readonly #prefetchedSymbols = new Set<FunctionSymbol>();
  readonly #prefetchSessions = new Map<ImageDebugSections, RemoteSession | undefined>();
  #prefetchedSize = 0;
  #isReplaying = true;

  constructor(count?: number) {
    if (count !== undefined && !(Number.isInteger(count) && count >= 0 && count <= MAX_COUNT))
      throw new PerfloomError("bad-option", `workers is ${count}; expected an integer from 0 to ${MAX_COUNT}`);
    this.#isAutomatic = count === undefined;
    this.#maxCount = count ?? Math.min(Math.max(availableParallelism() - RESERVED_CORE_COUNT, 0), MAX_AUTOMATIC_COUNT);
  }

  /** How many jobs workers have done. */
  get completedJobCount(): number {
    return this.#pool.completedJobCount;
  }

  /** Starts on the locations that `replay` passes to `onLocations`, for a recording of `recordingSize` bytes. */
  prefetch(
    binaries: Binaries,
    locations: { readonly binary: ArrayLike<number>; readonly offset: ArrayLike<number> },
    binaryRows: readonly Binary[],
    recordingSize: number,
  ): void {
    if (this.#maxCount === 0 || (this.#isAutomatic && recordingSize < MIN_OVERLAPPED_RECORDING_SIZE)) return;
    const offsetsByRow: number[][] = [];
    for (let index = 0; index < locations.binary.length; index++) {
      const row = locations.binary[index]!;
      if (binaryRows[row]!.kind !== "elf") continue;
      offsetsByRow[row] ??= [];
      offsetsByRow[row].push(locations.offset[index]!);
    }
    offsetsByRow.forEach((offsets, row) => {
      const binary = binaryRows[row]!;
      if (this.#prefetchedBinaries.size < MAX_PREFETCHED_BINARIES) this.#prefetchedBinaries.add(binary);
      // `symbolize` asks again, and meets any failure then.
      if (this.#prefetchedBinaries.has(binary))
        this.#prefetchOffsets(binaries, binary, offsets, recordingSize).catch(() => {});
    });
  }

  /** @internal As `demangleNative`. */
  demangle(names: readonly string[]): Promise<readonly string[]> {
    return this.#demangler.demangle(names);
  }

  /** @internal Hands out the lookups of ascending `addresses`, which lie in `symbols`, if that is worth it. */
  distribute(
    sections: ImageDebugSections,
    debugInfo: DebugInfo,
    addresses: Float64Array,
    symbols: readonly (FunctionSymbol | undefined)[],
  ): Distribution | undefined {
    this.#isReplaying = false;
    const prefetched = this.#prefetchSessions.get(sections);
    this.#prefetchSessions.delete(sections);
    if (prefetched) return finishPrefetch(prefetched, addresses, symbols);

    const maxWork = (sections.section("info")?.byteLength ?? 0) + addresses.length * WORK_PER_ADDRESS;
    if (addresses.length === 0 || this.#countWorkers(maxWork) === 0) return undefined;
    const { shards, totalWork } = splitIntoShards(addresses, debugInfo, this.#maxCount + 1);
    const count = Math.min(this.#countWorkers(totalWork), shards.length);
    const session = count > 0 && debugInfo.problems.length === 0 && this.#openSession(sections, debugInfo.codeAtZero);
    if (!session) return undefined;
    for (let index = 0; index < count; index++) session.addThread(index);
    // Workers start from the last shard, and the caller from the first, so it never waits for one to start.
    const tasks = shards.toReversed().map((shard) => session.lookup(shard));
    session.close();
    const createShard = (task: Task<boolean>, index: number): Shard => ({
      start: shards[index]![0]!,
      finish: () => {
        if (this.#isAutomatic) task.cancel();
        return task.result;
      },
    });
    return { results: session.results, shards: tasks.reverse().map(createShard) };
  }

  /** Stops the threads. */
  [Symbol.dispose](): void {
    this.#pool.close();
  }

  #countWorkers(work: number): number {
    return this.#isAutomatic ? Math.min(Math.floor(work / MIN_WORK_PER_WORKER), this.#maxCount) : this.#maxCount;
  }

  #openSession(sections: ImageDebugSections, codeAtZero: boolean): RemoteSession | undefined {
    const descriptor = describeDebugSections(sections);
    return descriptor && new RemoteSession(this.#pool, this.#demangler, descriptor, codeAtZero);
  }

  async #prefetchOffsets(binaries: Binaries, binary: Binary, offsets: number[], recordingSize: number): Promise<void> {
    const image = await binaries.image(binary);
    if ("problem" in image) return;
    const [sections, symbols] = await Promise.all([image.debugSections(), image.symbols()]);
    if (!this.#isReplaying) return;
    const { addressSymbols, sourceAddresses } = locateOffsets(image, symbols, offsets);
    const newSymbols: FunctionSymbol[] = [];
    for (const symbol of addressSymbols) {
      if (!symbol || this.#prefetchedSymbols.has(symbol)) continue;
      this.#prefetchedSymbols.add(symbol);
      newSymbols.push(symbol);
    }
    this.#demangler.prefetch(newSymbols.map(({ name }) => getBaseFunctionName(name)));
    // One worker would need longer for so much DWARF than the replay takes, so it is sharded afterwards.
    const infoSize = sections?.section("info")?.byteLength ?? 0;
    if (!sections || infoSize > Math.max(recordingSize, MIN_WORK_PER_WORKER / 2)) return;
    const session = this.#prefetchSessions.getOrInsertComputed(sections, () => {
      const opened = this.#openSession(sections, false);
      opened?.addThread(this.#selectThread(infoSize));
      return opened;
    });
    session?.prefetch(sourceAddresses);
    session?.prefetchDefinitions(newSymbols);
  }

  /** Binaries share a thread until their DWARF is enough for another. */
  #selectThread(infoSize: number): number {
    this.#prefetchedSize += infoSize;
    const index = this.#isAutomatic
      ? Math.floor(this.#prefetchedSize / MIN_PREFETCHED_SIZE_PER_WORKER)
      : this.#prefetchSessions.size;
    return index % this.#maxCount;
  }
}

/** The worker has decoded most units by now, and so is faster at the remaining addresses than the caller. */
function finishPrefetch(
  session: RemoteSession,
  addresses: Float64Array,
  symbols: readonly (FunctionSymbol | undefined)[],
): Distribution {
  session.prefetch(addresses);
  session.prefetchDefinitions(symbols);
  const done = session.waitForPrefetch().then(() => session.close());
  return { results: session.results, shards: [{ start: Number.NEGATIVE_INFINITY, finish: () => done }] };
}
