import { type InlineChains, inlineChains, isGenerated, numbered } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";
import { getBinaryCategory } from "./categories.ts";
import { createComputedColumn, createConstantColumn, createNullableColumn, createNumberColumn } from "./json.ts";
import type { Library } from "./libraries.ts";

const RESOURCE_TYPE_LIBRARY = 1;

/** The index of each string in `shared.stringArray`, in insertion order. */
export type StringTable = Map<string, number>;

/**
 * The tables that all threads share. A frame is a site of `inlineChains`; functions, resources, native symbols and
 * sources keep the rows that they have in the profile. `stackRows` maps each of the profile's stacks to the file's.
 */
export function createSharedTables(profile: Profile, libraries: readonly Library[], strings: StringTable) {
  const chains = inlineChains(profile);
  const sourceFiles = findSourceFiles(profile, chains);
  const { stackTable, stackRows } = createStackTable(profile, chains);
  const internStrings = (texts: readonly string[]) =>
    createNumberColumn(Int32Array.from(texts, (text) => numbered(strings, text)));
  const { functions, binaries, files, sources } = profile;
  const functionNames = Int32Array.from(functions.name, (name) => numbered(strings, name));
  const sourceTexts = new Map(sources?.text.map((text, row) => [sources.file[row]!, text]));

  const tables = {
    stackTable,
    frameTable: createFrameTable(profile, chains, libraries, sourceFiles),
    funcTable: {
      length: functions.length,
      name: createNumberColumn(functionNames),
      // The profiler's "script" filter keeps these.
      isJS: createComputedColumn(functions.length, (row) => isGenerated(binaries[functions.binary[row]!]!)),
      relevantForJS: createConstantColumn(functions.length, false),
      resource: createNumberColumn(functions.binary),
      source: createNullableColumn(sourceFiles),
      lineNumber: createNullableColumn(functions.line.map((line) => (line > 0 ? line : NONE))),
      columnNumber: createConstantColumn(functions.length, null),
      originalLocation: createConstantColumn(functions.length, null),
    },
    resourceTable: {
      length: libraries.length,
      lib: libraries.keys(),
      name: internStrings(libraries.map(({ debugName }) => debugName)),
      host: createConstantColumn(libraries.length, null),
      type: createConstantColumn(libraries.length, RESOURCE_TYPE_LIBRARY),
    },
    nativeSymbols: createNativeSymbolTable(profile, chains, libraries, functionNames),
    sources: {
      length: files.length,
      id: createConstantColumn(files.length, null),
      filename: internStrings(files),
      startLine: createConstantColumn(files.length, 1),
      startColumn: createConstantColumn(files.length, 1),
      sourceMapURL: createConstantColumn(files.length, null),
      content: files.map((_, row) => sourceTexts.get(row) ?? null),
    },
    sourceLocationTable: { length: 0, source: [], line: [], column: [] },
  };
  return { tables, stackRows };
}

/** The format has one source file per function: where it is declared, or else the first that holds its code. */
function findSourceFiles({ functions, frames }: Profile, chains: InlineChains): Int32Array {
  const sourceFiles = functions.file.slice();
  for (let site = 0; site < chains.frame.length; site++) {
    const func = chains.function[site]!;
    if (sourceFiles[func] === NONE) sourceFiles[func] = frames.file[chains.frame[site]!]!;
  }
  return sourceFiles;
}

/** Each of the profile's stacks becomes a row for each function at its location. */
function createStackTable({ stacks }: Profile, { first }: InlineChains) {
  const stackRows = new Int32Array(stacks.length);
  let length = 0;
  for (let stack = 0; stack < stacks.length; stack++) {
    const location = stacks.location[stack]!;
    length += first[location + 1]! - first[location]!;
    stackRows[stack] = length - 1;
  }
  const frame = new Int32Array(length);
  const prefix = new Int32Array(length);
  for (let stack = 0, row = 0; stack < stacks.length; stack++) {
    const location = stacks.location[stack]!;
    const parent = stacks.parent[stack]!;
    let parentRow = parent === NONE ? NONE : stackRows[parent]!;
    for (let site = first[location]!; site < first[location + 1]!; site++) {
      frame[row] = site;
      prefix[row] = parentRow;
      parentRow = row++;
    }
  }
  return { stackRows, stackTable: { length, frame: createNumberColumn(frame), prefix: createNullableColumn(prefix) } };
}

function createFrameTable(
  { binaries, locations, frames }: Profile,
  chains: InlineChains,
  libraries: readonly Library[],
  sourceFiles: Int32Array,
) {
  const { length } = chains.frame;
  const categories = binaries.map(getBinaryCategory);
  const address = new Float64Array(length);
  const [inlineDepth, category] = [new Int32Array(length), new Int32Array(length)];
  const [nativeSymbol, line] = [new Int32Array(length), new Int32Array(length)];
  for (let site = 0; site < length; site++) {
    const location = chains.location[site]!;
    const binary = locations.binary[location]!;
    const frame = chains.frame[site]!;
    const { kind } = binaries[binary]!;
    const hasAddress = kind !== "marker" && kind !== "unknown";
    address[site] = hasAddress ? locations.address[location]! - libraries[binary]!.addressBase : NONE;
    inlineDepth[site] = site - chains.first[location]!;
    category[site] = categories[binary]!;
    nativeSymbol[site] = locations.nativeSymbol[location]!;
    // A line of another file would be shown in the function's own.
    const hasLine = frames.line[frame]! > 0 && frames.file[frame] === sourceFiles[chains.function[site]!];
    line[site] = hasLine ? frames.line[frame]! : NONE;
  }
  return {
    length,
    address: createNumberColumn(address),
    inlineDepth: createNumberColumn(inlineDepth),
    category: createNumberColumn(category),
    subcategory: createConstantColumn(length, 0),
    func: createNumberColumn(chains.function),
    nativeSymbol: createNullableColumn(nativeSymbol),
    innerWindowID: createConstantColumn(length, 0),
    line: createNullableColumn(line),
    column: createConstantColumn(length, null),
    originalLocation: createConstantColumn(length, null),
  };
}

function createNativeSymbolTable(
  { nativeSymbols, locations }: Profile,
  chains: InlineChains,
  libraries: readonly Library[],
  functionNames: Int32Array,
) {
  const { length, binary, start, size } = nativeSymbols;
  const name = new Int32Array(length);
  for (let location = 0; location < locations.length; location++) {
    const symbol = locations.nativeSymbol[location]!;
    if (symbol !== NONE) name[symbol] = functionNames[chains.function[chains.first[location]!]!]!;
  }
  return {
    length,
    libIndex: createNumberColumn(binary),
    address: createNumberColumn(start.map((address, row) => address - libraries[binary[row]!]!.addressBase)),
    name: createNumberColumn(name),
    functionSize: createNumberColumn(size),
  };
}
