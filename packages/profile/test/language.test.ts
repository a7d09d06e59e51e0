import { parseCodeName } from "@perfloom/runtimes";
import { createProfile, listStacks } from "@perfloom/testing";
import { expect, test } from "vitest";
import { shapeProfile } from "../src/index.ts";

const listLanguageStacks = (stacks: string, language: string) =>
  listStacks(shapeProfile(createProfile(stacks), { language }))
    .map(({ frames, weight }) => `${frames.map(({ name }) => name).join(";")} ${weight}`)
    .sort();

test("native cost goes to the calling frame, and the total is unchanged", () => {
  const stacks = `main@m.c;run@a.js;Call@v8.cc;parse@b.ts;memcpy 3
    main@m.c;run@a.js;Call@v8.cc;parse@b.ts 4
    main@m.c;run@a.js;+inlined@a.js;write 5
    start_thread;collect@gc.cc 6
    main@m.c 7`;
  expect(listLanguageStacks(stacks, "js")).toEqual(["[outside js] 13", "run;inlined 5", "run;parse 7"]);
});

test.each([
  ["python", "py::Parser.parse", "py::cast(int)"],
  ["java", "app.Main.run(int)", "JavaCalls::call(int)"],
  ["java", "app/Main.run", "net/http.Serve"],
  ["go", "main.work", "main.cold"],
  ["erlang", "$app:spin/2", "$global::process_main"],
])("%s is recognized by the name %s, without a source file", (language, name, otherName) => {
  expect(listLanguageStacks(`start;${name};${otherName} 2`, language)).toEqual([`${name} 2`]);
});

test("an unknown or absent language is an error that lists the choices", () => {
  expect(() => listLanguageStacks("f@a.js 1", "cobol")).toThrow(/unknown language cobol; expected one of js, /);
  expect(() => listLanguageStacks("f@a.js 1", "java")).toThrow(/no function in the language java; it has js/);
});

test("a regular expression has one short name for both encodings", () => {
  for (const mark of "<>") expect(parseCodeName(`RegExp.${mark} src: 'a+b' flags: 'gi'`).name).toBe("RegExp /a+b/gi");
  const [first, second] = ["x", "y"].map((end) => parseCodeName(`RegExp:${"a".repeat(500)}${end}`).name);
  expect(first!.length).toBeLessThan(64);
  expect(first).not.toBe(second);
});
