import { expect, test } from "vitest";
import { parseCodeName } from "../src/index.ts";
import { Script } from "../src/v8/script.ts";

/** Of the names `own` and `other` in a script, only `own` is in the function that starts at `@`, or else at the top level. */
test.each([
  "own; function f(a) { other; } own;",
  "for (;own;) { own; } if (own) { own; } else { own; } try {} catch (e) { own; } for await (a of b) { own; }",
  "const f = (a) => other + g(other, other), b = own; own;",
  "const f = a => { other; return () => other; }; own;",
  "const f = a =>\n  other\nfor (;;) { own }",
  "class A { m(a) { other; } get b() { other; } } own; x = { m() { other }, b: own };",
  'own; s = "function () {"; /* => */ r = /[{]/; own;',
  "other; function f@(a = own) { own; g(function () { other; }, own); own; } other;",
  "other; g(@(a, b) => own + h(own, c => other), other); other;",
  "other; g(@a => { own; }); other;",
  "other; const f = @(a) => [own, { b: own }][0] + own\nlet other",
])("a function's own source in %j", (marked) => {
  const text = marked.replace("@", "");
  const func = parseCodeName(`JS:*f /a.js:1:${Math.max(marked.indexOf("@"), 0) + 1}`);
  const script = new Script(text);
  const words = text
    .split("\n")
    .flatMap((line, lineIndex) =>
      Array.from(line.matchAll(/own|other/g), ({ index }) => script.isInFunction(func, lineIndex + 1, index + 1)),
    );
  expect(words.map((isOwn) => (isOwn ? "own" : "other"))).toEqual(text.match(/own|other/g));
});
