import { mergeProfiles, ProfileBuilder, qualifyNamesakes } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";
import * as fc from "fast-check";
import { expect, test } from "vitest";

interface Declaration {
  readonly name: string;
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** Functions as the symbolizer describes V8's. */
function createProfile(declarations: readonly Declaration[]): Profile {
  const builder = new ProfileBuilder();
  builder.binaries.push({ kind: "jitdump", path: "/jit-1.dump" });
  for (const [offset, { name, file, line, column }] of declarations.entries()) {
    const func = builder.symbols.function({
      name: name || `(anonymous ${file.split("/").at(-1)}:${line}:${column})`,
      linkageName: `${name} ${file}:${line}:${column}`.trim(),
      binary: 0,
      file: builder.symbols.file(file),
      line,
    });
    builder.locationWithFrame(0, offset, offset, builder.symbols.frame(func, NONE));
  }
  return qualifyNamesakes(builder.finish());
}

test("namesakes get as much of their location as tells them apart", () => {
  const declare = (name: string, file: string, line = 1) => ({ name, file, line, column: 5 });
  const { functions } = createProfile([
    declare("unique", "/app/a.js"),
    declare("render", "/app/a.js", 2),
    declare("render", "/app/a.js", 3),
    declare("", "/app/x/index.js"),
    declare("", "/app/y/index.js"),
  ]);
  expect(functions.name).toEqual([
    "unique",
    "render (a.js:2:5)",
    "render (a.js:3:5)",
    "(anonymous x/index.js:1:5)",
    "(anonymous y/index.js:1:5)",
  ]);
});

test("in a merge, functions have equal names exactly if they are one function", async () => {
  const declaration = fc.record({
    name: fc.constantFrom("", "f", "get f"),
    file: fc.constantFrom("/a/index.js", "/b/index.js", "/b/(group)/x (1).js", "node:fs"),
    line: fc.integer({ min: 1, max: 2 }),
    column: fc.integer({ min: 1, max: 2 }),
  });
  const runs = fc.array(fc.array(declaration, { minLength: 1 }), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.property(runs, (declarations) => {
      const { name, linkageName } = mergeProfiles(declarations.map(createProfile)).functions;
      expect(name.map((one) => name.indexOf(one))).toEqual(linkageName.map((one) => linkageName.indexOf(one)));
    }),
  );
});
