import type { Address } from "@perfloom/bytes";
import { Attribute, Tag } from "./constants.ts";
import { Cursor } from "./cursor.ts";
import type { Functions } from "./functions.ts";
import type { RangeIndexes } from "./index-store.ts";
import { LineTable } from "./line-table.ts";
import { RangeIndex } from "./range-index.ts";
import type { SourceFrame, SourceFunction } from "./types.ts";
import type { Unit, UnitEntry } from "./unit.ts";

const MAX_INLINE_DEPTH = 1024;

/** The code of a function, or of a call that was inlined. It is decoded when an address first falls in it. */
interface Scope {
  readonly function: SourceFunction | undefined;
  /** For an inlined call: where it is. */
  readonly call: SourceFrame | undefined;
  /** To the offsets of their entries. */
  inlinedCalls: RangeIndex | undefined;
}

/** Answers lookups in one unit. */
export class UnitCode {
  readonly #unit: Unit;
  readonly #functions: Functions;
  readonly #lines: LineTable;
  /** By the offsets of their entries. */
  readonly #scopes = new Map<number, Scope>();
  readonly #outerSubprograms: RangeIndex;
  /** With those that are nested in types and other functions. It is apart, so that no result depends on earlier lookups. */
  #allSubprograms: RangeIndex | undefined;

  constructor(unit: Unit, functions: Functions) {
    this.#unit = unit;
    this.#functions = functions;
    unit.rangeCount = 0;
    unit.preload();
    let lines: LineTable | undefined;
    const { sequences, subprograms } = this.#loadIndexes("outer", () => {
      lines = new LineTable(unit.skeleton ?? unit);
      return { sequences: lines.sequences, subprograms: this.#indexSubprograms(true) };
    });
    this.#lines = lines ?? new LineTable(unit.skeleton ?? unit, sequences);
    this.#outerSubprograms = subprograms;
  }

  /** Roughly what it holds on to. */
  get byteLength(): number {
    return this.#lines.byteLength + this.#unit.header.size;
  }

  lookup(address: Address): SourceFrame | undefined {
    const outermost = this.#findSubprogram(address);
    const scope = outermost && this.#findInnermostScope(outermost, address);
    const lines = this.#lines;
    const row = lines.find(address, outermost?.function);
    if (row < 0 && !scope) return undefined;
    return {
      function: scope?.function,
      file: row < 0 ? undefined : this.#unit.lineHeader?.path(lines.files[row]!),
      line: row < 0 ? 0 : Math.max(lines.lines[row]!, 0),
      discriminator: row < 0 ? 0 : lines.discriminators[row]!,
      inlinedAt: scope?.call,
    };
  }

  lineStarts(start: Address, end: Address): Address[] {
    const starts = new Set(this.#lines.getRowStarts(start, end));
    // An inlined call can begin or end inside a row. Each look-up opens the calls that are inlined one level deeper.
    const seen = new Set<Scope>();
    for (const address of starts) {
      const outermost = this.#findSubprogram(address);
      for (let scope = outermost, depth = 0; scope && depth < MAX_INLINE_DEPTH; depth++) {
        if (!seen.has(scope)) {
          scope.inlinedCalls?.visit((callStart, callEnd) => {
            for (const bound of [callStart, callEnd]) if (bound >= start && bound < end) starts.add(bound);
          });
        }
        seen.add(scope);
        scope = this.#findInlinedCall(scope, address);
      }
    }
    return [...starts];
  }

  #loadIndexes<Indexes extends RangeIndexes>(name: string, build: () => Indexes): Indexes {
    const { file, header, skeleton } = this.#unit;
    // The addresses of a split unit are in another file.
    return skeleton ? build() : file.indexes.load(`unit ${header.offset} ${name}`, header.size, build);
  }

  /** Most code belongs to functions outside types and other functions, so a `shallow` pass jumps over those. */
  #indexSubprograms(shallow: boolean): RangeIndex {
    const unit = this.#unit;
    const index = new RangeIndex();
    unit.attempt("functions", () => {
      const cursor = new Cursor(unit, unit.root.offset);
      while (cursor.next()) {
        const { tag, hasCode, hasChildren } = cursor.abbreviation;
        if (hasCode && tag === Tag.subprogram) addRanges(index, cursor.entry());
        if (shallow && hasChildren && tag !== Tag.namespace && tag !== Tag.module) cursor.skipChildrenIfLinked();
      }
      if (!cursor.jumped) this.#allSubprograms = index;
    });
    return index;
  }

  #findSubprogram(address: Address): Scope | undefined {
    let offset = this.#outerSubprograms.find(address);
    if (offset === undefined) {
      this.#allSubprograms ??= this.#loadIndexes("all", () => ({ all: this.#indexSubprograms(false) })).all;
      offset = this.#allSubprograms.find(address);
    }
    return offset === undefined ? undefined : this.#getScope(offset, undefined);
  }

  #findInlinedCall(scope: Scope, address: Address): Scope | undefined {
    const offset = scope.inlinedCalls?.find(address);
    return offset === undefined ? undefined : this.#getScope(offset, scope);
  }

  #getScope(offset: number, caller: Scope | undefined): Scope {
    // An integer is a much faster key than the double that an index holds.
    const key = offset < 2 ** 31 ? offset | 0 : offset;
    return this.#scopes.get(key) ?? this.#decodeScope(key, caller);
  }

  #findInnermostScope(outermost: Scope, address: Address): Scope {
    let scope = outermost;
    for (let depth = 0; depth < MAX_INLINE_DEPTH; depth++) {
      const inner = this.#findInlinedCall(scope, address);
      if (!inner) break;
      scope = inner;
    }
    return scope;
  }

  #decodeScope(offset: number, caller: Scope | undefined): Scope {
    const unit = this.#unit;
    const entry = unit.attempt("functions", () => unit.entry(offset));
    const func = unit.attempt("functions", () => {
      const location = caller ? entry && unit.findOrigin(entry) : entry;
      return location && this.#functions.at(location, unit);
    });
    const scope: Scope = {
      function: func,
      call: entry && caller && createCall(entry, caller),
      inlinedCalls: undefined,
    };
    this.#scopes.set(offset, scope);
    if (entry) unit.attempt("inlined calls", () => indexInlinedCalls(entry, scope));
    return scope;
  }
}

function createCall(entry: UnitEntry, caller: Scope): SourceFrame {
  const file = entry.number(Attribute.callFile);
  return {
    function: caller.function,
    file: file === undefined ? undefined : entry.unit.lineHeader?.path(file),
    line: entry.line(Attribute.callLine),
    discriminator: entry.number(Attribute.gnuDiscriminator) ?? 0,
    inlinedAt: caller.call,
  };
}

/** Finds the calls that are inlined directly into a scope, in whatever blocks they are. */
function indexInlinedCalls({ unit, offset }: UnitEntry, scope: Scope): void {
  for (const cursor = new Cursor(unit, offset); cursor.next();) {
    const { tag, hasCode } = cursor.abbreviation;
    if (tag === Tag.inlinedSubroutine && hasCode) {
      scope.inlinedCalls ??= new RangeIndex();
      addRanges(scope.inlinedCalls, cursor.entry());
    }
    if (tag !== Tag.lexicalBlock && tag !== Tag.tryBlock && tag !== Tag.catchBlock) cursor.skipChildren();
  }
}

function addRanges(index: RangeIndex, entry: UnitEntry): void {
  entry.visitRanges((start, end) => index.add(start, end, entry.offset));
}
