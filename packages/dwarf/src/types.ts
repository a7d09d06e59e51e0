/** A position in the source. Lookups that pass through the same inlined call share its frame object. */
export interface SourceFrame {
  /** Undefined where there are lines but no function, as in much assembly. */
  readonly function: SourceFunction | undefined;
  readonly file: string | undefined;
  /** 0 if unknown. */
  readonly line: number;
  readonly discriminator: number;
  /** The call that this code was inlined at. */
  readonly inlinedAt: SourceFrame | undefined;
}

/** A function, or one compiled copy of it. Each property is decoded when it is first read. */
export interface SourceFunction {
  /** Identifies its entry. Outside split units, it is the same in every `DebugInfo` of these sections. */
  readonly id: number;
  /** The mangled name. C functions have none, and gcc leaves it out for C++ functions that are not exported. */
  readonly linkageName: string | undefined;
  /** As written in the source, without scopes. */
  readonly name: string | undefined;
  /** In C++ and Rust, the name after its namespaces, types and enclosing functions. Elsewhere the name. */
  readonly qualifiedName: string | undefined;
  /** Where it is declared. */
  readonly file: string | undefined;
  /** Where it is declared, or 0. */
  readonly line: number;
  /** Whether other units can refer to it, so that its name stands for one function in the whole binary. */
  readonly external: boolean;
  /** Where its code starts; undefined for a function that is inlined at this address. */
  readonly address: number | undefined;
  /** The same object for all the inlined and compiled copies that stem from one declaration. */
  readonly declaration: SourceFunction;
}

/** A part of the debug information that could not be used. */
export interface DebugProblem {
  readonly kind: "spoiled" | "no-split-file" | "no-dwz-file";
  /** A human-readable clause. */
  readonly detail: string;
}
