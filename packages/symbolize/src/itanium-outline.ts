// The demangler predates the constraints and template parameter declarations that clang writes since version 18.
// They occur only in template arguments and signatures, so a symbol without those parts can still be demangled.
// The grammar: https://itanium-cxx-abi.github.io/cxx-abi/abi.html#mangling
import { orError } from "@perfloom/bytes";
import { SymbolCursor } from "./symbol-cursor.ts";

const MAX_SCOPE_COUNT = 500;
const SUBSTITUTION = /S[\dA-Z]*_|S[abdios]/y;
const TEMPLATE_PARAMETER = /T(?:L\d+_)?\d*_/y;
const BUILTIN_TYPE = /[a-jlmnostv-z]|D[acdefhinsu]|DF\d+[_xb]|D[BU]\d+_/y;
const TYPE_PREFIX = /[rVKPROCG]|D[pox]|Dv\d+_|A\d*_|T[sue]/y;
const FUNCTION_PARAMETER = /fpT|(?:fp|fL\d+p)[rVK]*\d*_/y;
const UNARY_OPERATOR = /pp_?|mm_?|ps|ng|ad|de|co|nt|sz|az|te|nx|sp|sZ|tw|dl|da|aw|f[lr][a-z][a-zA-Z]/y;
const BINARY_OPERATOR =
  /p[lLmt]|m[iIlL]|d[vVst]|r[mMsS]|a[nNSa]|o[rRo]|e[oOq]|l[sSte]|ne|g[te]|ss|cm|ix|f[LR][a-z][a-zA-Z]/y;
/** The type `...`, which takes the place of what is removed. */
const ELLIPSIS = "z";

/**
 * The mangled name of a C++ function with `...` for its parameters, and for all template arguments after the
 * first `keptCount` lists. Undefined if the symbol is malformed, or nests deeper than 256 levels.
 */
export function outlineSymbol(mangled: string, keptCount: number): string | undefined {
  const outline = orError(() => new OutlineParser(mangled, keptCount).readSymbol());
  return typeof outline === "string" ? outline : undefined;
}

/** Its `read` methods return the outline of what they consume. */
class OutlineParser extends SymbolCursor {
  #keptCount: number;
  #scopeCount = 0;
  #endsInArguments = false;

  constructor(text: string, keptCount: number) {
    super(text);
    this.#keptCount = keptCount;
  }

  readSymbol(): string {
    const outline = this.expect(/_Z/y) + this.#readEncoding();
    return this.position === this.text.length ? outline : this.fail();
  }

  #readEncoding(): string {
    const name = this.#readName();
    // A template's signature starts with its return type.
    const signature = this.#endsInArguments ? `v${ELLIPSIS}` : ELLIPSIS;
    const start = this.position;
    while (this.accept(/(?![EQ]|$)/y) !== undefined) this.#skipType();
    if (this.accept(/Q/y)) this.#skipExpression();
    return this.position > start ? name + signature : name;
  }

  #readName(): string {
    if (this.accept(/Z/y)) {
      const scope = `Z${this.#readLocalScope()}${this.expect(/E/y)}`;
      const entity = this.accept(/s(?![a-z])/y) ?? (this.accept(/d\d*_/y) ?? "") + this.#readName();
      return scope + entity + (this.accept(/__\d+_|_\d/y) ?? "");
    }
    let name = this.accept(/N[rVK]*[RO]?H?/y)?.replace("H", "");
    if (!name) return (this.accept(/St/y) ?? "") + this.#readComponent();
    while (!this.accept(/E/y)) name += this.accept(/St|M/y) ?? this.#readComponent();
    return `${name}E`;
  }

  /** Substitutions that follow would count the parts of the signature that is removed. */
  #readLocalScope(): string {
    if (++this.#scopeCount > MAX_SCOPE_COUNT) this.fail();
    const scope = this.#readEncoding();
    if (this.depth === 0) this.#keptCount = 0;
    return scope;
  }

  #readComponent(): string {
    // These mark a constrained friend and internal linkage.
    this.accept(/F?L?/y);
    const start = this.position;
    let name: string | undefined;
    if (this.accept(/Ul/y)) {
      this.#skipUntilEnd(() => this.#skipTemplateArgument());
      name = `Ul${ELLIPSIS}E${this.expect(/\d*_/y)}`;
    } else if (this.accept(/cv|CI\d/y)) this.#skipType();
    else if (this.accept(/D[tT]/y)) this.#skipUntilEnd(() => this.#skipExpression());
    else if (this.accept(/li|(?=\d)/y) !== undefined) this.#skipSourceName();
    else if (!this.accept(SUBSTITUTION) && !this.accept(TEMPLATE_PARAMETER)) {
      this.expect(/[CD]\d|Ut\d*_|[a-z][a-zA-Z]/y);
    }
    while (this.accept(/B/y)) this.#skipSourceName();
    name ??= this.text.slice(start, this.position);
    // An index would refer to another part once earlier ones are removed.
    if (this.depth === 0 && /^(?:cv.*)?[ST][\dA-Z]*_/.test(name)) this.fail();
    const templateArguments = this.#readTemplateArguments();
    this.#endsInArguments = templateArguments !== "";
    return name + templateArguments;
  }

  #readTemplateArguments(): string {
    const start = this.position;
    if (!this.accept(/I/y)) return "";
    this.#skipUntilEnd(() => this.#skipTemplateArgument());
    if (this.depth > 0) return "";
    return this.#keptCount-- > 0 ? this.text.slice(start, this.position) : `I${ELLIPSIS}E`;
  }

  /** Also skips a parameter's declaration or a requires-clause, which stand among the arguments. */
  #skipTemplateArgument(): void {
    const kind = this.accept(/[XJQ]|T[ynktp]|(?=L)/y);
    if (kind === undefined || kind === "Tn") this.#skipType();
    else if (kind === "X") this.#skipUntilEnd(() => this.#skipExpression());
    else if (kind === "J" || kind === "Tt") this.#skipUntilEnd(() => this.#skipTemplateArgument());
    else if (kind === "Tk") this.descend(() => this.#readName());
    else if (kind === "Q" || kind === "") this.#skipExpression();
  }

  #skipType(): void {
    while (this.accept(TYPE_PREFIX));
    if (this.accept(BUILTIN_TYPE)) return;
    this.descend(() => {
      const kind = this.accept(/FY?|[MAUu]|D[OkK]/y);
      if (kind === undefined || kind === "Dk" || kind === "DK") return this.#readName();
      if (kind[0] === "F") return this.#skipUntilEnd(() => this.accept(/[RO](?=E)/y) ?? this.#skipType());
      if (kind === "u" || kind === "U") this.#readComponent();
      else if (kind === "M") this.#skipType();
      else {
        this.#skipExpression();
        this.expect(/[_E]/y);
      }
      return kind === "u" || this.#skipType();
    });
  }

  #skipExpression(): void {
    this.descend(() => {
      this.accept(/gs/y);
      if (this.accept(FUNCTION_PARAMETER) || this.accept(/tr/y)) return;
      const operandCount = this.accept(UNARY_OPERATOR)
        ? 1
        : this.accept(BINARY_OPERATOR)
          ? 2
          : this.accept(/qu/y)
            ? 3
            : 0;
      for (let index = 0; index < operandCount; index++) this.#skipExpression();
      if (operandCount === 0) this.#skipSpecialExpression();
    });
  }

  #skipSpecialExpression(): void {
    const skipExpressions = () => this.#skipUntilEnd(() => this.#skipExpression());
    const skipArguments = () => this.#skipUntilEnd(() => this.#skipTemplateArgument());
    if (this.accept(/L_?Z/y)) this.#skipUntilEnd(() => this.#readEncoding());
    else if (this.accept(/L/y)) {
      this.#skipType();
      this.expect(/[\da-fn_]*E/y);
    } else if (this.accept(/cl|il/y)) skipExpressions();
    else if (this.accept(/sP/y)) skipArguments();
    else if (this.accept(/st|at|ti/y)) this.#skipType();
    else if (this.accept(/tl/y)) {
      this.#skipType();
      skipExpressions();
    } else if (this.accept(/cv|[dscr]c/y)) {
      this.#skipType();
      if (this.accept(/_/y)) skipExpressions();
      else this.#skipExpression();
    } else if (this.accept(/n[wa]/y)) {
      while (!this.accept(/_/y)) this.#skipExpression();
      this.#skipType();
      if (this.expect(/E|pi|il/y) !== "E") skipExpressions();
    } else if (this.accept(/u/y)) {
      this.#skipSourceName();
      skipArguments();
    } else if (this.accept(/di/y)) {
      this.#skipSourceName();
      this.#skipExpression();
    } else if (this.accept(/rQ/y)) {
      while (!this.accept(/_/y)) this.#skipType();
      this.#skipUntilEnd(() => this.#skipRequirement());
    } else if (this.accept(/rq/y)) this.#skipUntilEnd(() => this.#skipRequirement());
    else this.#skipUnresolvedName();
  }

  #skipRequirement(): void {
    if (this.expect(/[XTQ]/y) === "T") this.#skipType();
    else this.#skipExpression();
    if (this.accept(/N?R/y)) this.#readName();
    else this.accept(/N/y);
  }

  #skipUnresolvedName(): void {
    if (this.accept(/srN?(?=\d)|srN/y)) this.#skipUntilEnd(() => this.accept(/St/y) ?? this.#readComponent());
    else if (this.accept(/sr/y)) this.#skipType();
    this.expect(/on|dn|(?=[\dT])/y);
    this.#readComponent();
  }

  #skipSourceName(): void {
    this.take(Number(this.expect(/\d+/y)));
  }

  #skipUntilEnd(skipItem: () => unknown): void {
    while (!this.accept(/E/y)) this.descend(skipItem);
  }
}
