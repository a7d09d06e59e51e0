import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findLanguage, parseCodeName } from "../src/index.ts";

/** A name as each runtime writes it, and the function's name. */
const CODE_NAMES = [
  ["int64 [App] App::Spin(class [System.Runtime]System.String)[OptimizedTier1]", "App::Spin(System.String)"],
  ["JSC-FTL: spin#Ab12Cd", "spin"],
  ["[JIT] block in spin@/app/main.rb:12", "block in spin"],
  ["TRACE_12::/app/main.lua:7", "(trace main.lua:7)"],
  ["RegExp.> src: 'a+b' flags: 'gi'", "RegExp /a+b/gi"],
  ["py::Parser.parse:/app/main.py", "py::Parser.parse"],
  ["$app:spin/2", "$app:spin/2"],
  ["app.Main.run(int)", "app.Main.run(int)"],
  ["net/http.(*Server).Serve", "net/http.(*Server).Serve"],
] as const;

test.each(CODE_NAMES)("%s is %s", (codeName, expected) => {
  expect(parseCodeName(codeName).name).toBe(expected);
});

test("mutated and very long names neither throw nor backtrack without end", async () => {
  const codeName = fc.constantFrom(...CODE_NAMES.map(([name]) => name));
  const insertion = fc.oneof(fc.stringMatching(/^[a1 :.#@/$()[\]'\n]{1,3}$/), fc.string({ unit: "binary" }));
  const repeatCount = fc.constantFrom(0, 1, 1000);
  const property = fc.property(codeName, fc.nat(70), insertion, repeatCount, (original, index, text, count) => {
    const mutated = original.slice(0, index) + text.repeat(count) + original.slice(index + 1);
    const { id, name, file } = parseCodeName(mutated);
    expect(id).not.toBe("");
    findLanguage({ name, linkageName: mutated, file });
  });
  await fc.assert(property, { seed: 17, numRuns: 2000 });
});
