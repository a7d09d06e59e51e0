import type { CodeLines } from "../code-list.ts";
import type { JitFunction } from "../jit-function.ts";
import { isCorruptName } from "./baseline-tables.ts";
import type { BaselineFunction, V8Baselines } from "./baselines.ts";
import { getScriptPath } from "./names.ts";
import { encodePosition, type PositionSet } from "./positions.ts";
import type { Script } from "./script.ts";

/** What line tables give as the name of a script that has none. */
const UNNAMED_SCRIPT = "<unknown>";
/** Consecutive positions of one function are rarely further apart. */
const MAX_NEIGHBOUR_LINES = 3;

export interface PositionOrigin {
  /**
   * `unproven`: nothing is known of the position, which is most likely the compiled function's own.
   * `foreign`: it belongs to some inlined function, in this script or another.
   * `misplaced`: its line and column may be of no script, or not of `file`, and must not be shown.
   */
  readonly owner: JitFunction | "unproven" | "foreign" | "misplaced";
  /** The owner's script, or else the likeliest. */
  readonly file: string;
}

/**
 * Tells whose source each row of one optimized function's table is. V8 gives inlined code a line and
 * column but not its function, so that is searched for among the functions whose baseline code has them.
 */
export class V8Origins {
  readonly #baselines: V8Baselines;
  readonly #compiled: JitFunction;
  readonly #lines: CodeLines;
  /** The text of the compiled function's script, if it is known. */
  readonly #source: Script | undefined;
  readonly #compiledPosition: number;
  /** From the compiled function's baseline code, if it has any. Other positions are then not its own. */
  readonly #ownPositions: PositionSet | undefined;
  #inlinedByMaglev: Set<BaselineFunction> | undefined;
  #hasFalsePosition: boolean | undefined;

  constructor(baselines: V8Baselines, compiled: JitFunction, lines: CodeLines, source?: Script) {
    this.#baselines = baselines;
    this.#compiled = compiled;
    this.#lines = lines;
    this.#source = source;
    this.#compiledPosition = encodePosition(compiled.line, compiled.column);
    this.#ownPositions = baselines.getPositions(compiled);
  }

  at(row: number): PositionOrigin {
    return this.#compiled.maglev ? this.#inMaglev(row) : this.#inTurboFan(row);
  }

  /** Most versions write each script's name one row late, so where the name changes, a row may be of either script. */
  #inTurboFan(row: number): PositionOrigin {
    const compiled = this.#compiled;
    const file = this.#getScript(row);
    const nextFile = row + 1 < this.#lines.length ? this.#getScript(row + 1) : compiled.file;
    for (const script of [nextFile, file]) {
      if (script === compiled.file && this.#isOwn(row)) return createOrigin(compiled);
      const owner = this.#findOwner(script, row);
      if (owner) return createOrigin(owner.func);
    }
    if (file !== nextFile) return { owner: "misplaced", file };
    if (file !== compiled.file) return { owner: "foreign", file };

    const isInlined = this.#ownPositions !== undefined || this.#precedesCompiled(row);
    // With no names to go by, a position that only one function has is that function's, whatever its script.
    const owner =
      isInlined && this.#baselines.hasCorruptNames && this.#baselines.findUniqueOwner(this.#getPosition(row));
    if (owner) return createOrigin(owner.func);
    return { owner: isInlined ? "foreign" : "unproven", file };
  }

  /** Maglev looks up all code's character offsets in the compiled function's script, also those of another's. */
  #inMaglev(row: number): PositionOrigin {
    const { file } = this.#compiled;
    if (this.#isOwn(row)) return this.#isChanceHit(row) ? { owner: "misplaced", file } : createOrigin(this.#compiled);
    const owner = this.#findInlinedOwner(row);
    if (owner) return createOrigin(owner.func);
    return { owner: this.#ownPositions || this.#hasInlinedCode() ? "misplaced" : "unproven", file };
  }

  #findInlinedOwner(row: number): BaselineFunction | undefined {
    const owner = this.#findOwner(this.#compiled.file, row);
    if (!owner) return undefined;
    this.#inlinedByMaglev ??= this.#findInlinedByMaglev();
    return this.#inlinedByMaglev.has(owner) ? owner : undefined;
  }

  /** Whether both neighbours of a row are unidentified code at nearby positions, so that it most likely is too. */
  #isChanceHit(row: number): boolean {
    if (!this.#ownPositions || row === 0 || row === this.#lines.length - 1) return false;
    const line = this.#lines.line(row);
    const isNearbyMiss = (other: number) =>
      !this.#isOwn(other) &&
      Math.abs(this.#lines.line(other) - line) <= MAX_NEIGHBOUR_LINES &&
      !this.#findInlinedOwner(other);
    return isNearbyMiss(row - 1) && isNearbyMiss(row + 1);
  }

  /**
   * Without baseline code, another script's offsets show only by lying outside the compiled function's source, or where
   * no token starts. One such row makes all suspect, since the others may hit the function's tokens by chance.
   */
  #hasInlinedCode(): boolean {
    const lines = this.#lines;
    const source = this.#source;
    const isFalse = (row: number) => {
      const [line, column] = [lines.line(row), lines.discriminator(row)];
      if (this.#precedesCompiled(row)) return true;
      return source && !(source.isTokenBoundary(line, column) && source.isInFunction(this.#compiled, line, column));
    };
    this.#hasFalsePosition ??= Array.from({ length: lines.length }).some(
      (_, row) => !this.#isOwn(row) && isFalse(row) && !this.#findInlinedOwner(row),
    );
    return this.#hasFalsePosition;
  }

  /** Another script's offsets hit a function's positions by chance. They do not hit several, and miss none among them. */
  #findInlinedByMaglev(): Set<BaselineFunction> {
    const hits = new Map<BaselineFunction, Set<number>>();
    const misses = new Set<number>();
    for (let row = 0; row < this.#lines.length; row++) {
      if (this.#isOwn(row)) continue;
      const owner = this.#findOwner(this.#compiled.file, row);
      const positions = owner ? hits.getOrInsertComputed(owner, () => new Set()) : misses;
      positions.add(this.#getPosition(row));
    }
    const isMissed = ({ positions: { first, last } }: BaselineFunction) =>
      misses.values().some((position) => first < position && position < last);
    return new Set(hits.keys().filter((owner) => hits.get(owner)!.size > 1 && !isMissed(owner)));
  }

  #findOwner(script: string, row: number): BaselineFunction | undefined {
    return this.#baselines.findOwner(script, this.#getPosition(row));
  }

  #getPosition(row: number): number {
    return encodePosition(this.#lines.line(row), this.#lines.discriminator(row));
  }

  #isOwn(row: number): boolean {
    const position = this.#getPosition(row);
    return position === this.#compiledPosition || this.#ownPositions?.has(position) === true;
  }

  #precedesCompiled(row: number): boolean {
    return this.#getPosition(row) < this.#compiledPosition;
  }

  /** Freed memory may hold the name of another script that is as long as the compiled function's. */
  #getScript(row: number): string {
    const written = this.#lines.file(row);
    const { file } = this.#compiled;
    if (written === file) return file;
    if (written === UNNAMED_SCRIPT) return "";
    const isFreed = isCorruptName(written) || (written.length === file.length && this.#baselines.hasCorruptNames);
    return isFreed ? file : getScriptPath(written);
  }
}

function createOrigin(func: JitFunction): PositionOrigin {
  return { owner: func, file: func.file };
}
