import { type Address, lastAtOrBelow } from "@perfloom/bytes";
import { Attribute, SCOPED_LANGUAGES, Tag } from "./constants.ts";
import { Cursor } from "./cursor.ts";
import { createParseError } from "./errors.ts";
import type { SourceFunction } from "./types.ts";
import type { EntryLocation, Unit, UnitEntry } from "./unit.ts";

/** A copy, its abstract instance, its early LTO entry and its declaration make four. */
const MAX_ORIGINS = 16;
const MAX_SCOPES = 64;

const TYPE_TAGS: readonly number[] = [Tag.classType, Tag.structureType, Tag.unionType, Tag.enumerationType];
const CALL_OPERATOR = /^operator\(\)/;

/** Makes the functions that entries describe, each once, and finds the scopes around them. */
export class Functions {
  readonly #functions = new Map<Unit, Map<number, DescribedFunction>>();
  readonly #children = new Map<Unit, Map<number, number[]>>();

  /** `user` is the unit that holds the code: those that dwz makes name no language of their own. */
  at({ unit, offset }: EntryLocation, user: Unit, depth = 0): DescribedFunction {
    const known = getTable(this.#functions, unit);
    let described = known.get(offset);
    if (!described) {
      if (depth === MAX_ORIGINS) throw createParseError("a function is its own origin");
      const entry = unit.entry(offset);
      if (entry.tag !== Tag.subprogram) throw createParseError("the origin of a function is no function");
      const origin = unit.findOrigin(entry);
      described = new DescribedFunction(this, entry, origin && this.at(origin, user, depth + 1), user);
      known.set(offset, described);
    }
    return described;
  }

  /** The entries around one, from the innermost outwards and without the root. */
  ancestors({ unit, offset }: EntryLocation): UnitEntry[] {
    const ancestors: UnitEntry[] = [];
    for (let parent = unit.root.offset; ancestors.length < MAX_SCOPES;) {
      const children = this.#getChildren(unit, parent);
      const child = children[lastAtOrBelow(children, offset)];
      if (child === undefined || child === offset) break;
      ancestors.push(unit.entry(child));
      parent = child;
    }
    return ancestors.reverse();
  }

  #getChildren(unit: Unit, parent: number): number[] {
    const known = getTable(this.#children, unit);
    let children = known.get(parent);
    if (!children) {
      children = [];
      known.set(parent, children);
      for (const cursor = new Cursor(unit, parent); cursor.next(); cursor.skipChildren()) children.push(cursor.offset);
    }
    return children;
  }
}

function getTable<T>(tables: Map<Unit, Map<number, T>>, unit: Unit): Map<number, T> {
  let table = tables.get(unit);
  if (!table) {
    table = new Map();
    tables.set(unit, table);
  }
  return table;
}

/** A subprogram entry, which takes from its origin whatever it does not say itself. */
class DescribedFunction implements SourceFunction {
  readonly id: number;
  readonly declaration: DescribedFunction;
  readonly #functions: Functions;
  readonly #entry: UnitEntry;
  readonly #origin: DescribedFunction | undefined;
  readonly #user: Unit;
  // Null until they are decoded.
  #linkageName: string | undefined | null = null;
  #name: string | undefined | null = null;
  #qualifiedName: string | undefined | null = null;

  constructor(functions: Functions, entry: UnitEntry, origin: DescribedFunction | undefined, user: Unit) {
    this.id = entry.unit.file.firstEntryId + entry.unit.header.offset + entry.offset;
    this.declaration = origin?.declaration ?? this;
    this.#functions = functions;
    this.#entry = entry;
    this.#origin = origin;
    this.#user = user;
  }

  get linkageName(): string | undefined {
    if (this.#linkageName === null)
      this.#linkageName = this.#string(Attribute.linkageName) ?? this.#origin?.linkageName;
    return this.#linkageName;
  }

  get name(): string | undefined {
    if (this.#name === null) this.#name = this.#string(Attribute.name) ?? this.#origin?.name;
    return this.#name;
  }

  get qualifiedName(): string | undefined {
    return this.#qualify(0);
  }

  get file(): string | undefined {
    const entry = this.#findDeclaration(Attribute.declarationFile);
    return entry?.unit.lineHeader?.path(entry.number(Attribute.declarationFile)!);
  }

  get line(): number {
    return this.#findDeclaration(Attribute.declarationLine)?.line(Attribute.declarationLine) ?? 0;
  }

  get external(): boolean {
    return Boolean(this.#findHolder(Attribute.external)?.number(Attribute.external));
  }

  get address(): Address | undefined {
    let first: Address | undefined;
    // Compilers list the range with the entry point first, though a cold part may lie lower.
    this.#entry.unit.attempt("functions", () =>
      this.#entry.visitRanges((start) => {
        first ??= start + this.#entry.unit.file.session.addressBias;
      }),
    );
    return first;
  }

  #string(attribute: number): string | undefined {
    const entry = this.#entry;
    if (!entry.has(attribute)) return undefined;
    return entry.unit.attempt("names", () => entry.string(attribute)) || undefined;
  }

  #findHolder(attribute: number): UnitEntry | undefined {
    let holder: DescribedFunction | undefined = this;
    while (holder && !holder.#entry.has(attribute)) holder = holder.#origin;
    return holder ? holder.#entry : undefined;
  }

  /** gcc records where a lambda is written with its type, and not with its call operator. */
  #findDeclaration(attribute: number): UnitEntry | undefined {
    const holder = this.#findHolder(attribute);
    if (holder || !CALL_OPERATOR.test(this.name ?? "")) return holder;
    const [type] = this.#ancestors();
    return type?.has(attribute) ? type : undefined;
  }

  #ancestors(): UnitEntry[] {
    const entry = this.declaration.#entry;
    return entry.unit.attempt("scopes", () => this.#functions.ancestors(entry)) ?? [];
  }

  #qualify(depth: number): string | undefined {
    if (this.#qualifiedName !== null) return this.#qualifiedName;
    const { name } = this;
    const { unit } = this.declaration.#entry;
    const language = unit.root.number(Attribute.language) ?? this.#user.root.number(Attribute.language) ?? 0;
    const scoped = name !== undefined && SCOPED_LANGUAGES.has(language) && depth < MAX_SCOPES;
    const scopes = scoped ? unit.attempt("scopes", () => this.#getScopeNames(name, depth)) : undefined;
    this.#qualifiedName = scopes ? [...scopes, name].join("::") : name;
    return this.#qualifiedName;
  }

  #getScopeNames(ownName: string, depth: number): string[] {
    const names: string[] = [];
    for (const scope of this.#ancestors()) {
      if (scope.tag === Tag.subprogram) {
        // Its own scopes are around its declaration, which may be elsewhere.
        names.push(this.#functions.at(scope, this.#user).#qualify(depth + 1) ?? "{unnamed function}");
        break;
      }
      if (scope.tag === Tag.namespace) names.push(scope.string(Attribute.name) ?? "(anonymous namespace)");
      else if (TYPE_TAGS.includes(scope.tag)) {
        const isLambda = names.length === 0 && CALL_OPERATOR.test(ownName);
        names.push(scope.string(Attribute.name) ?? (isLambda ? "{lambda}" : "{unnamed type}"));
      }
    }
    return names.reverse();
  }
}
