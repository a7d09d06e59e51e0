import type { DecodedFunction } from "./source-frames.ts";
import { isMangled, mayBeStatic, stripVariant } from "./symbol-names.ts";

/** What is known of a function from one unit or one symbol. */
export interface FunctionInfo {
  name: string;
  /** The qualified name stands in where there is none. */
  linkageName: string;
  file: string | undefined;
  line: number;
  /** Undefined if only a symbol tells of it. */
  readonly source: DecodedFunction | undefined;
  /** Whether `linkageName` is a real one. */
  linked: boolean;
  /** Whether its symbol is that of a piece or copy, such as `.cold`. */
  piece: boolean;
  /** Looks up the source file that the symbol table lists a static function under. */
  listedFile?: () => string | undefined;
}

/**
 * Makes the function infos of one function equal, and those of different functions unequal. Each unit
 * declares its functions anew, and a function may have DWARF or a linkage name in only some.
 */
export function mergeFunctionInfos(infos: readonly FunctionInfo[]): void {
  const unlinkedLines = new Set(infos.filter((info) => !info.linked).map((info) => info.line));
  const candidates = infos.filter((info) => info.line > 0 && unlinkedLines.has(info.line));
  for (const group of groupDuplicates(candidates, ({ line, file, source }) => `${line} ${file} ${source?.name}`))
    shareNames(group);
  for (const namesakes of groupDuplicates(infos, getNameKey)) mergeNamesakes(namesakes);
}

/** The groups of two or more function infos that share a key. */
function groupDuplicates<Key>(
  infos: readonly FunctionInfo[],
  getKey: (info: FunctionInfo) => Key | undefined,
): FunctionInfo[][] {
  const groups = Map.groupBy(infos, getKey);
  groups.delete(undefined);
  return [...groups.values()].filter((group) => group.length > 1);
}

/** The variants of a constructor differ in their symbols alone. Instances of a Rust generic do too, and stay apart. */
function getNameKey({ name, linkageName }: FunctionInfo): string {
  return isMangled(linkageName) ? `${stripVariant(linkageName)} ${name}` : linkageName;
}

/** Among function infos of one line and short name, gives those without a linkage name that of their match from another unit. */
function shareNames(infos: readonly FunctionInfo[]): void {
  // gcc spells the types of different lambdas alike, so equal names prove nothing for templates that take them.
  const unlinked = infos.filter((info) => !info.linked && !info.linkageName.includes("<lambda"));
  const linked = infos.filter((info) => info.linked);
  if (unlinked.length === 0 || linked.length === 0) return;
  // Scopes are costly to find, so this comes last.
  for (const matches of groupDuplicates([...linked, ...unlinked], (info) => info.source?.qualifiedName)) {
    const model = matches[0]!;
    if (!model.linked || matches.some((info) => info.linked && info.name !== model.name)) continue;
    for (const info of matches) if (!info.linked) copyIdentity(model, info);
  }
}

function mergeNamesakes(infos: readonly FunctionInfo[]): void {
  const described = infos.filter((info) => info.source);
  const external = selectBest(described.filter(isUnique));
  const locals = described.filter((info) => !isUnique(info));
  for (const info of described) if (external && isUnique(info)) copyIdentity(external, info);
  for (const sameFile of groupDuplicates(locals, (info) => info.file ?? "")) mergeLocals(sameFile);

  const symbols = infos.filter((info) => !info.source);
  if (!external && locals.length === 0) separateStatics(symbols);
  const onlyLocal = locals.every((info) => info.file === locals[0]!.file) ? locals[0] : undefined;
  const byFile = new Map(symbols.map((info) => [info.file, info]));
  for (const info of symbols) {
    // A plain symbol that shares its name with a static function may be another, from a file without DWARF.
    const local = info.piece || isMangled(info.linkageName) ? onlyLocal : undefined;
    copyIdentity(external ?? local ?? byFile.get(info.file)!, info);
  }
}

/** Without DWARF, only the symbol table's files tell static functions of one name apart. */
function separateStatics(symbols: readonly FunctionInfo[]): void {
  if (!mayBeStatic(symbols[0]!.linkageName)) return;
  const listed = symbols.map((info) => info.listedFile?.());
  const wholeIn = new Set(listed.filter((_, index) => !symbols[index]!.piece));
  // The pieces of a global function are static too.
  const files = listed.map((file) => (wholeIn.has(undefined) && !wholeIn.has(file) ? undefined : file));
  if (new Set(files).size === 1) return;
  for (const [index, info] of symbols.entries()) info.file ??= files[index];
}

/** Whether its name stands for one function in the whole binary. */
function isUnique({ source, linked, linkageName }: FunctionInfo): boolean {
  return Boolean(source?.external) && (linked || linkageName === source?.name);
}

/** Overloads and lambdas without linkage names have nothing but their lines to tell them apart. */
function mergeLocals(infos: readonly FunctionInfo[]): void {
  const model = selectBest(infos)!;
  if (model.linked || infos.every((info) => info.line === model.line)) {
    for (const info of infos) copyIdentity(model, info);
    return;
  }
  for (const info of infos) {
    info.name = `${info.name} [line ${info.line}]`;
    info.linkageName = info.name;
  }
}

/** One with code of its own knows where the function is defined, and what its symbol is. */
function selectBest(infos: readonly FunctionInfo[]): FunctionInfo | undefined {
  return infos.find((info) => info.source?.address !== undefined) ?? infos.find((info) => info.file) ?? infos[0];
}

function copyIdentity({ name, linkageName, file, line, linked }: FunctionInfo, info: FunctionInfo): void {
  Object.assign(info, { name, linkageName, file, line, linked });
}
