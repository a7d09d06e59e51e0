/** What holds a piece of code. It decides what `LocationTable.offset` counts from. */
export type BinaryKind =
  /** An executable or library; offsets are into the file. */
  | "elf"
  /** Offsets are into its image. */
  | "vdso"
  /** Offsets count from `Binary.anchor`, so that they hold wherever the kernel was loaded. */
  | "kernel"
  /** A kernel module; offsets count from `Binary.anchor`, its start. */
  | "module"
  /** One function that the kernel announced, such as a BPF program. `path` is its name. */
  | "ksymbol"
  /** Offsets are those of the code's bytes in the dump file. */
  | "jitdump"
  /** Executable memory with no file, which a perf map file may name; offsets are addresses. */
  | "anonymous"
  /** Addresses that no mapping covers; the offset is 0 in stacks, and the address in branches. */
  | "unknown"
  /** Not code: the root that truncated stacks hang under. `path` is its label. */
  | "marker";

/** The kinds whose code comes from an ELF image, and so may have a build id. */
export const IMAGE_KINDS: ReadonlySet<BinaryKind> = new Set(["elf", "vdso", "kernel", "module"]);

export interface Binary {
  readonly kind: BinaryKind;
  /** As recorded, such as `/usr/lib/libc.so.6` or `[kernel.kallsyms]`. */
  readonly path: string;
  /** In lower-case hex. A recording holds at most 20 bytes of it, and old ones pad it with zeros. */
  readonly buildId?: string;
  /** A process that mapped it. */
  readonly pid?: number;
  /** For generated code in a symbolized profile: the runtime that generated it, or `jit` if that is unknown. */
  readonly runtime?: string;
  /** The file's identity as the kernel saw it. */
  readonly inode?: { readonly major: number; readonly minor: number; readonly number: number };
  /** Its executable mappings in the first process that mapped it. They tell apart files that share a build id. */
  readonly mappings?: readonly FileMapping[];
  /** For anonymous memory that came with a fork: the parent's, whose perf map holds if the child has none. */
  readonly inheritedFrom?: Binary;
  /** Another file took its path during the recording, so what is found there is not it. */
  readonly replaced?: boolean;
  /** After it was mapped, the recording ran a program that can overwrite a file and preserve a timestamp, as `cp -p` does. */
  readonly precedesCopy?: boolean;
  /** When it was first mapped, in nanoseconds on the recording's clock. */
  readonly mappedAt?: number;
  /** For the kernel and its modules: the run-time address (low 53 bits) of offset 0, and the symbol there. */
  readonly anchor?: { readonly address: number; readonly symbol?: string };
  readonly origin?: Origin;
}

export interface FileMapping {
  /** The run-time address (low 53 bits). */
  readonly start: number;
  readonly length: number;
  readonly fileOffset: number;
}

/** Where and when a recording was made, which decides whether this machine's files may name its code. */
export interface Origin {
  readonly hostname?: string;
  readonly osRelease?: string;
  /** As `uname -m` gives it. */
  readonly arch?: string;
  /** The recording's own path; side files may be beside it. */
  readonly path?: string;
  /** When the recording was last written, in milliseconds since 1970. Unknown for a stream. */
  readonly writtenAt?: number;
  /** The time of the last sample, in nanoseconds on the recording's clock, which relates that clock to `writtenAt`. */
  readonly lastSampleAt?: number;
  /** The user who owns the recording. */
  readonly uid?: number;
}
