import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createTemporaryDirectory, isMissingPrerequisite, perfloom, shell } from "@perfloom/testing";
import { describe, expect, test } from "vitest";

const getTool = (variable: string) => process.env[variable] ?? `/${variable}-is-not-set`;
const DOTNET = getTool("DOTNET");
const DOTNET_ENVIRONMENT = { DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1" };

const APP_JS = `function spin(n) { let x = 0; for (let i = 0; i < n; i++) x = (x * 31 + i) % 1000003; return x; }
let sum = 0;
for (let i = 0; i < 60; i++) sum += spin(1e6);
console.log("done", process.pid, sum);`;

/** Each program spends most of its time in `spin`, and prints `done` and its pid. */
interface Scenario {
  runtime: string;
  language: string;
  command: string[];
  files: Record<string, string>;
  setup?: string;
  /** Matches the name of `spin`. */
  name: RegExp;
}

const SCENARIOS: Scenario[] = [
  {
    runtime: "node",
    language: "js",
    command: [process.execPath, "app.js"],
    files: { "app.js": APP_JS },
    name: /^spin$/,
  },
  { runtime: "bun", language: "js", command: [getTool("BUN"), "app.js"], files: { "app.js": APP_JS }, name: /^spin$/ },
  {
    runtime: "java",
    language: "java",
    command: ["java", "App"],
    files: {
      "App.java": `class App {
        static long spin(int n) { long x = 0; for (int i = 0; i < n; i++) x = (x * 31 + i) % 1000003; return x; }
        public static void main(String[] args) { System.out.println("done " + ProcessHandle.current().pid() + " " + spin(200000000)); }
      }`,
    },
    setup: "javac App.java",
    name: /^App\.spin\(int\)$/,
  },
  {
    runtime: "python",
    language: "python",
    command: [getTool("PYTHON313"), "app.py"],
    files: {
      "app.py":
        "import os\ndef spin():\n  for i in range(50): sum(range(300000))\nspin()\nprint('done', os.getpid())\n",
    },
    name: /^py::spin$/,
  },
  {
    runtime: "dotnet",
    language: "dotnet",
    command: [DOTNET, "App.dll"],
    files: {
      "App.cs": `class App {
        [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
        static long Spin(int n) { long x = 0; for (int i = 0; i < n; i++) x = (x * 31 + i) % 1000003; return x; }
        static void Main() { for (int i = 0; i < 80; i++) Spin(1000000); System.Console.WriteLine("done " + System.Environment.ProcessId); }
      }`,
      "App.runtimeconfig.json": JSON.stringify({
        runtimeOptions: { framework: { name: "Microsoft.NETCore.App", version: "8.0.0" }, rollForward: "LatestMajor" },
      }),
    },
    setup: `root=$(dirname ${DOTNET}); framework=$(echo $root/shared/Microsoft.NETCore.App/*)
      DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 ${DOTNET} $root/sdk/*/Roslyn/bincore/csc.dll -nologo -optimize App.cs -out:App.dll \
        -r:$framework/System.Private.CoreLib.dll -r:$framework/System.Runtime.dll -r:$framework/System.Console.dll`,
    name: /^App::Spin\(int32\)$/,
  },
  {
    runtime: "erlang",
    language: "erlang",
    command: ["erl", "+S", "1", "+sbwt", "none", "-noshell", "-s", "app", "main"],
    files: {
      "app.erl": `-module(app). -export([main/0]).
        spin(0, Sum) -> Sum; spin(N, Sum) -> spin(N - 1, Sum + N rem 7).
        main() -> spin(200000000, 0), io:format("done ~s~n", [os:getpid()]), halt().\n`,
    },
    setup: "erlc app.erl",
    name: /app:spin\/2$/,
  },
  {
    runtime: "ruby",
    language: "ruby",
    command: [getTool("RUBY"), "--yjit-perf", "app.rb"],
    files: {
      "app.rb": `def spin(n) = (x = 0; i = 0; (x = (x * 31 + i) % 1000003; i += 1) while i < n; x)
        3000.times { spin(10000) }
        puts "done #{$$}"`,
    },
    name: /^spin$/,
  },
  {
    runtime: "php",
    language: "php",
    command: ["php", "-c", "php.ini", "-d", "opcache.jit=tracing", "app.php"],
    files: {
      "php.ini": "opcache.enable_cli=1\nopcache.file_update_protection=0\nopcache.jit_buffer_size=16M\n",
      "app.php": `<?php function spin($n) { $x = 0; for ($i = 0; $i < $n; $i++) $x = ($x * 31 + $i) % 1000003; return $x; }
        for ($i = 0; $i < 50; $i++) spin(1000000);
        echo "done ", getmypid();`,
    },
    name: /\$spin\$/,
  },
  {
    runtime: "julia",
    language: "julia",
    command: [getTool("JULIA"), "--startup-file=no", "app.jl"],
    files: {
      "app.jl": `@noinline function spin(n) x = 0; for i in 1:n x = (x * 31 + i) % 1000003 end; x end
        println("done ", getpid(), " ", spin(200000000))`,
    },
    name: /spin/,
  },
  {
    runtime: "luajit",
    language: "lua",
    command: [getTool("LUAJIT"), "app.lua"],
    files: {
      "app.lua": `local function spin(n) local x = 0
        for i = 1, n do x = (x * 31 + i) % 1000003 end
        return x end
        print("done " .. io.open("/proc/self/stat"):read("*n"), spin(5e7))`,
    },
    name: /^\(trace app\.lua:2\)$/,
  },
];

for (const { runtime, language, command, files, setup, name } of SCENARIOS) {
  describe.skipIf(isMissingPrerequisite("perf", command[0]!))(runtime, () => {
    test("record names its functions and leaves only the recording, and saved profiles keep their language", () => {
      const cwd = createTemporaryDirectory(files);
      if (setup) shell(setup, cwd);
      const expectedFiles = [...readdirSync(cwd), "perf.data", "perf.data.jit"].sort();
      const home = createTemporaryDirectory();
      const options = { cwd, env: { ...DOTNET_ENVIRONMENT, HOME: home, XDG_CACHE_HOME: home } };
      const recorded = perfloom(["record", "-F", "499", "--", ...command], options);
      expect(recorded.status, recorded.stderr).toBe(0);
      const pid = /^done (\d+)/m.exec(recorded.stdout)![1];
      expect(readdirSync(cwd).sort()).toEqual(expectedFiles);
      expect(readdirSync(join(cwd, "perf.data.jit")).filter((file) => !/^(jit|perf)-/.test(file))).toEqual([]);
      expect([`/tmp/jit-${pid}.dump`, `/tmp/perf-${pid}.map`].filter(existsSync)).toEqual([]);

      const summarizeLanguage = (input: string) => {
        const report = perfloom(["report", input, "--limit", "0", "--language", language, "--json"], options);
        expect(report.status, report.stderr).toBe(0);
        const rows: { name: string; binary: string; self: number }[] = JSON.parse(report.stdout).events[0].rows;
        const ownRows = rows.filter((row) => row.name !== `[outside ${language}]`).sort((a, b) => b.self - a.self);
        return { hottest: ownRows[0]!, cost: ownRows.reduce((sum, row) => sum + row.self, 0) };
      };
      const { hottest, cost } = summarizeLanguage("perf.data");
      expect(hottest).toMatchObject({ name: expect.stringMatching(name), binary: `[${runtime}]` });
      for (const saved of ["saved.perfloom", "saved.pb.gz"]) {
        expect(perfloom(["convert", "-o", saved], options).status).toBe(0);
        expect(summarizeLanguage(saved)).toMatchObject({ hottest: { name: expect.stringMatching(name) }, cost });
      }
    }, 120_000);
  });
}
