import { readFileSync, statSync } from "node:fs";
import { type Address, PerfloomError } from "@perfloom/bytes";
import { createFileError } from "@perfloom/bytes/node";
import { fullSymbols } from "@perfloom/elf";
import { type FoundFile, openNamedElf } from "../find/found-file.ts";
import { Kallsyms } from "./kallsyms.ts";

export function openNamedVmlinux(path: string): FoundFile {
  const expected = "the uncompressed kernel with its symbols, as in the kernel's debug package";
  const file = openNamedElf(path, expected);
  if (["_text", "_stext"].some((name) => findSymbolValue(file, name) !== undefined)) return file;
  throw new PerfloomError("not-vmlinux", `cannot use ${path} as vmlinux: it has no symbol _text; name ${expected}`);
}

export function readNamedList(path: string): Kallsyms {
  const createError = (cause: string, fix: string) =>
    new PerfloomError("not-kallsyms", `cannot use ${path} as kallsyms: ${cause}; ${fix}`);
  let text: Uint8Array;
  try {
    if (statSync(path).isCharacterDevice()) throw createError("it is a device", "name a file");
    text = readFileSync(path);
  } catch (error) {
    throw createFileError(error, "read", path);
  }
  const list = new Kallsyms(text);
  if (list.isEmpty)
    throw createError("it has no lines of address, type and name", "name a UTF-8 copy of /proc/kallsyms");
  if (list.isHidden) throw createError("all its addresses are zero", "copy /proc/kallsyms as root");
  return list;
}

export function findSymbolValue({ elf }: FoundFile, name: string): Address | undefined {
  const table = fullSymbols(elf);
  // From the end, as that is where the global symbols are.
  for (let entry = (table?.length ?? 0) - 1; table && entry > 0; entry--) {
    if (table.nameInitial(entry) === name.charCodeAt(0) && table.name(entry) === name) return table.value(entry);
  }
  return undefined;
}
