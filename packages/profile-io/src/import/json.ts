import { type ErrorCode, PerfloomError } from "@perfloom/bytes";
import { checkLimit } from "./limits.ts";

const [QUOTE, COMMA, BACKSLASH] = [0x22, 0x2c, 0x5c];
const [OPEN_BRACKET, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = [0x5b, 0x5d, 0x7b, 0x7d];

/** `JSON.parse`, after a scan for input that would exhaust the heap, which no handler can catch. */
export function parseJson(bytes: Uint8Array, errorCode: ErrorCode): unknown {
  checkLimit("bytes of JSON", bytes.length);
  let [depth, valueCount] = [0, 0];
  for (let offset = 0; offset < bytes.length; offset++) {
    const byte = bytes[offset];
    if (byte === QUOTE) {
      while (++offset < bytes.length && bytes[offset] !== QUOTE) if (bytes[offset] === BACKSLASH) offset++;
    } else if (byte === COMMA) valueCount++;
    else if (byte === CLOSE_BRACKET || byte === CLOSE_BRACE) depth--;
    else if (byte === OPEN_BRACKET || byte === OPEN_BRACE) {
      checkLimit("levels of JSON nesting", ++depth);
      valueCount++;
    }
  }
  checkLimit("JSON values", valueCount);
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    throw new PerfloomError(errorCode, `its JSON is truncated or malformed (${cause.message})`, { cause });
  }
}
