/** The function behind a name that a runtime gave to its code. */
export interface JitFunction {
  /** The `name` of its `JitCompiler`. Undefined for names of no known form, which are left as they are. */
  readonly runtime: string | undefined;
  /** The same for every compilation of one function. */
  readonly id: string;
  /** Empty for an anonymous function. */
  readonly name: string;
  /** The script's path or URL; empty if unknown. */
  readonly file: string;
  /** Where it is declared, counting from 1; 0 if unknown. */
  readonly line: number;
  readonly column: number;
  /** Whether this compilation may hold the inlined code of other functions. */
  readonly optimized: boolean;
  /** Whether Maglev optimized it, whose tables do not say in which script inlined code lies. */
  readonly maglev: boolean;
}

/** A function of which no position is known. */
export function createJitFunction(runtime: string | undefined, id: string, name = id, file = ""): JitFunction {
  return { runtime, id, name, file, line: 0, column: 0, optimized: false, maglev: false };
}
