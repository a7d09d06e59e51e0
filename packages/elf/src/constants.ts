/** `e_type`. */
export const FileType = { Relocatable: 1, Executable: 2, Shared: 3, Core: 4 } as const;

/** `e_machine`, for the machines that need special care. */
export const Machine = { Arm: 40, X86_64: 62, AArch64: 183 } as const;

/** `p_type`. */
export const SegmentType = { Load: 1, Dynamic: 2, Note: 4, EhFrameHeader: 0x6474e550 } as const;

/** `p_flags`. */
export const SegmentFlag = { Execute: 1, Write: 2, Read: 4 } as const;

/** `sh_type`. */
export const SectionType = {
  Null: 0,
  Symbols: 2,
  Strings: 3,
  Relocations: 4,
  Note: 7,
  NoBits: 8,
  DynamicSymbols: 11,
  SymbolSections: 18,
  SymbolVersions: 0x6fffffff,
} as const;

/** `sh_flags`. */
export const SectionFlag = { Write: 1, Allocate: 2, Execute: 4, Compressed: 0x800 } as const;

/** In a 16-bit count or section index: the true value is kept elsewhere. */
export const ESCAPED = 0xffff;
