import type { Summary } from "@perfloom/profile";
import { cliPath, createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, run, shell } from "@perfloom/testing";
import { beforeAll, describe, expect, test } from "vitest";

/** Whatever NAME is, its function lies at the same address. */
const SOURCE = `
static volatile long sink;
__attribute__((noinline)) void NAME(void) { for (long i = 0; i < 100000000; i++) sink += i; }
int main(void) { NAME(); return 0; }
`;

describe.skipIf(isMissingPrerequisite("perf", "gcc"))("several inputs", () => {
  let cwd: string;
  beforeAll(() => {
    cwd = createTemporaryDirectory({
      "app.c": SOURCE,
      "app.js":
        "function spin(n) { let x = 0; while (n--) x ^= n; return x; }\nfor (let i = 0; i < 300; i++) spin(1e6);\n",
    });
    shell(
      `mkdir gone kept other
       gcc -g -DNAME=alpha app.c -o kept/app && cp kept/app gone/app && gcc -g -DNAME=omega app.c -o other/app
       for directory in gone kept other; do ${PERF_RECORD} -g -o $directory.data $directory/app; done
       rm gone/app
       for name in first later; do
         gcc -g -DNAME=$name -Wl,--build-id=none app.c -o app && ${PERF_RECORD} -g -o $name.data ./app
       done
       touch -d '1 hour ago' first.data
       for n in 1 2; do ${PERF_RECORD} -k 1 -o js$n.data "${process.execPath}" --perf-prof app.js; done`,
      cwd,
    );
  });

  const samplesOf = (name: string, ...inputs: string[]) =>
    (
      JSON.parse(run(process.execPath, [cliPath, "report", "--json", ...inputs], { cwd })) as Summary
    ).events[0]!.rows.filter((row) => row.name === name).map((row) => row.samples);

  /** The samples that perf finds in the program's own file, which is all but a loop. */
  const inApp = (input: string) => shell(`perf script -G -F ip,dso -i ${input}`, cwd).match(/\/app\)$/gm)!.length;
  const about = (count: number) => expect.toSatisfy((samples: number) => samples <= count && samples >= count - 4);

  test("one build is one binary wherever it ran, and another at the same addresses is another", () => {
    const inputs = ["gone.data", "other.data", "kept.data"];
    expect(samplesOf("alpha", ...inputs)).toEqual([about(inApp("gone.data") + inApp("kept.data"))]);
    expect(samplesOf("omega", ...inputs)).toEqual([about(inApp("other.data"))]);
  });

  test("a file with no build id does not lend its names to the one that it replaced", () => {
    for (const inputs of [
      ["first.data", "later.data"],
      ["later.data", "first.data"],
    ]) {
      expect(samplesOf("later", ...inputs)).toEqual([about(inApp("later.data"))]);
    }
  });

  test("a script's function is one across processes", () => {
    const [first, second] = ["js1.data", "js2.data"].map((input) => samplesOf("spin", input)[0]!);
    expect(Math.min(first!, second!)).toBeGreaterThan(20);
    expect(samplesOf("spin", "js1.data", "js2.data")).toEqual([first! + second!]);
  });

  test("twenty copies weigh twenty times as much", () => {
    const folded = (...inputs: string[]) =>
      run(process.execPath, [cliPath, "convert", "-f", "folded", "-o", "-", ...inputs], { cwd });
    const twentyfold = folded("kept.data").replace(/\d+$/gm, (weight) => String(20 * Number(weight)));
    expect(folded(...Array(20).fill("kept.data"))).toBe(twentyfold);
  });
});
