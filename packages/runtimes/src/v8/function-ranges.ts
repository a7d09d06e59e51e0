const COMMENT = String.raw`\/\/.*|\/\*[^]*?\*\/`;
const STRING = String.raw`"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'|\x60(?:[^\x60\\]|\\[^])*\x60`;
/** A slash starts a regular expression only where an operand is expected. */
const REGULAR_EXPRESSION = String.raw`(?<=(?:[(,=:[!&|?{;>]|(?<!\+)\+|return) ?)\/(?:[^/[\\\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\/`;
const TOKEN = new RegExp(String.raw`${COMMENT}|${STRING}|${REGULAR_EXPRESSION}|=>\s*\{?|[()[\]{};,\n]`, "g");
/** Matches at a `(` that opens no parameter list, although a block follows. */
const CONDITION = /(?<=(?<![\w$.])(?:if|for|while|switch|catch|with|for\s+await)\s{0,64})/y;
const BLOCK = /\s*\{/y;
/** Matches after a line break that ends an arrow function's expression, in code without semicolons. */
const STATEMENT = /[ \t]*(?:for|while|do|if|switch|try|const|let|var|return|function|class|export)\b/y;
/** V8 optimizes no function this long, so nothing is inlined into one. */
const MAX_FUNCTION_LENGTH = 2 ** 18;

/** An open bracket, or the `=>` of an arrow function whose body is an expression. */
interface Scope {
  readonly opener: string;
  readonly index: number;
  readonly isFunctionBody: boolean;
}

/**
 * The source of the function that starts at `start`, without the bodies of the functions in it, found by matching
 * brackets. `start` is 0 for a script's top-level code. The result ascends: each range's start, then its exclusive end.
 */
export function findOwnRanges(script: string, start: number): number[] {
  const isTopLevel = start === 0;
  const ownDepth = isTopLevel ? 0 : 1;
  const ranges = [start];
  const scopes: Scope[] = [];
  let functionDepth = 0;
  let bodyIndex = -1;

  const open = (opener: string, index: number, isFunctionBody: boolean) => {
    scopes.push({ opener, index, isFunctionBody });
    if (isFunctionBody && ++functionDepth === ownDepth + 1) ranges.push(index);
  };
  const close = (index: number) => {
    const scope = scopes.pop();
    if (scope?.isFunctionBody && functionDepth-- === ownDepth + 1) ranges.push(index + 1);
    return scope;
  };
  const matchesAt = (pattern: RegExp, index: number) => {
    pattern.lastIndex = index;
    return pattern.test(script);
  };

  for (const match of (isTopLevel ? script : script.slice(start, start + MAX_FUNCTION_LENGTH)).matchAll(TOKEN)) {
    const [token] = match;
    const index = start + match.index;
    if (token.startsWith("=>")) open(token.endsWith("{") ? "{" : "=>", index, true);
    else if (token.length > 1 || (token === "\n" && !matchesAt(STATEMENT, index + 1))) continue;
    else if ("([{".includes(token)) open(token, index, index === bodyIndex);
    else {
      const wasInFunction = functionDepth > 0;
      while (scopes.at(-1)?.opener === "=>") close(index);
      const isCloser = ")]}".includes(token);
      const scope = isCloser ? close(index) : undefined;
      if (scope?.opener === "(" && matchesAt(BLOCK, index + 1)) {
        const blockIndex = BLOCK.lastIndex - 1;
        if (!matchesAt(CONDITION, scope.index)) bodyIndex = blockIndex;
      }
      const isEnd = isCloser ? !scope || token === "}" || wasInFunction : token !== "\n" || wasInFunction;
      if (!isTopLevel && scopes.length === 0 && isEnd && scope?.opener !== "(") return [...ranges, index + 1];
    }
  }
  return ranges;
}
