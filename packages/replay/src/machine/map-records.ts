// What each kind of mapping record means for an address space.

import { type Address, addressFromBigInt } from "@perfloom/bytes";
import type { KsymbolRecord } from "@perfloom/records";
import type { AddressSpace } from "./address-space.ts";
import { createBinary, type MapRecord } from "./evidence.ts";
import { findRemappedText, type RemappedText } from "./huge-page-text.ts";
import { KERNEL_PATH, type MappedFile, type MappedFiles } from "./mapped-files.ts";

/** `[kernel.kallsyms]_text`, or `[kernel.kallsyms._text]` from the first perf versions. */
const KERNEL_NAME = /^\[kernel\.kallsyms[\].]?(\w*)/;
const VDSO = /^\[vdso(32|x32)?]$/;
const PLAIN_MEMORY = /^(\/\/anon|\/dev\/zero|\/anon_hugepage|\/SYSV|\[stack|\[heap]|$)/;
/** Memory whose label tells something, such as `[vsyscall]`, `[anon:dalvik-jit]` or `/memfd:doublemapper`. */
const LABELLED_MEMORY = /^(\[|\/memfd:|anon_inode:)/;
/** Each mapping of an archive may be another library. */
const ARCHIVE = /\.(apk|zip|jar)$/;
const ADDRESS_LIMIT = 2 ** 53;
const KSYMBOL_UNREGISTER = 1;

/** A build maps the same few files many thousand times, so this makes a `Binary` only for one that is new. */
export function mapInProcess(space: AddressSpace, files: MappedFiles, record: MapRecord): RemappedText | undefined {
  const file = files.known(record) ?? getUserFile(space, files, record);
  const { start, end } = getAddressRange(record.start, record.length);
  const { kind } = file.binary;
  if (kind === "elf") files.addMapping(file, record);
  // The vdso's recorded offset is not one into its image.
  const offset = kind === "vdso" ? 0 : kind === "anonymous" ? start : addressFromBigInt(record.fileOffset);
  const mapping = { start, end, offset, time: Number(record.time ?? 0), file };
  const remapped = findRemappedText(space, mapping);
  space.executable ??= file;
  space.map(mapping);
  return remapped;
}

function getUserFile(space: AddressSpace, files: MappedFiles, record: MapRecord): MappedFile {
  const { path } = record;
  if (VDSO.test(path)) return files.named(createBinary(record, "vdso", getVdsoPath(record)));
  if (record.kind === "mmap2" && record.buildId) return files.withBuildId(createBinary(record, "elf"), record);

  const label = PLAIN_MEMORY.test(path) ? "[anon]" : LABELLED_MEMORY.test(path) ? path : undefined;
  if (label) return space.anonymous(label, () => files.create(createBinary(record, "anonymous", label)));
  const binary = createBinary(record, "elf");
  if (ARCHIVE.test(path)) return files.named(binary, `${binary.inode?.number} ${record.fileOffset}`);
  return record.kind === "mmap2" && record.inode ? files.withInode(binary, record) : files.named(binary);
}

/** The kernel calls every vdso `[vdso]`, but a 32-bit process on x86-64 has another image, just below 4 GiB. */
function getVdsoPath({ path, start }: MapRecord): string {
  return start >= 0xf000_0000n && start < 0x1_0000_0000n && path === "[vdso]" ? "[vdso32]" : path;
}

export function mapInKernel(kernel: AddressSpace, files: MappedFiles, record: MapRecord): void {
  const { path, buildId } = createBinary(record, "kernel");
  const range = getAddressRange(record.start, record.length);
  const image = KERNEL_NAME.exec(path);
  if (!image) {
    const file = files.named({ kind: "module", path, buildId, anchor: { address: range.start } });
    kernel.map({ start: range.start, end: range.end, offset: 0, time: 0, file });
    return;
  }
  const anchor = { address: addressFromBigInt(record.fileOffset), symbol: image[1] || undefined };
  const file = files.named({ kind: "kernel", path: KERNEL_PATH, buildId, anchor });
  // Hidden addresses give an empty mapping, which stands for all of the kernel.
  const end = record.length === 0n ? ADDRESS_LIMIT : range.end;
  kernel.map({ start: range.start, end, offset: range.start - anchor.address, time: 0, file });
}

export function mapKernelSymbol(kernel: AddressSpace, files: MappedFiles, record: KsymbolRecord): void {
  const { start, end } = getAddressRange(record.start, BigInt(record.length));
  if (record.flags & KSYMBOL_UNREGISTER) kernel.unmap(start, end);
  else kernel.map({ start, end, offset: 0, time: 0, file: files.named({ kind: "ksymbol", path: record.name }) });
}

function getAddressRange(fullStart: bigint, length: bigint): { start: Address; end: Address } {
  const start = addressFromBigInt(fullStart);
  return { start, end: Math.min(start + Number(length), ADDRESS_LIMIT) };
}
