// Text is handled as Latin-1, a character to a byte, so that whatever is not a name comes out as it went in.
import { type DemangleOptions, demangleJava } from "@perfloom/java-demangle";
import { demangleAll } from "@perfloom/symbolize";

const JAVA_CLASS = String.raw`L[\w$/.+\-\x80-\xff]{1,1000};`;
const JAVA_TYPE = String.raw`\[{0,255}(?:[BCDFIJSZ]|${JAVA_CLASS})`;
const JAVA_METHOD_NAME = String.raw`(?:<(?:cl)?init>|[^\0-\x1f.;[/<>]{1,1000}?)`;
const JAVA = String.raw`(?<![\w$/.])${JAVA_CLASS}${JAVA_METHOD_NAME}\((?:${JAVA_TYPE}){0,255}\)(?:V|${JAVA_TYPE})`;
/** As in c++filt, but a full stop at the end is the sentence's. */
const NATIVE = String.raw`(?<![\w$.])_[ZR][\w$.]*[\w$]`;
const SYMBOL = new RegExp(`(${JAVA}(?:(?<=;)|(?![A-Za-z0-9]))|${NATIVE})`);

/** A longer line is passed on in parts, each ending where no name is likely to be. */
const MAX_HELD_BYTES = 2 ** 20;

/** Yields each line as soon as it is complete, with its symbols demangled. */
export async function* demangleStream(
  chunks: Iterable<Buffer> | AsyncIterable<Buffer>,
  options: DemangleOptions,
): AsyncGenerator<Uint8Array> {
  let held = "";
  for await (const chunk of chunks) {
    const text = chunk.toString("latin1");
    let end = endOfLast(text, "\n\r");
    if (end === 0 && held.length > MAX_HELD_BYTES) end = endOfLast(text, ' \t",\0') || text.length;
    if (end > 0) {
      yield await demangleText(held + text.slice(0, end), options);
      held = "";
    }
    held += text.slice(end);
  }
  yield await demangleText(held, options);
}

function endOfLast(text: string, characters: string): number {
  return Math.max(...[...characters].map((character) => text.lastIndexOf(character))) + 1;
}

async function demangleText(text: string, options: DemangleOptions): Promise<Uint8Array> {
  // Every other part is a symbol.
  const parts = text.split(SYMBOL);
  const native = parts.filter((part, index) => index % 2 === 1 && part.startsWith("_"));
  const nativeNames = await demangleAll(native);
  for (let index = 1, nextNative = 0; index < parts.length; index += 2) {
    const symbol = parts[index]!;
    parts[index] = symbol.startsWith("_")
      ? Buffer.from(nativeNames[nextNative++]!).toString("latin1")
      : demangleJava(symbol, options);
  }
  return Buffer.from(parts.join(""), "latin1");
}
