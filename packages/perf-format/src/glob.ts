const TOKEN = /\[[!^]?\]?[^\]]*\]|./gsu;

/** Whether `text` is `pattern` itself, or matches it as a shell glob: `*`, `?` and `[a-z]`. Slashes are not special. */
export function matchesGlob(text: string, pattern: string): boolean {
  if (text === pattern) return true;
  const [characters, tokens] = [[...text], pattern.match(TOKEN) ?? []];
  // Only the last star is ever revisited, so the time is at most the product of the lengths.
  let [tokenIndex, starIndex, starEnd] = [0, -1, 0];
  for (let index = 0; index < characters.length;) {
    const token = tokens[tokenIndex++];
    if (token === "*") [starIndex, starEnd] = [tokenIndex, index];
    else if (token !== undefined && matchesToken(characters[index]!, token)) index++;
    else if (starIndex < 0) return false;
    else [tokenIndex, index] = [starIndex, ++starEnd];
  }
  return tokens.slice(tokenIndex).every((token) => token === "*");
}

function matchesToken(character: string, token: string): boolean {
  if (token[0] !== "[" || token.length === 1) return token === "?" || token === character;
  const isNegated = token[1] === "!" || token[1] === "^";
  const ranges = token.slice(isNegated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu);
  return isNegated !== ranges.some(([, first, last]) => character >= first! && character <= (last ?? first!));
}
