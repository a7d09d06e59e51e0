import { createJitFunction, type JitFunction } from "../jit-function.ts";

/** Current versions mark the subject's encoding with `<` or `>`; old ones give only the source. */
const REGEXP_NAME = /^RegExp(?:\.[<>]:? src: '(.*)' flags: '(\w*)'|:(.*))$/s;
const MAX_SOURCE_LENGTH = 40;

/** Names a compiled regular expression `RegExp /SOURCE/FLAGS`. A truncated source gets a hash, to stay distinct. */
export function parseRegExpName(codeName: string): JitFunction | undefined {
  const match = REGEXP_NAME.exec(codeName);
  if (!match) return undefined;
  const source = match[1] ?? match[3]!;
  const flags = match[2] ?? "";
  const characters = [...source];
  const id = `RegExp /${source}/${flags}`;
  if (characters.length <= MAX_SOURCE_LENGTH) return createJitFunction(undefined, id);
  const prefix = characters.slice(0, MAX_SOURCE_LENGTH).join("");
  return createJitFunction(undefined, id, `RegExp /${prefix}…/${flags} #${hashText(source)}`);
}

function hashText(text: string): string {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) >>> 0;
  return hash.toString(36);
}
