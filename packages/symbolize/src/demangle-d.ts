// The grammar: https://dlang.org/spec/abi.html#name_mangling
import { orError } from "@perfloom/bytes";
import { SymbolCursor } from "./symbol-cursor.ts";

const NUMBER = /\d+/y;
const TEMPLATE_START = /__[TU]/y;
const BACK_REFERENCE = /Q[A-Z]{0,4}[a-z]/y;
const FUNCTION_START = /(?:M(?:[xyO]|Ng)*)?[FUWRY](?:N[a-fijlm])*/y;
/** After a name, `Y` ends a variadic parameter list, and starts no Objective-C function. */
const PARENT_FUNCTION_START = /(?=(?:M(?:[xyO]|Ng)*)?[FUWR])/y;
const PARAMETER_STORAGE = /(?:[IJKLM]|Nk)*/y;
const BASIC_TYPE = /[a-w]|z[ik]|Nn/y;
const TYPE_PREFIX = /[xyOAPD]|N[gh]|G\d+/y;
const REAL = "(?:NAN|N?INF|N?[\\dA-F]+PN?\\d+)";
const SCALAR_VALUE = new RegExp(`n|[iN]?\\d+|e${REAL}|c${REAL}c${REAL}`, "y");
const SPECIAL_NAMES = new Map([
  ["__ctor", "this"],
  ["__dtor", "~this"],
  ["__postblit", "this(this)"],
]);

/** The qualified name of a D symbol, without parameters or template arguments; undefined if it is not one. */
export function demangleD(symbol: string): string | undefined {
  if (symbol === "_Dmain") return "D main";
  if (!/^_D\d/.test(symbol)) return undefined;
  const name = orError(() => new DParser(symbol).readWholeSymbol());
  return typeof name === "string" ? name : undefined;
}

class DParser extends SymbolCursor {
  readWholeSymbol(): string {
    const name = this.#readSymbol();
    return this.position === this.text.length ? name : this.fail();
  }

  #readSymbol(): string {
    this.expect(/_D/y);
    const name = this.#readQualifiedName();
    // The name has consumed a function's parameters, which leaves its return type.
    this.accept(/M(?:[xyO]|Ng)*/y);
    if (!this.accept(/Z/y)) this.#skipType();
    return name;
  }

  #readQualifiedName(): string {
    const parts: string[] = [];
    do {
      parts.push(this.#readName());
      if (this.accept(PARENT_FUNCTION_START) !== undefined) this.#skipSignature();
    } while (this.#isAtName());
    return parts.filter((part) => part !== "").join(".");
  }

  #isAtName(): boolean {
    const start = this.position;
    const target = this.#acceptBackReference();
    const isName = target === undefined ? this.accept(/\d|__[TU]/y) !== undefined : /\d/.test(this.text[target] ?? "");
    this.position = start;
    return isName;
  }

  #readName(): string {
    // Before back references, a template instance had its length in front.
    this.accept(/\d+(?=__[TU]\d)/y);
    if (!this.accept(TEMPLATE_START)) return this.#readIdentifier();
    const name = this.#readIdentifier();
    while (!this.accept(/Z/y)) this.descend(() => this.#skipTemplateArgument());
    return `${name}!(...)`;
  }

  #readIdentifier(): string {
    const target = this.#acceptBackReference();
    const end = this.position;
    this.position = target ?? end;
    const name = this.accept(/0/y) ? "" : this.take(Number(this.expect(NUMBER)));
    if (target !== undefined) this.position = end;
    return SPECIAL_NAMES.get(name) ?? name;
  }

  #skipTemplateArgument(): void {
    const kind = this.expect(/H?[TVSX]/y).at(-1);
    if (kind === "X") this.take(Number(this.expect(NUMBER)));
    else if (kind === "S") this.#skipSymbolArgument();
    else {
      const isAssociative = this.text[this.position] === "H";
      this.#skipType();
      if (kind === "V") this.#skipValue(isAssociative);
    }
  }

  #skipSymbolArgument(): void {
    if (this.text.startsWith("_D", this.position)) this.#readSymbol();
    else this.#readQualifiedName();
  }

  #skipValue(isAssociative = false): void {
    if (this.accept(SCALAR_VALUE)) return;
    const kind = this.expect(/[awdASf]/y);
    if (kind === "f") return void this.descend(() => this.#readSymbol());
    const count = Number(this.expect(NUMBER));
    if (kind !== "A" && kind !== "S") return void this.take(1 + 2 * count);
    for (let index = 0; index < (isAssociative ? 2 * count : count); index++) this.descend(() => this.#skipValue());
  }

  #skipSignature(): void {
    this.expect(FUNCTION_START);
    while (!this.accept(/[XYZ]/y)) {
      this.accept(PARAMETER_STORAGE);
      this.#skipType();
    }
  }

  #skipType(): void {
    while (this.accept(TYPE_PREFIX));
    if (this.accept(BASIC_TYPE) || this.accept(BACK_REFERENCE)) return;
    this.descend(() => {
      if (this.accept(/[CSET]/y)) return void this.#readQualifiedName();
      if (this.accept(/H/y)) this.#skipType();
      else this.#skipSignature();
      this.#skipType();
    });
  }

  /** Returns the position that it refers to. The distance is in base 26, with a lowercase last digit. */
  #acceptBackReference(): number | undefined {
    const start = this.position;
    const digits = this.accept(BACK_REFERENCE)?.slice(1);
    if (!digits) return undefined;
    const distance = [...digits].reduce((sum, digit) => sum * 26 + Number.parseInt(digit, 36) - 10, 0);
    return distance <= start ? start - distance : this.fail();
  }
}
