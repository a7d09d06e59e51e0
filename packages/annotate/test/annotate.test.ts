import { cpSync, mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { localBinaries } from "@perfloom/binaries";
import { addressFromBigInt } from "@perfloom/bytes";
import type { Profile } from "@perfloom/records";
import { symbolize } from "@perfloom/symbolize";
import {
  anyStacks,
  computeReferenceCosts,
  createProfile,
  createTemporaryDirectory,
  isMissingPrerequisite,
  shell,
} from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type AnnotateOptions, Annotator, annotate } from "../src/node/index.ts";
import { createBinary, createSampledProfile, findSymbolAddress } from "./sampled-profile.ts";

const SOURCE = `__attribute__((noinline, visibility("hidden"))) int leaf(volatile int *x) { return *x; }
int work(volatile int *x) {
  int sum = 0;
  while (*x) sum += leaf(x);
  return sum;
}
`;
const LATER = new Date(Date.now() + 60_000);

/** A library in whose `work` the profile has one sample. */
async function buildProfile(compiler: string) {
  const directory = createTemporaryDirectory({ "src/lib.c": SOURCE });
  shell(`${compiler} -O1 -g -shared -fPIC -nostdlib -Wl,--build-id src/lib.c -o lib.so`, directory);
  const library = join(directory, "lib.so");
  const addresses = createSampledProfile(createBinary(library), Number(findSymbolAddress(library, "work")));
  const profile = await symbolize(addresses, { binaries: localBinaries() });
  return { directory, library, profile, sourcePath: join(directory, "src/lib.c") };
}

const annotateWork = async (profile: Profile, options?: AnnotateOptions) =>
  (await annotate(profile, "work", options)).functions[0]!;

async function getSource(profile: Profile, options?: AnnotateOptions) {
  const { sources, lines } = await annotateWork(profile, options);
  return [sources[0]!.status, lines.find(({ line }) => line === 4)?.text];
}

const LINE_4 = SOURCE.split("\n")[3];

test("costs equal a plain count over the stacks, with recursion and inlining", async () => {
  await fc.assert(
    fc.asyncProperty(anyStacks, async (stacks) => {
      const profile = createProfile(stacks);
      for (const [name, expected] of computeReferenceCosts(stacks)) {
        const func = (await annotate(profile, name, { eventIndex: 0 })).functions[0]!;
        expect(func).toMatchObject({ self: expected.self, total: expected.total });
        const sumSelf = (rows: readonly { self: number }[]) => rows.reduce((sum, { self }) => sum + self, 0);
        expect([sumSelf(func.lines), sumSelf(func.instructions)]).toEqual(Array(2).fill(func.self + func.inlined));
      }
    }),
    { numRuns: 30 },
  );
});

describe.skipIf(isMissingPrerequisite("gcc", "clang", "aarch64-linux-gnu-gcc", "readelf"))(
  "a compiled function",
  () => {
    test.each([
      ["gcc", "x86-64", /^call +0x\w+ <leaf>$/],
      ["aarch64-linux-gnu-gcc", "aarch64", /^bl +0x\w+ <leaf>$/],
    ])("from %s has its text, its call target and its loop", async (compiler, architecture, call) => {
      const { lines, instructions, blocks } = await annotateWork((await buildProfile(compiler)).profile);
      expect(blocks).toMatchObject([{ name: "work", architecture }]);
      expect(lines.map(({ text }) => text)).toEqual(SOURCE.split("\n").slice(1, -1));
      const callIndex = instructions.findIndex(({ text }) => call.test(text));
      expect(lines[instructions[callIndex]!.lineIndex!]!.line).toBe(4);
      expect(instructions.slice(callIndex).some(({ targetIndex }) => targetIndex! <= callIndex)).toBe(true);
    });

    test("in vmlinux has 64-bit addresses, wherever the kernel was loaded", async () => {
      const directory = createTemporaryDirectory({ "kernel.c": `void _text(void) {}\n${SOURCE}` });
      const flags =
        "-O1 -g -nostdlib -static -fno-pic -mcmodel=kernel -Wl,--build-id,-e_text,-Ttext-segment=0xffffffff81000000";
      shell(`gcc ${flags} kernel.c -o vmlinux`, directory);
      const vmlinux = join(directory, "vmlinux");
      const [base, work, leaf] = ["_text", "work", "leaf"].map((name) => findSymbolAddress(vmlinux, name));
      const anchor = { symbol: "_text", address: addressFromBigInt(0xffffffff9a000000n) };
      const binary = { ...createBinary(vmlinux), kind: "kernel" as const, path: "[kernel.kallsyms]", anchor };
      const binaries = localBinaries({ vmlinux });
      const profile = await symbolize(createSampledProfile(binary, Number(work! - base!)), { binaries });
      const { instructions } = await annotateWork(profile, { binaries });
      expect(instructions[0]).toMatchObject({ address: `0x${work!.toString(16)}`, self: 1 });
      expect(instructions.map(({ target }) => target)).toContainEqual({
        address: `0x${leaf!.toString(16)}`,
        name: "leaf",
      });
    });

    test("has no text once its source is newer than the build, and finds a moved source", async () => {
      const { directory, profile, sourcePath } = await buildProfile("gcc");
      const copy = join(createTemporaryDirectory(), "checkout");
      cpSync(join(directory, "src"), join(copy, "src"), { recursive: true, preserveTimestamps: true });
      writeFileSync(sourcePath, `// A new line.\n${SOURCE}`);
      utimesSync(sourcePath, LATER, LATER);
      expect(await getSource(profile)).toEqual(["changed", undefined]);
      expect(await getSource(profile, { sourceDirs: [directory] })).toEqual(["changed", undefined]);
      expect(await getSource(profile, { sourceDirs: [copy] })).toEqual(["current", LINE_4]);
      expect(await getSource(profile, { sourcePrefixes: [{ from: directory, to: copy }] })).toEqual([
        "current",
        LINE_4,
      ]);
      utimesSync(join(copy, "src/lib.c"), LATER, LATER);
      expect(await getSource(profile, { sourceDirs: [copy] })).toEqual(["unverified", LINE_4]);
      rmSync(sourcePath);
      expect(await getSource(profile, { sourcePrefixes: [{ from: directory.slice(0, -1), to: copy }] })).toEqual([
        "missing",
        undefined,
      ]);
    });

    test("goes by the checksum where the compiler recorded one", async () => {
      const { profile, sourcePath } = await buildProfile("clang -gdwarf-5");
      utimesSync(sourcePath, LATER, LATER);
      expect(await getSource(profile)).toEqual(["current", LINE_4]);
      writeFileSync(sourcePath, SOURCE.replace("+=", "-="));
      utimesSync(sourcePath, 0, 0);
      expect(await getSource(profile)).toEqual(["changed", undefined]);
    });

    test("downloads its source from debuginfod", async () => {
      const { profile, sourcePath } = await buildProfile("gcc");
      rmSync(sourcePath);
      await using server = createServer(({ url }, response) => {
        const isSource = url === `/buildid/${profile.binaries[0]!.buildId}/source${sourcePath}`;
        response.writeHead(isSource ? 200 : 404, { connection: "close" }).end(isSource ? SOURCE : "");
      });
      await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
      const debuginfodUrls = [`http://127.0.0.1:${(server.address() as AddressInfo).port}`];
      expect(await getSource(profile, { debuginfodUrls, debuginfodCache: createTemporaryDirectory() })).toEqual([
        "current",
        LINE_4,
      ]);
    });

    test("reads no file and no data that only the profile names", async () => {
      const { directory, library, profile } = await buildProfile("gcc");
      mkdirSync(join(directory, "private"));
      const privatePath = join(directory, "private/notes.txt");
      writeFileSync(privatePath, "confidential\n".repeat(9));
      utimesSync(privatePath, 0, 0);
      const edited = { ...profile, files: profile.files.map(() => privatePath) };
      for (const options of [{}, { sourceDirs: [directory] }]) {
        expect(JSON.stringify(await annotate(edited, "work", options))).not.toContain("confidential");
        expect(await new Annotator(edited, options).readSource(0, privatePath)).toMatchObject({ status: "missing" });
      }

      const size = readFileSync(library).indexOf("work");
      const nativeSymbols = { ...profile.nativeSymbols, start: Float64Array.of(0), size: Float64Array.of(size) };
      expect(await new Annotator({ ...profile, nativeSymbols }).disassembleSymbol(0)).toHaveProperty("problem");
    });
  },
);
