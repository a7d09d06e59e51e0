import { type ByteStore, subStore } from "@perfloom/bytes";
import { SegmentType } from "./constants.ts";
import type { ElfFile } from "./elf-file.ts";
import { createParseError, readWord } from "./headers.ts";

/** `d_tag`. */
export const Tag = {
  End: 0,
  PltRelocationsSize: 2,
  Hash: 4,
  Strings: 5,
  Symbols: 6,
  StringsSize: 10,
  PltRelocations: 23,
  GnuHash: 0x6ffffef5,
  SymbolVersions: 0x6ffffff0,
} as const;

/** The tables that `PT_DYNAMIC` shows the loader, which are all that a file with no section headers offers. */
export class DynamicTables {
  readonly #elf: ElfFile;
  readonly #values = new Map<number, number>();

  constructor(elf: ElfFile) {
    this.#elf = elf;
    const segment = elf.segments.find(({ type }) => type === SegmentType.Dynamic);
    if (!segment) return;
    const reader = elf.reader(subStore(elf.store, segment.offset, segment.fileSize));
    while (reader.remaining >= 2 * elf.addressSize) {
      const tag = readWord(reader, elf.addressSize);
      if (tag === Tag.End) break;
      this.#values.set(tag, reader.address(elf.addressSize));
    }
  }

  value(tag: number): number | undefined {
    return this.#values.get(tag);
  }

  /** The table that `tag` points to: `size` bytes, or else all up to the end of its segment. */
  table(tag: number, size?: number): ByteStore | undefined {
    const address = this.value(tag);
    if (address === undefined) return undefined;
    const rest = this.#elf.contentsFrom(address);
    if (!rest) throw createParseError(`dynamic tag ${tag} points outside the file`);
    return size === undefined ? rest : subStore(rest, 0, size);
  }

  /** No tag gives the number of symbols; only the hash tables imply it. */
  symbolCount(): number {
    const gnuHash = this.table(Tag.GnuHash);
    if (gnuHash) return this.#countFromGnuHash(gnuHash);
    const hash = this.table(Tag.Hash);
    return hash ? this.#elf.reader(subStore(hash, 4, 4)).u32() : 0;
  }

  /** The last symbol ends the chain of the highest bucket, and a chain's last entry is odd. */
  #countFromGnuHash(table: ByteStore): number {
    const header = this.#elf.reader(subStore(table, 0, 16));
    const bucketCount = header.u32();
    const firstHashed = header.u32();
    const bucketsOffset = header.end + header.u32() * this.#elf.addressSize;
    const buckets = this.#elf.reader(subStore(table, bucketsOffset, bucketCount * 4));
    let last = 0;
    while (buckets.remaining > 0) last = Math.max(last, buckets.u32());
    if (last < firstHashed) return firstHashed;

    const chainOffset = bucketsOffset + 4 * (bucketCount + last - firstHashed);
    const chain = this.#elf.reader(
      subStore(table, chainOffset, Math.min(MAX_CHAIN_BYTES, table.byteLength - chainOffset)),
    );
    while ((chain.u32() & 1) === 0) last++;
    return last + 1;
  }
}

const MAX_CHAIN_BYTES = 1024 * 1024;
