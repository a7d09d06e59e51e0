import { join } from "node:path";
import type { StackEnd } from "@perfloom/records";
import { createTemporaryDirectory, isMissingPrerequisite, shell } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Unwinder } from "../src/index.ts";
import { createCodeMap, load, type Snapshots, takeSnapshots } from "./snapshots.ts";

interface Stack {
  /** Leaf first. */
  names: string[];
  end: StackEnd;
}

function unwindAll({ architecture, samples, mappings }: Snapshots): Stack[] {
  const unwinder = Unwinder.for(architecture)!;
  const map = createCodeMap(mappings);
  return samples.map((sample) => {
    const end = unwinder.unwind(sample, map);
    const addresses = [...unwinder.addresses.subarray(0, unwinder.depth)];
    return { names: addresses.map((address) => map.codeAt(address)?.getName(address) ?? "?"), end };
  });
}

const isOwn = (name: string) => /^(tree|handler|main$|run$)/.test(name);

function findCaller(name: string, outermost: string): string | undefined {
  if (name === outermost) return undefined;
  return { tree: outermost, handler: "tree_signal" }[name] ?? name.slice(0, name.lastIndexOf("_"));
}

/** Whether the program's own functions follow the tree, and library code lies only where it can. */
function isTrue({ names, end }: Stack, outermost: string): boolean {
  const own = names.filter(isOwn);
  if (end === "root" && own.at(-1) !== outermost) return false;
  const libraryCallers = ["tree", "tree_library", "tree_signal", "handler"];
  return names.every((name, at) => {
    if (!isOwn(name)) return true;
    const next = names.slice(at + 1).find(isOwn);
    if (next !== undefined && next !== findCaller(name, outermost)) return false;
    if (at === 0 || isOwn(names[at - 1]!)) return true;
    // `tree` itself calls only the functions that take the samples.
    return name === "tree" ? /stepping|samples|finish/.test(names[at - 1]!) : libraryCallers.includes(name);
  });
}

const distinct = (stacks: Stack[]) => [...new Set(stacks.map(({ names, end }) => `${names.join(" < ")} (${end})`))];

function expectNoWrongFrame(stacks: Stack[], outermost = "main"): void {
  expect(stacks.length).toBeGreaterThan(150);
  expect(distinct(stacks.filter((stack) => !isTrue(stack, outermost)))).toEqual([]);
}

function expectWhole(stacks: Stack[], outermost = "main"): void {
  expectNoWrongFrame(stacks, outermost);
  expect(distinct(stacks.filter(({ end }) => end !== "root"))).toEqual([]);
  const leaves = stacks.map(({ names }) => names[0]);
  expect(leaves).toEqual(expect.arrayContaining(["tree_saves_leaf", "tree_alloca_aligned", "handler_leaf"]));
}

/** Without CFI, nothing tells that a function is busy realigning its stack and has its caller's frame pointer. */
const hasPlainLeaf = ({ names }: Stack) => names[0] !== "tree_alloca_aligned";

const NO_EH_FRAME = "-fno-asynchronous-unwind-tables -fno-unwind-tables";
const FRAME_POINTERS = "-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer";

describe.skipIf(process.arch !== "x64" || isMissingPrerequisite("gcc", "clang", "ld.lld", "musl-gcc"))(
  "x86-64, at every instruction",
  () => {
    it.each([
      ["gcc", ""],
      ["gcc", "-O0"],
      ["gcc -static", ""],
      ["gcc -fcf-protection -Wl,-z,ibtplt", ""],
      ["clang -fuse-ld=lld", ""],
      ["clang -fuse-ld=lld -fcf-protection -Wl,-z,force-ibt", ""],
    ])("%s %s", (compiler, flags) => {
      const stacks = unwindAll(takeSnapshots(compiler, flags));
      expectWhole(stacks);
      expect(new Set(stacks.map(({ names }) => names.at(-1)))).toEqual(new Set(["_start"]));
    });

    it("uses .debug_frame", () => {
      expectWhole(unwindAll(takeSnapshots("gcc", `-g ${NO_EH_FRAME}`)));
    });

    it.each(["thread", "coroutine"])("reaches the root of a %s", (mode) => {
      expectWhole(unwindAll(takeSnapshots("gcc", "", mode)), "run");
    });

    it.each(["gcc", "clang"])("follows frame pointers where %s wrote no CFI", (compiler) => {
      const stacks = unwindAll(takeSnapshots(compiler, `${NO_EH_FRAME} ${FRAME_POINTERS}`)).filter(hasPlainLeaf);
      expectNoWrongFrame(stacks);
      expect(stacks.filter(({ end }) => end === "root").length / stacks.length).toBeGreaterThan(0.9);
    });

    it.each(["gcc", "clang", "musl-gcc"])("cuts rather than invents with neither, from %s", (compiler) => {
      const stacks = unwindAll(takeSnapshots(compiler, `${NO_EH_FRAME} -fomit-frame-pointer`)).filter(hasPlainLeaf);
      expectNoWrongFrame(stacks);
      expect(stacks.filter(({ end }) => end === "no-rules").length / stacks.length).toBeGreaterThan(0.5);
    });

    it("makes no false root or frame with musl", () => {
      const stacks = unwindAll(takeSnapshots("musl-gcc"));
      expectNoWrongFrame(stacks);
      expect(distinct(stacks).join("\n")).toContain("tree_saves_leaf < tree_saves < tree < main");
    });

    it("gives the start of the stack when the stack dump is short or a binary is missing", () => {
      const snapshots = takeSnapshots("gcc");
      const whole = unwindAll(snapshots);
      const expectStarts = (stacks: Stack[], end: StackEnd) => {
        expect(new Set(stacks.map((stack) => stack.end))).toEqual(new Set([end]));
        expect(stacks.map(({ names }) => names)).toEqual(
          stacks.map(({ names }, at) => whole[at]!.names.slice(0, names.length)),
        );
      };
      for (const most of [0, 20, 100]) {
        const samples = snapshots.samples.map((sample) => ({ ...sample, stackSize: most }));
        expectStarts(unwindAll({ ...snapshots, samples }), "stack-copy-short");
      }
      const mappings = snapshots.mappings.map((code) =>
        code.isProgram ? code : { ...code, rules: undefined, isMissing: true },
      );
      expectStarts(unwindAll({ ...snapshots, mappings }), "binary-missing");
    });

    it("takes the first byte of a mapping for no return address", () => {
      const { samples, mappings } = takeSnapshots("gcc");
      const unwinder = Unwinder.for("x86_64")!;
      const map = createCodeMap(mappings);
      const { start } = mappings.find((mapping) => !map.codeAt(mapping.start - 1))!;
      for (const sample of samples.slice(0, 100)) {
        const { view, stackOffset, stackSize } = sample;
        for (let at = 0; at + 8 <= stackSize; at += 8) view.setBigUint64(stackOffset + at, BigInt(start), true);
        unwinder.unwind(sample, map);
        expect(unwinder.addresses.subarray(0, unwinder.depth)).not.toContain(start - 1);
      }
    });

    it("survives any corruption of registers and stack", async () => {
      const { samples, mappings } = takeSnapshots("gcc");
      const unwinder = Unwinder.for("x86_64")!;
      const map = createCodeMap(mappings);
      await fc.assert(
        fc.property(fc.nat(samples.length - 1), fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(300))), (index, moves) => {
          const { view, registersOffset, stackOffset, stackSize } = samples[index]!;
          const start = view.byteOffset + registersOffset;
          const words = new BigUint64Array(view.buffer.slice(start, view.byteOffset + stackOffset + stackSize));
          // Copying words about makes far more believable stacks than random bytes would.
          for (const [from, to, change] of moves)
            words[to % words.length] = words[from % words.length]! + BigInt(change > 99 ? 0 : change);
          const corrupt = {
            view: new DataView(words.buffer),
            registersOffset: 0,
            stackOffset: stackOffset - registersOffset,
          };
          unwinder.unwind({ ...samples[index]!, ...corrupt }, map);
          expect(unwinder.addresses.subarray(1, unwinder.depth).every((address) => map.codeAt(address))).toBe(true);
        }),
        { numRuns: 3000 },
      );
    });
  },
);

describe.skipIf(isMissingPrerequisite("aarch64-linux-gnu-gcc", "qemu-aarch64", "clang", "ld.lld"))(
  "AArch64, emulated",
  () => {
    const GCC = "aarch64-linux-gnu-gcc";
    const SIGNED = "-mbranch-protection=pac-ret";

    it.each([
      [GCC, "", ""],
      [GCC, `${SIGNED}+leaf+b-key -fomit-frame-pointer`, ""],
      [`${GCC} -static`, `${SIGNED} -g ${NO_EH_FRAME}`, ""],
      [GCC, SIGNED, "thread"],
      [GCC, "", "coroutine"],
    ])("%s %s %s", (compiler, flags, mode) => {
      expectWhole(unwindAll(takeSnapshots(compiler, flags, mode)), mode ? "run" : "main");
    });

    it("follows signed frame records where there is no CFI", () => {
      const stacks = unwindAll(takeSnapshots(GCC, `${SIGNED} ${NO_EH_FRAME}`));
      expectNoWrongFrame(stacks);
      expect(stacks.filter(({ end }) => end === "root").length / stacks.length).toBeGreaterThan(0.9);
    });

    it("skips the pair that the PLT pushed, from the first instruction of the lazy resolver on", () => {
      // As glibc's `_dl_runtime_resolve`, whose CFI starts after the landing pad.
      const directory = createTemporaryDirectory({
        "lazy.s": `
          _start: .cfi_startproc; .cfi_undefined x30; bl caller; nop; .cfi_endproc
          caller: .cfi_startproc; stp x29, x30, [sp, #-16]!; .cfi_def_cfa_offset 16; .cfi_offset x30, -8
                  bl resolve; nop; .cfi_endproc
          resolve: .cfi_startproc; bti c; .cfi_rel_offset x30, 8; nop; .cfi_endproc
        `,
      });
      shell(`${GCC} -nostdlib -static -Wl,-Ttext=0x10000,-e,0x10000 lazy.s -o lazy`, directory);
      const [inStart, inCaller, resolve] = [0x10004, 0x10010, 0x10014];
      const map = createCodeMap([{ start: 0x10000, end: 0x11000, bias: 0, ...load(join(directory, "lazy"), 0) }]);
      const unwinder = Unwinder.for("aarch64")!;
      for (const programCounter of [resolve, resolve + 4]) {
        const words = [...Array(30).fill(0), inCaller, 0x7000, programCounter, 0, inCaller, 0, inStart];
        const view = new DataView(BigUint64Array.from(words, BigInt).buffer);
        const sample = { view, littleEndian: true, registersOffset: 0, registerMask: 0x1ffffffffn };
        expect(unwinder.unwind({ ...sample, stackOffset: 33 * 8, stackSize: 32 }, map)).toBe("root");
        expect([...unwinder.addresses.subarray(0, unwinder.depth)]).toEqual([
          programCounter,
          inCaller - 1,
          inStart - 1,
        ]);
      }
    });

    it("finds the caller that a frame-pointer chain lacks", () => {
      const snapshots = takeSnapshots(GCC, SIGNED);
      const unwinder = Unwinder.for("aarch64")!;
      const map = createCodeMap(snapshots.mappings);
      const outcomes = new Set<string>();
      for (const { view, registersOffset, stackOffset } of snapshots.samples) {
        const word = (at: number) => Number(BigInt.asUintN(53, view.getBigUint64(at, true)));
        const [fp, lr, sp, pc] = [29, 30, 31, 32].map((n) => word(registersOffset + 8 * n)) as [
          number,
          number,
          number,
          number,
        ];
        const getName = (address: number) => map.codeAt(address)?.getName(address) ?? "?";
        if (!getName(pc).startsWith("tree_")) continue;
        const recovered = unwinder.callerInLinkRegister(pc, lr, map);
        const inChain = unwinder.withoutSignature(word(stackOffset + fp - sp + 8), map) - 1;
        const caller = findCaller(getName(pc), "main")!;
        const found = [recovered, inChain].flatMap((address) => (address === undefined ? [] : getName(address)));
        const isRight = found.join() === (recovered ? [caller, findCaller(caller, "main")] : [caller]).join();
        outcomes.add(isRight ? `right with ${found.length}` : `${getName(pc)} at ${pc.toString(16)}: ${found}`);
      }
      expect(outcomes).toEqual(new Set(["right with 1", "right with 2"]));
    });
  },
);
