import { ASSEMBLY_LANGUAGES, Attribute, Tag } from "./constants.ts";
import { Cursor } from "./cursor.ts";
import type { Functions } from "./functions.ts";
import type { Unit } from "./unit.ts";

/** The symbols of the functions that a unit defines outside any scope, with or without code. */
export function readDefinedNames(unit: Unit, functions: Functions): Set<string | undefined> {
  const names = new Set<string | undefined>();
  // An assembler writes an entry for every function symbol, aliases included.
  if (ASSEMBLY_LANGUAGES.has(unit.root.number(Attribute.language) ?? 0)) return names;
  unit.attempt("functions", () => {
    for (const cursor = new Cursor(unit, unit.root.offset); cursor.next(); cursor.skipChildren()) {
      if (cursor.abbreviation.tag !== Tag.subprogram) continue;
      const { attributes } = cursor.abbreviation.layout;
      // A function that is only inlined has no symbol, but an alias of another function may have its name.
      if (attributes.includes(Attribute.declaration) || attributes.includes(Attribute.inline)) continue;
      const func = functions.at({ unit, offset: cursor.offset }, unit);
      names.add(func.linkageName ?? func.name);
    }
  });
  return names;
}
