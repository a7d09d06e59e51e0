import { PerfloomError } from "@perfloom/bytes";

const MAX_DEPTH = 256;

/** The base of recursive-descent parsers of mangled names. Its patterns must be sticky. It throws `bad-symbol`. */
export class SymbolCursor {
  protected readonly text: string;
  protected position = 0;
  protected depth = 0;

  constructor(text: string) {
    this.text = text;
  }

  protected accept(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.text)?.[0];
    this.position += match?.length ?? 0;
    return match;
  }

  protected expect(pattern: RegExp): string {
    return this.accept(pattern) ?? this.fail();
  }

  protected take(length: number): string {
    if (length > this.text.length - this.position) this.fail();
    this.position += length;
    return this.text.slice(this.position - length, this.position);
  }

  /** Runs `parse` one level deeper, which bounds the recursion. */
  protected descend(parse: () => unknown): void {
    if (++this.depth > MAX_DEPTH) this.fail();
    parse();
    this.depth--;
  }

  protected fail(): never {
    throw new PerfloomError("bad-symbol", `the symbol is malformed at offset ${this.position}`);
  }
}
