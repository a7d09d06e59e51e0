import type { Finding } from "@perfloom/profile";
import {
  cliPath,
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  perfloom,
  shell,
} from "@perfloom/testing";
import { describe, expect, test } from "vitest";

const PYTHON = process.env.PYTHON313 ?? "python3.13";
const SOURCES = {
  "App.java": `public class App {
    static long sink;
    static void descend(int depth) { if (depth > 0) descend(depth - 1); else for (int i = 0; i < 20000; i++) sink += i % 7; sink++; }
    public static void main(String[] arguments) { for (int i = 0; i < 30000; i++) descend(6); }
  }`,
  "main.go": `package main
    //go:noinline
    func descend(depth int) int {
      var padding [200]int
      if depth > 0 { padding[depth] = descend(depth - 1) } else { for i := 0; i < 300000000; i++ { padding[i%7] += i } }
      return padding[depth]
    }
    func main() { descend(60) }`,
  "app.rs": `#[inline(never)] fn spin() -> u64 { (0..1000000u64).map(|i| std::hint::black_box(i) % 7).sum() }
    fn main() { for _ in 0..300 { std::hint::black_box(spin()); } }`,
  "app.erl": `-module(app). -export([main/0]).
    spin(0, Sum) -> Sum; spin(N, Sum) -> spin(N - 1, Sum + N rem 7).
    descend(0) -> spin(200000000, 0); descend(Depth) -> descend(Depth - 1) + 1.
    main() -> descend(5), halt().\n`,
  "app.py":
    "import time\ndef spin():\n  return sum(i % 7 for i in range(10000))\nwhile time.process_time() < 0.5: spin()\n",
};

const RECORD = `${PERF_RECORD} -m 1024`;
/** With one scheduler that does not spin while it waits. */
const ERL = "erl +S 1 +sbwt none -noshell -s app main";
/** Erlang and Python write their files to /tmp, where the next process of that pid would find them. */
const keepJitFiles = (command: string) => `sh -c 'echo $$ >pid; exec ${command}'
  mv /tmp/jit-$(cat pid).dump . || true; rm -f /tmp/perf-$(cat pid).map`;

interface Scenario {
  /** The program that it needs. */
  tool: string;
  code: string;
  setup: string;
  /** Its groups are the arguments of `fix`. */
  advice: RegExp;
  fix: (...options: string[]) => string;
}

const ERLANG_ADVICE = /(ERL_FLAGS='.*?') and record with (--call-graph fp -k mono)$/;
const fixErlang = (variable: string, flags: string) => `${variable} ${RECORD} ${flags} ${keepJitFiles(ERL)}`;

const SCENARIOS: Scenario[] = [
  ...[
    ["missing-frame-pointers", "fp"],
    ["no-unwind-rules", "dwarf"],
  ].map(([code, mode]) => ({
    tool: "javac",
    code: code!,
    setup: `javac App.java; ${RECORD} --call-graph ${mode} java App`,
    advice: /(-XX:\S+) and record with (--call-graph fp)$/,
    fix: (jvmFlag: string, flags: string) => `${RECORD} ${flags} java ${jvmFlag} App`,
  })),
  {
    tool: "javac",
    code: "jit-no-dump",
    setup: `javac App.java; ${RECORD} -g java App`,
    advice: /^Record with perfloom (record --) .*JVM/,
    fix: (command) => `HOME=$PWD "${process.execPath}" "${cliPath}" ${command} java App`,
  },
  {
    tool: "go",
    code: "stack-copy-short",
    setup: `go build main.go; ${RECORD} --call-graph dwarf ./main`,
    advice: /^Record with (--call-graph fp): Go/,
    fix: (flags) => `${RECORD} ${flags} ./main`,
  },
  {
    tool: "rustc",
    code: "missing-frame-pointers",
    setup: `rustc -O app.rs; ${RECORD} -g ./app`,
    advice: /RUSTFLAGS='(.*)'/,
    fix: (flags) => `rustc -O ${flags} app.rs; ${RECORD} -g ./app`,
  },
  {
    tool: "erlc",
    code: "jit-no-dump",
    setup: `erlc app.erl; ${RECORD} -g ${ERL}`,
    advice: ERLANG_ADVICE,
    fix: fixErlang,
  },
  {
    tool: "erlc",
    code: "no-unwind-rules",
    setup: `erlc app.erl; ${RECORD} --call-graph dwarf ${ERL}`,
    advice: ERLANG_ADVICE,
    fix: fixErlang,
  },
  {
    tool: PYTHON,
    code: "missing-frame-pointers",
    setup: `${RECORD} -g ${PYTHON} app.py`,
    advice: /^Record with (.*); .* (-X \w+)$/,
    fix: (flags, pythonFlag) => `${RECORD} ${flags} ${keepJitFiles(`${PYTHON} ${pythonFlag} app.py`)}`,
  },
  {
    tool: PYTHON,
    code: "no-unwind-rules",
    setup: `${RECORD} --call-graph dwarf ${keepJitFiles(`${PYTHON} -X perf app.py`)}`,
    advice: /with (-X \w+) instead of -X perf, and record with (-k mono)/,
    fix: (pythonFlag, flags) =>
      `${RECORD} --call-graph dwarf ${flags} ${keepJitFiles(`${PYTHON} ${pythonFlag} app.py`)}`,
  },
];

/** The findings that affect a large part of the run; a runtime's start-up may have others. */
function findMajorFindings(cwd: string): Finding[] {
  const { findings } = JSON.parse(perfloom(["doctor", "--json"], { cwd }).stdout) as { findings: Finding[] };
  return findings.filter(({ code, share }) => share > 0.3 && code !== "mostly-off-cpu");
}

describe.each(SCENARIOS)("$tool", ({ tool, code, setup, advice, fix }) => {
  test.skipIf(isMissingPrerequisite("perf", tool))(
    `the advice for ${code} names the runtime's own options, and works`,
    () => {
      const cwd = createTemporaryDirectory(SOURCES);
      shell(setup, cwd);
      const before = findMajorFindings(cwd);
      const finding = before.find((one) => one.code === code);
      expect(finding?.advice).toMatch(advice);

      shell(fix(...advice.exec(finding!.advice)!.slice(1)), cwd);
      const otherCodes = before.map((one) => one.code).filter((other) => other !== code);
      expect(findMajorFindings(cwd).filter((one) => !otherCodes.includes(one.code))).toEqual([]);
    },
  );
});
