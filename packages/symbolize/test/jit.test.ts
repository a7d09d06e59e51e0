import type { Binaries } from "@perfloom/binaries";
import { type JitDump, PerfMap } from "@perfloom/jitdump";
import type { JitRecord } from "@perfloom/records";
import { createDump, type Line, lines, load, V8_HEADER } from "@perfloom/testing/jit-dumps";
import { describe, expect, test } from "vitest";
import { jitResolver } from "../src/jit/index.ts";
import type { ResolvedFrame, ResolvedFunction } from "../src/resolver.ts";

type Code = [name: string, lines?: Line[]];

function createRecords(codes: Code[], shift = 0): JitRecord[] {
  return codes.flatMap(([name, table], index) => {
    const shifted = table?.map(([offset, ...rest]): Line => [offset + shift, ...rest]);
    return [...(shifted ? [lines(0x1000 * index, shifted)] : []), load(name, 0x1000 * index, 16, index)];
  });
}

const createV8Dump = (...codes: Code[]) => createDump(createRecords(codes, 0x40), V8_HEADER);

async function resolve(dump: JitDump, positions: [load: number, offset: number][], files: Record<string, string> = {}) {
  const binaries = {
    jitDump: async () => dump,
    sourceText: async (path: string) => files[path],
  } as unknown as Binaries;
  const offsets = Float64Array.from(positions, ([index, offset]) => dump.fileOffset(index) + offset);
  return (await jitResolver({ kind: "jitdump", path: "/jit-77.dump" }, offsets, binaries)).frames;
}

/** Innermost first. */
function describeFrame(frame: ResolvedFrame | undefined): string {
  if (!frame) return "unnamed";
  const own = `${(frame.function as ResolvedFunction).name} ${frame.file ?? "?"}:${frame.line ?? 0}`;
  return frame.inlinedAt ? `${own} in ${describeFrame(frame.inlinedAt)}` : own;
}

const described = async (...request: Parameters<typeof resolve>) => (await resolve(...request)).map(describeFrame);

test("Java methods are demangled, and one function whether inlined or compiled", async () => {
  const [outer, inner] = ["LA;run([I)V", "Lp/B;<init>()V"];
  const inlining = {
    methods: [
      { name: outer, file: "A.java", line: 3 },
      { name: inner, file: "p/B.java", line: 20 },
    ],
    ranges: [
      { start: 0, end: 4, frames: [{ method: 0, line: 4 }] },
      {
        start: 4,
        end: 8,
        frames: [
          { method: 1, line: 21 },
          { method: 0, line: 5 },
        ],
      },
    ],
  };
  const table = {
    ...lines(0, [
      [0, "A.java", 4],
      [4, "p/B.java", 21],
    ]),
    inlining,
  };
  const dump = createDump([table, ...createRecords([[outer], [inner, [[0, "p/B.java", 22]]]])]);
  const frames = await resolve(dump, [
    [0, 3],
    [0, 4],
    [0, 8],
    [1, 0],
  ]);
  expect(frames.map(describeFrame)).toEqual([
    "A.run(int[]) A.java:4",
    "p.B.<init>() p/B.java:21 in A.run(int[]) A.java:5",
    "A.run(int[]) A.java:0",
    "p.B.<init>() p/B.java:22",
  ]);
  expect(frames[3]!.function).toEqual(frames[1]!.function);
});

test("other runtimes' names", async () => {
  const dump = createDump(createRecords([["py::A.run:/a.py"], ["_ZN3foo3barEi"], [""]]));
  const names = await described(dump, [
    [0, 0],
    [1, 0],
    [2, 0],
  ]);
  expect(names).toEqual(["py::A.run /a.py:0", expect.stringMatching(/^foo::bar/), "unnamed"]);
});

test("Python code objects of one name and file are distinct", async () => {
  const dump = createDump(createRecords([["py::<lambda>:/a.py"], ["py::<lambda>:/b.py"], ["py::<lambda>:/a.py"]]));
  expect(
    await described(dump, [
      [0, 0],
      [1, 0],
      [2, 0],
    ]),
  ).toEqual(["py::<lambda> /a.py:0", "py::<lambda> /b.py:0", "py::<lambda> #2 /a.py:0"]);
});

test.each([
  ["JDK 17", (index: number) => `LA$$Lambda$${9 + index}.0x0000000800c0${index}000;run()V`],
  ["JDK 25", (index: number) => `LA$$Lambda.0x00007f1e8c04${index}000;run()V`],
])("lambdas of %s are named by their target, or else numbered in the order of definition", async (_, getName) => {
  const inlining = {
    methods: [getName(0), "LA;lambda$main$4()V"].map((name) => ({ name, file: "", line: 0 })),
    ranges: [
      {
        start: 8,
        end: 12,
        frames: [
          { method: 1, line: 0 },
          { method: 0, line: 0 },
        ],
      },
    ],
  };
  const dump = createDump([
    { ...lines(0, []), inlining },
    ...createRecords([[getName(0)], [getName(2)], [getName(1)]]),
  ]);
  const frames = await resolve(dump, [
    [0, 0],
    [1, 0],
    [2, 0],
  ]);
  expect(frames.map((frame) => (frame!.function as ResolvedFunction).name)).toEqual([
    "A$$Lambda$main$4.run()",
    "A$$Lambda#2.run()",
    "A$$Lambda.run()",
  ]);
});

describe("JavaScript", () => {
  const UNKNOWN_IN_MAIN = "[unknown inlined function] ?:0 in main /a.js:0";

  test("tiers are one function, and namesakes are not", async () => {
    const names = [
      "JS:~f /a.js:1:5",
      "JS:^f /a.js:1:5",
      "JS:*f /a.js:1:5",
      "JS:*f /a.js:9:5",
      "JS:* /a.js:2:1",
      "JS:* /a.js:2:9",
    ];
    const frames = await resolve(
      createV8Dump(...names.map((name): Code => [name])),
      names.map((_, index) => [index, 0]),
    );
    const functions = frames.map((frame) => frame!.function as ResolvedFunction);
    expect(functions.map(({ name }) => name)).toEqual([
      "f",
      "f",
      "f",
      "f",
      "(anonymous a.js:2:1)",
      "(anonymous a.js:2:9)",
    ]);
    expect(new Set(functions.map((func) => JSON.stringify(func))).size).toBe(4);
  });

  test("inlined code goes to its own function and script, whatever file V8 wrote", async () => {
    const dump = createV8Dump(
      ["JS:^main /a.js:1:5", [[0, "\x82\x03", 2, 3]]],
      ["JS:^helper /b.js:40:9", [[0, "/b.js", 41, 7]]],
      [
        "JS:*main /a.js:1:5",
        [
          [0, "/a.js", 2, 3],
          [4, "/a.js", 41, 7],
          [8, "/a.js", 90, 1],
          [12, "/a.js", 4, 8],
        ],
      ],
    );
    const files = { "/a.js": "main() {\r\n  tiny()\r\n}\r\ntiny = 1" };
    expect(
      await described(
        dump,
        [
          [0, 0],
          [2, 0],
          [2, 4],
          [2, 8],
          [2, 12],
        ],
        files,
      ),
    ).toEqual([
      "main /a.js:2",
      "main /a.js:2",
      "helper /b.js:41 in main /a.js:0",
      UNKNOWN_IN_MAIN,
      "[unknown inlined function] /a.js:4 in main /a.js:0",
    ]);
  });

  const OWN = "main /a.js:2";
  test.each([
    [
      "TurboFan's positions in the function's source are its own",
      "*",
      [4, 20],
      [OWN, OWN, "[unknown inlined function] /a.js:4 in main /a.js:0"],
    ],
    ["Maglev's are its own if all are at its tokens", "+", [2, 10], [OWN, OWN, OWN]],
    ["one of Maglev's inside a token disproves all", "+", [2, 5], Array(3).fill(UNKNOWN_IN_MAIN)],
    ["one of Maglev's outside the function disproves all", "+", [4, 20], Array(3).fill(UNKNOWN_IN_MAIN)],
  ] as const)("without baseline code, %s", async (_, tier, [line, column], expected) => {
    const files = { "/a.js": 'function main() {\n  return "}" + /[}]/.x; // }\n}\nconst next = () => 1;' };
    const rows: Line[] = [
      [0, "/a.js", 2, 3],
      [1, "/a.js", 2, 22],
      [2, "/a.js", line, column],
    ];
    const frames = await described(
      createV8Dump([`JS:${tier}main /a.js:1:14`, rows]),
      rows.map(([offset]) => [0, offset]),
      files,
    );
    expect(frames).toEqual(expected);
  });

  test("functions of scripts with no name are told apart by their positions", async () => {
    const createTable = (line: number) => [1, 5].map((column): Line => [column - 1, "<unknown>", line, column]);
    const codes = [
      ["^", 3],
      ["^", 4],
      ["*", 3],
      ["+", 4],
      ["^", 3],
    ] as const;
    const dump = createV8Dump(...codes.map(([tier, line]): Code => [`JS:${tier}f :1:20`, createTable(line)]));
    const frames = await resolve(
      dump,
      codes.map((_, index) => [index, 0]),
    );
    const ids = frames.map((frame) => (frame!.function as ResolvedFunction).linkageName);
    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 1, 0, 1, 0]);
    expect(frames.map((frame) => frame!.line)).toEqual([3, 4, 3, 4, 3]);
  });

  test("WebAssembly functions of one index are one function per module, across tiers and code spaces", async () => {
    const codes = [
      ["liftoff", 0x19c0],
      ["liftoff", 0x39c0],
      ["turbofan", 0x3a00],
      ["turbofan", 0x99c0],
    ] as const;
    const dump = createDump(
      codes.map(([tier, address], time) => load(`JS:wasm-function[1]-1-${tier}`, address, 64, time)),
      V8_HEADER,
    );
    const frames = await resolve(
      dump,
      codes.map((_, index) => [index, 0]),
    );
    expect(frames.map((frame) => (frame!.function as ResolvedFunction).name)).toEqual(
      [1, 2, 2, 1].map((module) => `wasm-function[1] (module ${module})`),
    );
  });

  describe("where V8 writes whole names", () => {
    const table = (...rows: string[]) =>
      rows.map((row, offset): Line => {
        const [file, line, column] = row.split(":");
        return [offset, file!, Number(line), Number(column)];
      });
    const resolveRows = (name: string, ...rows: string[]) =>
      described(
        createV8Dump(
          ["JS:^main /a.js:1:5", table("/a.js:2:3", "/a.js:2:9")],
          ["JS:^near /a.js:5:5", table("/a.js:6:3", "/a.js:6:9", "/a.js:7:1")],
          ["JS:^far /b.js:5:5", table("/b.js:6:3", "/b.js:8:2")],
          [name, table(...rows)],
          // A script may have no name, which is no corrupted one.
          ["JS:^nameless :1:1", table(":90:1")],
        ),
        rows.map((_, offset) => [3, offset]),
      );

    test("TurboFan's come one row late, and may be as long as each other", async () => {
      const rows = ["/a.js:2:3", "/a.js:6:3", "/b.js:6:3", "/b.js:2:9", "/a.js:9:9", "/b.js:2:3"];
      const far = "far /b.js:6 in main /a.js:0";
      const expected = ["main /a.js:2", far, far, "main /a.js:2", UNKNOWN_IN_MAIN, "main /a.js:2"];
      expect(await resolveRows("JS:*'main /a.js:1:5", ...rows)).toEqual(expected);
    });

    test("a position in the own script is no other script's", async () => {
      expect(await resolveRows("JS:*'main /a.js:1:5", "/a.js:2:3", "/a.js:8:2")).toEqual([
        "main /a.js:2",
        UNKNOWN_IN_MAIN,
      ]);
    });

    test.each([
      ["hit it and nothing else", ["6:3", "7:1"], ["near /a.js:6 in main /a.js:0", "near /a.js:7 in main /a.js:0"]],
      ["hit it once", ["6:3"], [UNKNOWN_IN_MAIN]],
      ["also fall between its own", ["6:3", "6:5", "7:1"], [UNKNOWN_IN_MAIN, UNKNOWN_IN_MAIN, UNKNOWN_IN_MAIN]],
    ])("Maglev's positions prove a function, or not, if they %s", async (_, positions, expected) => {
      const rows = ["2:3", ...positions].map((position) => `/a.js:${position}`);
      expect(await resolveRows("JS:+'main /a.js:1:5", ...rows)).toEqual(["main /a.js:2", ...expected]);
    });
  });
});

describe("source maps", () => {
  const script = "function a(){\nreturn 1}\n";
  // Line 1, column 10 is `original` on line 5; line 2 is line 7.
  const map = JSON.stringify({
    version: 3,
    sources: ["../src/app.ts"],
    names: ["original"],
    mappings: "AAIA,SAAAA;AAEA",
  });
  const link = (url: string) => `${script}//# sourceMappingURL=${url}\r\n`;
  const frameWith = async (text: string, files: Record<string, string> = {}) => {
    const dump = createV8Dump(["JS:^a file:///my%20app/out/app.js:1:11", [[0, "", 2, 1]]]);
    return (await described(dump, [[0, 0]], { "/my app/out/app.js": text, ...files }))[0];
  };

  test.each([
    ["linked", link("m%201.map"), { "/my app/out/m 1.map": map }],
    ["beside the script, with a byte-order mark", script, { "/my app/out/app.js.map": `\ufeff${map}` }],
    ["inline", link(`data:application/json;charset=utf-8;base64,${btoa(map)}`), {}],
    [
      "in sections",
      script,
      { "/my app/out/app.js.map": `{"version":3,"sections":[{"offset":{"line":0,"column":0},"map":${map}}]}` },
    ],
  ])("%s", async (_, text, files) => expect(await frameWith(text, files)).toBe("original /my app/src/app.ts:7"));

  test.each([
    ["missing", link("gone.map"), {}],
    ["on a server", link("https://example.invalid/my%20app/out/m.map"), { "/my app/out/m.map": map }],
    ["only mentioned", `${script}x = "//# sourceMappingURL=m.map";`, { "/my app/out/m.map": map }],
    ...["{", "null", "{}", '{"mappings":"AAAA;ACAA","sources":[]}', '{"mappings":[5,5],"sources":[3]}'].map(
      (broken): [string, string, Record<string, string>] => [broken, script, { "/my app/out/app.js.map": broken }],
    ),
  ])("%s: the script's own lines", async (_, text, files) => {
    expect(await frameWith(text, files)).toBe("a /my app/out/app.js:2");
  });
});

test("a perf map names what it can prove", async () => {
  const map = new PerfMap("10 8 JS:*f /a.js:3:4\n20 8 a\n20 8 b\n30 8 LA;f()V\n");
  const binaries = { perfMap: async () => map, sourceText: async () => undefined } as unknown as Binaries;
  const addresses = Float64Array.of(0x10, 0x18, 0x20, 0x30);
  const { frames, problems } = await jitResolver({ kind: "anonymous", path: "[anon]" }, addresses, binaries);
  expect(frames.map((frame) => (frame?.function as ResolvedFunction)?.name)).toEqual([
    "f",
    undefined,
    undefined,
    "A.f()",
  ]);
  expect(problems).toMatchObject([{ problem: "jit-no-dump" }]);
});
