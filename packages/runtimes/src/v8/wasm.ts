// V8 names WebAssembly code by its function's index, and does not say of which module. But each module has a code
// space of its own, which starts with jump tables and is then filled without gaps.
import { lastAtOrBelow } from "@perfloom/bytes";
import type { NamedCode } from "../code-list.ts";
import type { JitFunction } from "../jit-function.ts";
import { parseV8Name } from "./names.ts";

const WASM_TIER = /-\d+-(liftoff|turbofan)$/i;
/** Above the padding between functions, and below the size of the jump tables that start a code space. */
const MAX_GAP = 512;

export function isWasmCode(name: string): boolean {
  return WASM_TIER.test(name.slice(-32));
}

/** One function of one module. */
interface Instance {
  readonly codeSpace: number;
  /** Of the code that was loaded first. */
  readonly size: number;
  isOptimized: boolean;
}

/** Tells apart the WebAssembly functions that have one name and index in different modules. */
export class WasmModules {
  readonly #instanceByAddress = new Map<number, Instance>();
  readonly #instancesById = new Map<string, Instance[]>();

  /** `codes` are all of a process's WebAssembly code, in load order. */
  constructor(codes: readonly NamedCode[]) {
    const findCodeSpace = indexCodeSpaces(codes);
    const instancesInSpace = new Map<string, Instance>();
    for (const { name, address, size } of codes) {
      const id = parseV8Name(name)?.id ?? name;
      const codeSpace = findCodeSpace(address);
      const isOptimized = /turbofan$/i.test(name);
      const instances = this.#instancesById.getOrInsert(id, []);
      const instance = instancesInSpace.getOrInsertComputed(`${codeSpace} ${id}`, () => {
        // A module that outgrows its code space gets another, where optimized code may lie without its first tier.
        const firstTier = isOptimized ? instances.findLast((earlier) => !earlier.isOptimized) : undefined;
        return firstTier ?? instances[instances.push({ codeSpace, size, isOptimized }) - 1]!;
      });
      instance.isOptimized ||= isOptimized;
      this.#instanceByAddress.set(address, instance);
    }
  }

  /** `func`, whose code starts at `address`, with its module's number if another module has a function of its id. */
  qualify(func: JitFunction, address: number): JitFunction {
    const instance = this.#instanceByAddress.get(address);
    if (!instance) return func;
    const suffix = this.#instancesById.get(func.id)!.length > 1 ? ` (module ${instance.codeSpace})` : "";
    // An index alone says nothing in another process, which may have loaded other modules.
    const size = func.name.startsWith("wasm-function[") ? `-${instance.size}` : "";
    return { ...func, id: func.id + size + suffix, name: func.name + suffix };
  }
}

/** Numbers the code spaces from 1, in the order in which they are first looked up. */
function indexCodeSpaces(codes: readonly NamedCode[]): (address: number) => number {
  const starts: number[] = [];
  let end = -Infinity;
  for (const { address, size } of codes.toSorted((a, b) => a.address - b.address)) {
    if (address > end + MAX_GAP) starts.push(address);
    end = Math.max(end, address + size);
  }
  const numbers = new Map<number, number>();
  return (address) => numbers.getOrInsert(lastAtOrBelow(starts, address), numbers.size + 1);
}
