export { type AnnotateOptions, annotate } from "./annotate.ts";
export { Annotator, type AnnotatorOptions, type SymbolDisassembly } from "./annotator.ts";
export { getRecordedArchitecture, type MachineCode, readMachineCode } from "./machine-code.ts";
export { type SourceOptions, SourceReader, type SourceReference } from "./source-reader.ts";
