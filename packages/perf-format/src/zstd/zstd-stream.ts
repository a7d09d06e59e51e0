import { PerfloomError } from "@perfloom/bytes";
import { ZSTDDecoder } from "zstddec/stream";

/** The part of libzstd's API that zstddec's WebAssembly exports. */
export interface Libzstd {
  memory: WebAssembly.Memory;
  malloc(size: number): number;
  free(pointer: number): void;
  ZSTD_createDCtx(): number;
  ZSTD_freeDCtx(context: number): void;
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

let library: Libzstd | undefined;

/**
 * zstddec's own stream call needs all input at once, ignores errors, and holds back the end of a
 * frame that is never finished, as perf's are. So libzstd is called directly. zstddec initializes
 * once for all its users, which is why the build gives this package a copy of its own.
 */
export async function loadLibzstd(): Promise<Libzstd> {
  class Loader extends ZSTDDecoder {
    override _init({ instance }: WebAssembly.WebAssemblyInstantiatedSource): void {
      library = instance.exports as unknown as Libzstd;
      ZSTDDecoder.prototype._init({ instance } as WebAssembly.WebAssemblyInstantiatedSource);
    }
  }
  await new Loader().init();
  if (!library) throw new Error("zstddec/stream was initialized by other code first");
  return library;
}

/** A compressed record's payload is smaller than this. */
const INPUT_SIZE = 2 ** 16;
/** The largest zstd block. */
const OUTPUT_SIZE = 2 ** 17;
/** ZSTD_inBuffer and ZSTD_outBuffer are each a pointer, a size and a position. */
const BUFFER_STRUCT_SIZE = 12;

/** One zstd stream, which need not end. */
export class ZstdStream {
  readonly #zstd: Libzstd;
  readonly #context: number;
  readonly #memory: number;

  constructor(zstd: Libzstd) {
    this.#zstd = zstd;
    this.#context = zstd.ZSTD_createDCtx();
    this.#memory = zstd.malloc(2 * BUFFER_STRUCT_SIZE + INPUT_SIZE + OUTPUT_SIZE);
    if (!this.#context || !this.#memory) throw new PerfloomError("bad-zstd", "there is no memory to decompress it");
  }

  /** Gives all that `input` completes. Each piece is valid until the next is asked for. */
  *push(input: Uint8Array): Generator<Uint8Array, void> {
    const zstd = this.#zstd;
    const structs = this.#memory;
    const inputOffset = structs + 2 * BUFFER_STRUCT_SIZE;
    const outputOffset = inputOffset + INPUT_SIZE;
    new Uint8Array(zstd.memory.buffer).set(input, inputOffset);
    for (let used = 0, made = OUTPUT_SIZE; used < input.length || made === OUTPUT_SIZE;) {
      // The memory may grow in any call, which ends all views of it.
      new Uint32Array(zstd.memory.buffer, structs, 6).set([
        inputOffset,
        input.length,
        used,
        outputOffset,
        OUTPUT_SIZE,
        0,
      ]);
      const result = zstd.ZSTD_decompressStream(this.#context, structs + BUFFER_STRUCT_SIZE, structs);
      if (result < 0) throw new PerfloomError("bad-zstd", "its zstd data is corrupt");
      const after = new Uint32Array(zstd.memory.buffer, structs, 6);
      used = after[2]!;
      made = after[5]!;
      yield new Uint8Array(zstd.memory.buffer, outputOffset, made);
    }
  }

  free(): void {
    this.#zstd.ZSTD_freeDCtx(this.#context);
    this.#zstd.free(this.#memory);
  }
}
