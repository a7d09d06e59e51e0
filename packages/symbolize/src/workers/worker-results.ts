import type { Address } from "@perfloom/bytes";
import type { DebugInfo } from "@perfloom/dwarf";
import type { DecodedFrame } from "../source-frames.ts";

/** What symbolization asks of a `DebugInfo`. */
export interface DebugQueries extends Pick<DebugInfo, "problems" | "definesFunction"> {
  lookup(address: Address): DecodedFrame | undefined;
}

/** The answers that workers have given so far about one binary. */
export class WorkerResults {
  /** Null where no unit describes the address. */
  readonly frames = new Map<Address, DecodedFrame | null>();
  /** By `getDefinitionKey`. */
  readonly definitions = new Map<string, boolean>();

  /** Answers from these results, and else from `debugInfo`. */
  withFallback(debugInfo: DebugInfo): DebugQueries {
    return {
      problems: debugInfo.problems,
      lookup: (address) => {
        const frame = this.frames.get(address);
        return frame === undefined ? debugInfo.lookup(address) : (frame ?? undefined);
      },
      definesFunction: (...query) =>
        this.definitions.get(getDefinitionKey(...query)) ?? debugInfo.definesFunction(...query),
    };
  }
}

export function getDefinitionKey(address: Address, symbolName: string): string {
  return `${address} ${symbolName}`;
}
