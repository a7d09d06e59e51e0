import { binaryName } from "@perfloom/profile";
import { type Binary, type BinaryKind, NONE } from "@perfloom/records";
import { isJitMarker } from "@perfloom/runtimes";
import {
  type ImportBuilder,
  type ImportedFunction,
  MARKER_NAMES,
  UNKNOWN_BINARY,
  UNKNOWN_NAME,
} from "../import-builder.ts";
import { checkLimit } from "../limits.ts";
import {
  decodeFunction,
  decodeLine,
  decodeLocation,
  decodeMapping,
  type PprofMessage,
  ProfileField,
} from "./messages.ts";
import { createPprofError } from "./protobuf.ts";

const KINDS: readonly [Pick<RegExp, "test">, BinaryKind][] = [
  [/^(\[unknown])?$/, "unknown"],
  [/^\[kernel\.kallsyms]/, "kernel"],
  [/^\[vdso]$/, "vdso"],
  [/\.ko(\.\w+)?$/, "module"],
  [{ test: isJitMarker }, "jitdump"],
  [/^(\[anon|\[JavaScript]|\/\/anon|\/memfd:)/, "anonymous"],
];

interface Mapping {
  readonly binary: Binary;
  readonly memoryStart: number;
  readonly fileOffset: number;
}

interface PprofFunction {
  readonly declaration: ImportedFunction;
  /** The file of its lines, which may be another than the declaration's. */
  readonly file: string;
}

/** Returns the rows of the file's locations by id, and its main binary. */
export function readLocations(message: PprofMessage, builder: ImportBuilder) {
  const mappings = readMappings(message);
  const functions = readFunctions(message);
  const { symbols } = builder;
  const entries = message.mapMessages(ProfileField.LOCATION, (location) => {
    const lines: ReturnType<typeof decodeLine>[] = [];
    const { id, mappingId, address } = decodeLocation(location, (line) =>
      checkLimit("inlined frames in one location", lines.push(decodeLine(line))),
    );
    // pprof also tolerates a mapping id that does not exist.
    const { binary = UNKNOWN_BINARY, memoryStart = 0, fileOffset = 0 } = mappings.get(mappingId) ?? {};
    const binaryRow = builder.internBinary(binary);
    const hasAddress = binary.kind !== "unknown" && address >= memoryStart;
    const offset = hasAddress ? Math.min(address - memoryStart + fileOffset, Number.MAX_SAFE_INTEGER) : 0;
    const unnamed = { name: hasAddress ? `${binaryName(binary)}+0x${offset.toString(16)}` : UNKNOWN_NAME };

    let frame = lines.length === 0 ? symbols.frame(builder.internFunction(binaryRow, unnamed)) : NONE;
    for (const { functionId, line } of lines.reverse()) {
      const func = functions.get(functionId);
      if (!func) throw createPprofError(`location ${id} refers to function ${functionId}, which does not exist`);
      const functionRow = builder.internFunction(binaryRow, func.declaration.name ? func.declaration : unnamed);
      frame = symbols.frame(functionRow, symbols.file(func.file), toLineNumber(line), 0, frame);
    }
    checkLimit("entries in one table", frame + 1);
    // Above 4 GiB the loader has moved the binary, and its ELF addresses are unknown.
    const elfAddress = hasAddress && memoryStart < 2 ** 32 ? address : offset;
    return [id, builder.locationWithFrame(binaryRow, offset, elfAddress, frame)] as const;
  });
  return { locationRows: indexById(entries, "location"), mainBinary: mappings.values().next().value?.binary };
}

function readMappings(message: PprofMessage): Map<number, Mapping> {
  const entries = message.mapMessages(ProfileField.MAPPING, (mapping) => {
    const { id, filename, buildId, memoryStart, fileOffset } = decodeMapping(mapping);
    return [
      id,
      { binary: createBinary(message.getString(filename), message.getString(buildId)), memoryStart, fileOffset },
    ] as const;
  });
  return indexById(entries, "mapping");
}

function createBinary(path: string, buildId: string): Binary {
  const kind = MARKER_NAMES.has(path) ? "marker" : (KINDS.find(([pattern]) => pattern.test(path))?.[1] ?? "elf");
  if (kind === "unknown") return UNKNOWN_BINARY;
  return { kind, path, ...(/^([0-9a-f]{2})+$/i.test(buildId) && { buildId: buildId.toLowerCase() }) };
}

/**
 * A pprof line has no file of its own, so a function with code from several files has an entry for each.
 * Only the entry for the declaration's file has a start line.
 */
function readFunctions(message: PprofMessage): Map<number, PprofFunction> {
  const decoded = message.mapMessages(ProfileField.FUNCTION, (func) => decodeFunction(func));
  const getKey = ({ name, systemName }: (typeof decoded)[number]) => `${name} ${systemName}`;
  const declarations = Map.groupBy(
    decoded.filter(({ startLine }) => startLine > 0),
    getKey,
  );
  const entries = decoded.map((func) => {
    const candidates = declarations.get(getKey(func));
    const { name, systemName, filename, startLine } =
      func.startLine <= 0 && candidates?.length === 1 ? candidates[0]! : func;
    const linkageName = message.getString(systemName);
    const declaration = {
      name: message.getString(name) || linkageName,
      linkageName,
      file: message.getString(filename),
      line: toLineNumber(startLine),
    };
    return [func.id, { declaration, file: message.getString(func.filename) }] as const;
  });
  return indexById(entries, "function");
}

function toLineNumber(line: number): number {
  return line > 0 && line < 2 ** 31 ? line : 0;
}

function indexById<Value>(entries: readonly (readonly [number, Value])[], noun: string): Map<number, Value> {
  const byId = new Map(entries);
  if (byId.size < entries.length) throw createPprofError(`two of its ${noun}s have the same id`);
  return byId;
}
