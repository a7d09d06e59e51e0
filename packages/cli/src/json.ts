import { joinIntoChunks } from "./chunks.ts";

const INDENT = "  ";
/** Array elements per `JSON.stringify` call. */
const BATCH_SIZE = 1024;

/**
 * `JSON.stringify(value, null, 2)` and a newline, in chunks, since the whole may exceed V8's max string length.
 * A bigint becomes a string, and terminal control characters are escaped.
 */
export function* serializeJson(value: unknown): Generator<string> {
  yield* joinIntoChunks(serializeValue(value, "\n")).map(escapeJson);
  yield "\n";
}

/** `JSON.stringify` escapes the first 32 control characters only. */
export function escapeJson(json: string): string {
  const escapeCharacter = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escapeCharacter);
}

/** `newline` includes the indentation of the line on which `value` starts. */
function* serializeValue(value: unknown, newline: string): Generator<string> {
  const inner = newline + INDENT;
  if (Array.isArray(value) && value.length > 0) {
    for (let start = 0; start < value.length;) {
      yield start === 0 ? "[" : ",";
      const end = findBatchEnd(value, start);
      if (end > start) {
        yield stringify(value.slice(start, end), newline).slice(1, -newline.length - 1);
        start = end;
      } else {
        yield inner;
        yield* serializeValue(value[start++], inner);
      }
    }
    yield `${newline}]`;
  } else if (containsArray(value) && !Array.isArray(value)) {
    let separator = "{";
    for (const [key, field] of Object.entries(value)) {
      if (field === undefined) continue;
      yield `${separator}${inner}${JSON.stringify(key)}: `;
      yield* serializeValue(field, inner);
      separator = ",";
    }
    yield `${newline}}`;
  } else {
    yield stringify(value, newline);
  }
}

/** The end of the run of elements from `start` whose size is bounded, as they contain no array. */
function findBatchEnd(elements: readonly unknown[], start: number): number {
  const maxEnd = Math.min(start + BATCH_SIZE, elements.length);
  let end = start;
  while (end < maxEnd && !containsArray(elements[end])) end++;
  return end;
}

function containsArray(value: unknown): value is object {
  return (
    typeof value === "object" && value !== null && (Array.isArray(value) || Object.values(value).some(containsArray))
  );
}

function stringify(value: unknown, newline: string): string {
  const json = JSON.stringify(value, (_, field) => (typeof field === "bigint" ? field.toString() : field), INDENT);
  return json.replaceAll("\n", newline);
}
