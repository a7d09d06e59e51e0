// The numbers of the DWARF standard and its GNU and LLVM extensions, as far as they are used here.

export const Tag = {
  classType: 0x02,
  lexicalBlock: 0x0b,
  compileUnit: 0x11,
  structureType: 0x13,
  unionType: 0x17,
  enumerationType: 0x04,
  inlinedSubroutine: 0x1d,
  module: 0x1e,
  catchBlock: 0x25,
  subprogram: 0x2e,
  tryBlock: 0x32,
  namespace: 0x39,
  skeletonUnit: 0x4a,
} as const;

export const Attribute = {
  sibling: 0x01,
  name: 0x03,
  lineProgram: 0x10,
  lowPc: 0x11,
  highPc: 0x12,
  language: 0x13,
  compilationDirectory: 0x1b,
  inline: 0x20,
  abstractOrigin: 0x31,
  declarationFile: 0x3a,
  declarationLine: 0x3b,
  declaration: 0x3c,
  external: 0x3f,
  specification: 0x47,
  ranges: 0x55,
  callFile: 0x58,
  callLine: 0x59,
  linkageName: 0x6e,
  stringOffsetsBase: 0x72,
  addressBase: 0x73,
  rangeListsBase: 0x74,
  dwoName: 0x76,
  gnuDwoId: 0x2131,
  gnuRangesBase: 0x2132,
  gnuDiscriminator: 0x2136,
} as const;

/** Attributes from before the standard had them, and their standard replacements. */
export const STANDARD_ATTRIBUTES = new Map<number, number>([
  [0x2007, Attribute.linkageName],
  [0x2130, Attribute.dwoName],
  [0x2133, Attribute.addressBase],
]);

export const Form = {
  addr: 0x01,
  block2: 0x03,
  block4: 0x04,
  data2: 0x05,
  data4: 0x06,
  data8: 0x07,
  string: 0x08,
  block: 0x09,
  block1: 0x0a,
  data1: 0x0b,
  flag: 0x0c,
  sdata: 0x0d,
  strp: 0x0e,
  udata: 0x0f,
  refAddr: 0x10,
  ref1: 0x11,
  ref2: 0x12,
  ref4: 0x13,
  ref8: 0x14,
  refUdata: 0x15,
  indirect: 0x16,
  secOffset: 0x17,
  exprloc: 0x18,
  flagPresent: 0x19,
  strx: 0x1a,
  addrx: 0x1b,
  refSup4: 0x1c,
  strpSup: 0x1d,
  data16: 0x1e,
  lineStrp: 0x1f,
  refSig8: 0x20,
  implicitConst: 0x21,
  loclistx: 0x22,
  rnglistx: 0x23,
  refSup8: 0x24,
  strx1: 0x25,
  strx2: 0x26,
  strx3: 0x27,
  strx4: 0x28,
  addrx1: 0x29,
  addrx2: 0x2a,
  addrx3: 0x2b,
  addrx4: 0x2c,
  gnuAddrIndex: 0x1f01,
  gnuStrIndex: 0x1f02,
  gnuRefAlt: 0x1f20,
  gnuStrpAlt: 0x1f21,
  llvmAddrxOffset: 0x2001,
} as const;

export const UnitType = { compile: 1, type: 2, partial: 3, skeleton: 4, splitCompile: 5, splitType: 6 } as const;

/** C++ in its editions, Objective-C++ and Rust. */
export const SCOPED_LANGUAGES: ReadonlySet<number> = new Set([0x04, 0x19, 0x1a, 0x21, 0x2a, 0x2b, 0x3a, 0x11, 0x1c]);

/** `DW_LANG_Assembly`, and the `DW_LANG_Mips_Assembler` that assemblers write for any machine. */
export const ASSEMBLY_LANGUAGES: ReadonlySet<number> = new Set([0x31, 0x8001]);
