import { createTemporaryDirectory, perfloom } from "@perfloom/testing";
import { expect, test } from "vitest";

function convertLanguage(language: string, name: string, contents: string) {
  const cwd = createTemporaryDirectory({ [name]: contents });
  return perfloom(["convert", name, "--language", language, "-f", "folded", "-o", "-"], { cwd });
}

test.each([
  ["js", "main;JS:~run /a.js:1:1;Builtins_Call;JS:*parse /a.js:9:1;memcpy", "JS:~run /a.js:1:1;JS:*parse /a.js:9:1"],
  ["java", "start_thread;Main.run_[j];java/io/File.length;stat_[k]", "Main.run;java/io/File.length"],
  ["java", "call_stub;java.lang.Thread.run;App.work;copy.cold;libc.so.6+0x10", "java.lang.Thread.run;App.work"],
  [
    "go",
    "main.main;net/http.(*Server).Serve;sort.Ints;tcp_send.isra.0",
    "main.main;net/http.(*Server).Serve;sort.Ints",
  ],
])("folded stacks keep the %s frames of %s", (language, stack, expected) => {
  const { stdout, stderr } = convertLanguage(language, "in.folded", `${stack} 3\nidle 2\n`);
  expect(stdout.trimEnd().split("\n").sort(), stderr).toEqual([`${expected} 3`, `[outside ${language}] 2`].sort());
});

test("folded stacks in which only anonymous functions would be recognized are rejected", () => {
  expect(convertLanguage("js", "in.folded", "uv_run;(anonymous a.js:1:1);parse 3\n")).toMatchObject({
    stdout: "",
    stderr: expect.stringMatching(/only function names.*use the recording/),
  });
});

test("in a .cpuprofile, a builtin's cost goes to its caller and the collector is outside", () => {
  const createNode = (id: number, functionName: string, url: string, children: number[] = []) => {
    return {
      id,
      callFrame: { functionName, url, scriptId: "1", lineNumber: url ? id : -1, columnNumber: 0 },
      children,
    };
  };
  const nodes = [
    createNode(1, "(root)", "", [2, 5]),
    createNode(2, "run", "file:///app/a.js", [3]),
    createNode(3, "parse", "https://example.com/bundle", [4]),
    createNode(4, "sort", ""),
    createNode(5, "(garbage collector)", ""),
  ];
  const profile = { nodes, startTime: 0, endTime: 40, samples: [3, 4, 4, 5], timeDeltas: [0, 10, 10, 10] };
  const { stdout, stderr } = convertLanguage("js", "in.cpuprofile", JSON.stringify(profile));
  expect(stdout, stderr).toMatch(/^(.*;)?run;parse 30000$/m);
  expect(stdout).toMatch(/^(.*;)?\[outside js\] 10000$/m);
});
