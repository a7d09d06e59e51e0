import type { ByteReader } from "@perfloom/bytes";
import { Attribute, Form } from "./constants.ts";
import { createParseError } from "./errors.ts";
import {
  checkAddressSize,
  checkVersion,
  Encoding,
  type Format,
  getEncoding,
  readInitialLength,
  readOffset,
  readValue,
} from "./forms.ts";
import { resolvePath } from "./paths.ts";
import type { UnitContext } from "./unit-context.ts";

/** Up to and with the header's length, in 64-bit DWARF 5. */
const MAX_PREAMBLE_SIZE = 24;
const MD5_SIZE = 16;
const Content = { path: 1, directory: 2, md5: 5 } as const;

/** A file or directory, whose name is decoded when it is first needed. */
interface PathEntry {
  form: number;
  value: number;
  directory: number;
  resolved: string | undefined;
  md5Offset?: number;
}

/** The header of a line program: how to run it, and the files that it and its unit refer to by number. */
export class LineHeader {
  readonly programOffset: number;
  readonly programSize: number;
  readonly instructionSize: number;
  readonly lineBase: number;
  readonly lineRange: number;
  readonly firstSpecialOpcode: number;
  /** Of the standard opcodes, from 1 on. */
  readonly operandCounts: Uint8Array;
  readonly #unit: UnitContext;
  readonly #reader: ByteReader;
  readonly #directories: (PathEntry | undefined)[];
  readonly #files: (PathEntry | undefined)[];

  constructor(unit: UnitContext, offset: number) {
    const section = unit.file.section("line");
    const preamble = section.sliceUpTo(offset, MAX_PREAMBLE_SIZE);
    const { length, offsetSize } = readInitialLength(preamble);
    const end = offset + preamble.position + length;
    const version = checkVersion(preamble.u16());
    const addressSize = version < 5 ? unit.header.addressSize : checkAddressSize(preamble.u8());
    if (version >= 5) preamble.skip(1); // The size of a segment selector.
    const headerSize = readOffset(preamble, offsetSize);
    this.programOffset = offset + preamble.position + headerSize;
    this.programSize = end - this.programOffset;

    const reader = section.slice(offset + preamble.position, headerSize);
    this.#unit = unit;
    this.#reader = reader;
    this.instructionSize = reader.u8();
    reader.skip(version < 4 ? 1 : 2); // Operations per instruction, and whether rows start as statements.
    this.lineBase = reader.i8();
    this.lineRange = reader.u8();
    this.firstSpecialOpcode = reader.u8();
    this.operandCounts = reader.subarray(this.firstSpecialOpcode - 1);
    const format = { version, addressSize, offsetSize };
    this.#directories = version < 5 ? readPlainTable(reader, false) : readDescribedTable(reader, format);
    this.#files = version < 5 ? readPlainTable(reader, true) : readDescribedTable(reader, format);
  }

  /** The path of a file, absolute if the compiler recorded enough. */
  path(index: number): string | undefined {
    const file = this.#files[index];
    if (!file) return undefined;
    file.resolved ??= this.#unit.attempt("file names", () => this.#resolve(file)) ?? "";
    return file.resolved || undefined;
  }

  /** The MD5 of the file at `path` when it was compiled, if the compiler recorded it. */
  findMd5(path: string): Uint8Array | undefined {
    const file = this.#files.find((entry, index) => entry?.md5Offset !== undefined && this.path(index) === path);
    const md5 = file && this.#reader.seek(file.md5Offset!).subarray(MD5_SIZE);
    return md5?.some((byte) => byte !== 0) ? md5 : undefined;
  }

  #resolve(file: PathEntry): string {
    const name = this.#name(file);
    return name && resolvePath(this.#directory(file.directory), name);
  }

  /** Directory 0 is that of the compilation, and the others count from it. */
  #directory(index: number): string {
    const entry = this.#directories[index];
    if (!entry) return index === 0 ? (this.#unit.root.string(Attribute.compilationDirectory) ?? "") : "";
    entry.resolved ??= resolvePath(index === 0 ? "" : this.#directory(0), this.#name(entry));
    return entry.resolved;
  }

  #name({ form, value }: PathEntry): string {
    return form === Form.string ? this.#reader.seek(value).cString() : (this.#unit.string(form, value) ?? "");
  }
}

/** Up to DWARF 4, where numbers start at 1. */
function readPlainTable(reader: ByteReader, ofFiles: boolean): (PathEntry | undefined)[] {
  const entries: (PathEntry | undefined)[] = [undefined];
  for (let value = reader.position; reader.u8() !== 0; value = reader.position) {
    reader.skipCString();
    entries.push({ form: Form.string, value, directory: ofFiles ? reader.uleb() : 0, resolved: undefined });
    if (ofFiles) {
      reader.skipLeb(); // Its time.
      reader.skipLeb(); // Its size.
    }
  }
  return entries;
}

function readDescribedTable(reader: ByteReader, format: Format): PathEntry[] {
  const columns = Array.from({ length: reader.u8() }, () => {
    const content = reader.uleb();
    const form = reader.uleb();
    const encoding = getEncoding(form, format);
    if (encoding === 0 || encoding === Encoding.indirect)
      throw createParseError("the table of files has an unusable column");
    return { content, form, encoding };
  });
  const count = reader.uleb();
  if (count > reader.remaining) throw createParseError(`${count} files do not fit in their table`);
  const entries: PathEntry[] = [];
  while (entries.length < count) {
    const entry: PathEntry = { form: 0, value: 0, directory: 0, resolved: undefined };
    for (let index = 0; index < columns.length; index++) {
      const { content, form, encoding } = columns[index]!;
      const value = readValue(reader, encoding, format);
      if (content === Content.directory) entry.directory = value;
      if (content === Content.md5 && form === Form.data16) entry.md5Offset = reader.position - MD5_SIZE;
      if (content === Content.path) {
        entry.form = form;
        entry.value = value;
      }
    }
    entries.push(entry);
  }
  return entries;
}
