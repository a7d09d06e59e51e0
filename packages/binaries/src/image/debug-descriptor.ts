import { type CacheScope, IndexCache } from "../cache/index-cache.ts";
import type { ImageDebugSections } from "../types.ts";
import { getSectionDescriber, openSection, type SectionDescriptor } from "./section-stores.ts";
import { REQUIRED_SECTIONS } from "./sections.ts";

/** Debug sections as plain data, for `postMessage`. It leaves out split DWARF files. */
export interface DebugDescriptor {
  readonly littleEndian: boolean;
  readonly sections: ReadonlyMap<string, SectionDescriptor>;
  readonly supplementary: DebugDescriptor | undefined;
  readonly addressBias: number | undefined;
  readonly cacheScope: CacheScope | undefined;
}

/** Undefined unless every section is one that `localBinaries` has loaded. */
export function describeDebugSections(source: ImageDebugSections): DebugDescriptor | undefined {
  const sections = new Map<string, SectionDescriptor>();
  for (const name of REQUIRED_SECTIONS) {
    const store = source.section(name);
    const descriptor = store && getSectionDescriber(store)?.();
    if (descriptor) sections.set(name, descriptor);
    else if (store) return undefined;
  }
  const supplementary = source.supplementary && describeDebugSections(source.supplementary);
  if (source.supplementary && !supplementary) return undefined;
  const { littleEndian, addressBias, cache } = source;
  const cacheScope = cache instanceof IndexCache ? cache.scope : undefined;
  return { littleEndian, sections, supplementary, addressBias, cacheScope };
}

/** Opens on any thread what `describeDebugSections` has described. Throws a `PerfloomError` if a file has changed. */
export function openDebugSections(descriptor: DebugDescriptor): ImageDebugSections {
  const { littleEndian, sections, supplementary, addressBias, cacheScope } = descriptor;
  const stores = new Map(Array.from(sections, ([name, section]) => [name, openSection(section)]));
  return {
    littleEndian,
    section: (name) => stores.get(name),
    supplementary: supplementary && openDebugSections(supplementary),
    addressBias,
    cache: cacheScope && IndexCache.open(cacheScope),
  };
}
