// Where a section's bytes are: in its file, in memory or in the cache. Each kind can be opened on another thread.
import { type ByteStore, boundedStore, byteStore, orError, PerfloomError, readAll, subStore } from "@perfloom/bytes";
import { openRegularFile } from "@perfloom/bytes/node";
import type { CompressedSection, ElfFile, Section } from "@perfloom/elf";
import { type CacheScope, IndexCache } from "../cache/index-cache.ts";
import { getFileVersion, isRegularFile } from "../find/found-file.ts";
import { decompressSection, decompressSectionSync } from "./decompress.ts";

export type SectionDescriptor =
  | { readonly path: string; readonly version: string; readonly offset: number; readonly size: number }
  | { readonly scope: CacheScope; readonly name: string }
  | { readonly bytes: Uint8Array };

/** A smaller section is decompressed in less time than it takes to open an entry. */
const MIN_CACHED_SIZE = 16 * 1024;

const describers = new WeakMap<ByteStore, () => SectionDescriptor>();

export function createFileStore(elf: ElfFile, section: Section): ByteStore {
  const [file, store] = [elf.store, elf.contents(section)];
  if (!isRegularFile(file)) return store;
  const descriptor = { path: file.name, version: getFileVersion(file), offset: section.offset, size: store.byteLength };
  describers.set(store, () => descriptor);
  return store;
}

export function createMemoryStore(bytes: Uint8Array): ByteStore {
  let current = bytes;
  const store = boundedStore(bytes.length, (position, length) => current.subarray(position, position + length));
  describers.set(store, () => {
    if (!(current.buffer instanceof SharedArrayBuffer)) {
      const shared = new Uint8Array(new SharedArrayBuffer(current.length));
      shared.set(current);
      current = shared;
    }
    return { bytes: current };
  });
  return store;
}

/** `cache` is that of the section's file. Throws `spoiled-compression`. */
export async function createDecompressedStore(
  { format, data, size }: CompressedSection,
  { index }: Section,
  cache: IndexCache | undefined,
): Promise<ByteStore> {
  const name = `section ${index}`;
  const cached = size >= MIN_CACHED_SIZE ? cache?.openStore(name) : undefined;
  const save = (bytes: Uint8Array) => {
    if (size >= MIN_CACHED_SIZE) cache?.writeBytes(name, bytes);
    return bytes;
  };
  if (!cache || !cached) return createMemoryStore(save(await decompressSection(format, readAll(data), size)));

  let repaired: ByteStore | undefined;
  const store = boundedStore(size, (position, length) => {
    const bytes = orError(() => (repaired ?? cached).read(position, length));
    if (!(bytes instanceof PerfloomError)) return bytes;
    repaired = byteStore(save(decompressSectionSync(format, readAll(data), size)));
    return repaired.read(position, length);
  });
  describers.set(store, () => ({ scope: cache.scope, name }));
  return store;
}

/** Undefined for a store from elsewhere. */
export function getSectionDescriber(store: ByteStore): (() => SectionDescriptor) | undefined {
  return describers.get(store);
}

/** Throws a `PerfloomError` if its file has changed, or its cache entry is gone. */
export function openSection(descriptor: SectionDescriptor): ByteStore {
  if ("bytes" in descriptor) return byteStore(descriptor.bytes);
  if ("scope" in descriptor) {
    const store = IndexCache.open(descriptor.scope).openStore(descriptor.name);
    if (store) return store;
  } else {
    const file = openRegularFile(descriptor.path);
    if (getFileVersion(file) === descriptor.version) return subStore(file, descriptor.offset, descriptor.size);
  }
  throw new PerfloomError("file-changed", "a debug section changed after it was described");
}
