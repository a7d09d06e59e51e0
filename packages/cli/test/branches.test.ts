import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { BranchRow, BranchSummary } from "@perfloom/profile";
import {
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  perfloom,
  repositoryRoot,
  run,
  runUnchecked,
  shell,
} from "@perfloom/testing";
import { beforeAll, describe, expect, test } from "vitest";
import {
  type Trace,
  takenBranches,
  trace,
  VENDORS,
  type VendorName,
  writeRecording,
} from "../../../tools/stepper/src/index.ts";

const SOURCE = readFileSync(join(repositoryRoot, "tools/stepper/programs/loops.c"));
const CLANG = "clang -O2 -g -fdebug-info-for-profiling -nostdlib -static-pie -fuse-ld=lld -Wl,--build-id loops.c";
/** The max number of branches that fit in one record. */
const ONE_SAMPLE = 2700;

function tally(keys: string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const key of keys) counts[key] = (counts[key] ?? 0) + 1;
  return counts;
}

const hex = (address: number) => `0x${address.toString(16)}`;
const edge = ({ from, to }: { from: number; to: number }) => `${hex(from)} ${hex(to)}`;
const byEdge = (rows: BranchRow[], measure: "count" | "mispredicted") =>
  Object.fromEntries(rows.map((row) => [`${row.from.address} ${row.to.address}`, row[measure]]));

describe.skipIf(isMissingPrerequisite("clang", "ld.lld", "cc", "objdump", "perf", "llvm-profgen-14", "llvm-profdata"))(
  "a stepped program",
  () => {
    let cwd: string;
    let stepped: Trace;
    const cli = (...args: string[]) => {
      const { status, stdout, stderr } = perfloom(args, { cwd });
      expect(status, stderr).toBe(0);
      return stdout;
    };
    const getSummary = (file: string): BranchSummary => JSON.parse(cli("branches", file, "--json"));

    beforeAll(async () => {
      cwd = createTemporaryDirectory({ "loops.c": SOURCE });
      shell(`${CLANG} -o loops; ${CLANG} -DROUNDS=4 -o short`, cwd);
      stepped = trace(join(cwd, "loops"));
      await writeRecording(join(cwd, "perf.data"), stepped);
    });

    test.each(Object.keys(VENDORS) as VendorName[])(
      "recorded as by %s has its true branches and ranges",
      async (vendor) => {
        await writeRecording(join(cwd, `${vendor}.data`), stepped, { vendor });
        const summary = getSummary(`${vendor}.data`);
        const all = takenBranches(stepped);
        const isKnown = (index: number) =>
          VENDORS[vendor]
            .record({ ...all[index]!, from: 1n, to: 1n, predicted: true, cycles: 1 }, index)
            .some(({ from }) => from === 1n);
        const taken = all.filter((_, index) => isKnown(index));
        expect(byEdge(summary.branches, "count")).toEqual(tally(taken.map(edge)));
        const mispredicted = vendor === "amd-brs" ? [] : taken.filter((branch) => branch.mispredicted);
        expect(byEdge(summary.mispredicted, "mispredicted")).toEqual(tally(mispredicted.map(edge)));

        // The range before a sample's oldest branch is not recorded.
        const ranges = all.flatMap(({ from }, index) =>
          index % VENDORS[vendor].depth > 0 && isKnown(index) ? edge({ from: all[index - 1]!.to, to: from }) : [],
        );
        const found = summary.ranges.map(({ first, last, count }) => [`${first.address} ${last.address}`, count]);
        expect(Object.fromEntries(found)).toEqual(tally(ranges));
      },
    );

    test("calls, returns and jumps are told apart, and a range's cycles are its instructions", () => {
      const { branches, ranges } = getSummary("perf.data");
      for (const { from, to, kind } of branches) {
        const { mnemonic } = stepped.instructions.get(Number(from.address))!;
        const expected = mnemonic === "ret" ? "return" : mnemonic === "call" ? "call" : "jump";
        expect(kind, `${mnemonic} from ${from.function} to ${to.function}`).toBe(expected);
      }
      const addresses = [...stepped.instructions.keys()];
      for (const { first, last, cycles } of ranges) {
        expect(cycles).toBe(addresses.filter((at) => at >= Number(first.address) && at <= Number(last.address)).length);
      }
      expect(cli("branches")).toMatch(/Hottest branches\n.*\n.* jump +loops\.c:\d+ \w+ +loops\.c:\d+ \w+\n/);
    });

    test("callgrind's jumps have the true taken and executed counts", async () => {
      const short = trace(join(cwd, "short"));
      const taken = takenBranches(short);
      expect(taken.length).toBeLessThan(ONE_SAMPLE);
      await writeRecording(join(cwd, "short.data"), short, { depth: ONE_SAMPLE });
      const jumps = cli("convert", "short.data", "-o", "-").matchAll(
        /^(?:jump|jcnd)=(\d+)(?:\/(\d+))? (\w+) \d+\n(\w+) /gm,
      );
      const found = Array.from(jumps, ([, count, executed = count, to, from]) => [
        `${from} ${to}`,
        `${count}/${executed}`,
      ]);

      const executed = tally(short.addresses.map(hex));
      const truth = tally(taken.filter(({ from }) => short.instructions.get(from)!.mnemonic.startsWith("j")).map(edge));
      const expected = Object.entries(truth).map(([key, count]) => [key, `${count}/${executed[key.split(" ")[0]!]}`]);
      expect(expected.length).toBeGreaterThan(20);
      expect(Object.fromEntries(found)).toEqual(Object.fromEntries(expected));
    });

    test("the LLVM profile has llvm-profgen's lines, calls and head counts, and clang applies it", () => {
      cli("convert", "-f", "llvm", "--binary", "loops", "-o", "ours.prof");
      shell(
        `perf script --show-mmap-events -F ip,brstack >script.txt
       llvm-profgen-14 --binary=loops --perfscript=script.txt --format=text --output=theirs.prof`,
        cwd,
      );
      // Totals are left out: they weigh by instruction lengths, which only a disassembler knows.
      const [ours, theirs] = ["ours.prof", "theirs.prof"].map((name) =>
        run("llvm-profdata", ["merge", "--sample", "--text", name, "-o", "-"], { cwd })
          .replace(/^(\w+):\d+/gm, "$1")
          .replace(/(: [a-z]\w*):\d+$/gm, "$1")
          .split(/\n(?! )/)
          .sort(),
      );
      expect(ours).toEqual(theirs);
      expect(ours!.join()).toMatch(/^ {3}\d+\.\d+: \d{3}/m);

      const use = `${CLANG} -o rebuilt -fprofile-sample-use=ours.prof -Rpass-analysis=sample-profile`;
      expect(runUnchecked("sh", ["-c", use], { cwd }).stderr).toMatch(
        /loops\.c:\d+:\d+: remark: Applied \d+ samples from profile/,
      );
    });

    describe("plain samples", () => {
      const record = (flags: string) => {
        const directory = createTemporaryDirectory({ "loops.c": SOURCE });
        shell(`${CLANG} -DROUNDS=400000 ${flags} -o app; ${PERF_RECORD} ./app; cp app twin`, directory);
        return directory;
      };
      const convert = (directory: string, binary = "app") =>
        perfloom(["convert", "-f", "llvm", "--binary", binary], { cwd: directory });

      test("give a profile that clang applies, also for a renamed copy of the binary", () => {
        const directory = record("");
        expect(convert(directory, "twin").status).toBe(0);
        const use = `${CLANG} -o rebuilt -fprofile-sample-use=profile.prof -Rpass-analysis=sample-profile`;
        // The loop of `fill`, which is the busiest.
        expect(runUnchecked("sh", ["-c", use], { cwd: directory }).stderr).toMatch(
          /loops\.c:32:\d+: remark: Applied \d+ samples/,
        );
        expect(perfloom(["branches"], { cwd: directory })).toMatchObject({
          status: 1,
          stderr: expect.stringContaining("-b"),
        });
      });

      test.each([
        ["no debug information", "-g0", "true", "app", /no source lines; build it with -g/],
        [
          "no declaration lines",
          "-gline-tables-only -fno-debug-info-for-profiling",
          "true",
          "app",
          /where functions are declared/,
        ],
        ["a rebuilt binary", "", `${CLANG} -o app`, "app", /was recorded; name the build that ran/],
        ["another program", "", `${CLANG} -o other`, "other", /no sample fell in it; the busiest binaries are app/],
      ])("with %s give no profile, and say why", (_, flags, then, binary, reason) => {
        const directory = record(flags);
        shell(then, directory);
        expect(convert(directory, binary)).toMatchObject({ status: 1, stderr: expect.stringMatching(reason) });
        expect(shell("ls", directory)).not.toContain("profile.prof");
      });
    });
  },
);
