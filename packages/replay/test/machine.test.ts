import type { RecordInit } from "@perfloom/perf-format";
import { CpuMode } from "@perfloom/records";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Mappings } from "../src/machine/mappings.ts";
import { lines, map, replayed, sample } from "./support.ts";

const comm = (pid: number, name: string, rest = {}) => ({ kind: "comm", pid, tid: pid, comm: name, ...rest }) as const;
const fork = (parent: number, pid: number, tid = pid) =>
  ({ kind: "fork", parentPid: parent, parentTid: parent, pid, tid }) as const;

test("mappings agree with a byte-by-byte model, on both sides of a fork", async () => {
  const change = fc.record({ start: fc.nat(30), length: fc.nat(12), offset: fc.nat(99), inChild: fc.boolean() });
  await fc.assert(
    fc.property(fc.array(change), fc.array(change), (before, after) => {
      const parent = { mappings: new Mappings<number>(), model: [] as string[] };
      let file = 0;
      const apply = ({ mappings, model }: typeof parent, { start, length, offset }: (typeof before)[number]) => {
        mappings.add({ start, end: start + length, offset, time: 0, file: ++file });
        for (let byte = 0; byte < length; byte++) model[start + byte] = `${file}+${offset + byte}`;
      };
      for (const one of before) apply(parent, one);
      const child = { mappings: parent.mappings.copy(), model: [...parent.model] };
      for (const one of after) apply(one.inChild ? child : parent, one);

      for (const { mappings, model } of [parent, child]) {
        for (let address = 0; address < 45; address++) {
          const found = mappings.at(address);
          expect(found && `${found.file}+${found.offset + address - found.start}`).toBe(model[address]);
        }
      }
    }),
  );
});

describe("processes and threads", () => {
  test("a child inherits name and mappings as of the fork, and loses both at exec", async () => {
    const profile = await replayed([
      comm(1, "sh"),
      map(1, "/sh", 0x1000, 0x1000),
      fork(1, 2),
      map(1, "/later", 0x1000, 0x1000),
      sample(1, 0x1010),
      sample(2, 0x1010),
      comm(2, "cc", { exec: true }),
      sample(2, 0x1010),
      map(2, "/cc", 0x1000, 0x1000, 0x500),
      sample(2, 0x1010),
    ]);
    expect(lines(profile)).toEqual(["sh;/later+10 1", "sh;/sh+10 1", "cc;[unknown]+0 1", "cc;/cc+510 1"]);
  });

  test("threads share mappings, and each sample has the name of its moment", async () => {
    const profile = await replayed([
      comm(1, "app"),
      fork(1, 1, 2),
      map(1, "/lib", 0x1000, 0x1000),
      sample(1, 0x1000, { tid: 2 }),
      comm(1, "worker", { tid: 2 }),
      { kind: "exit", pid: 1, tid: 2 },
      sample(1, 0x1000, { tid: 2 }),
      sample(0, 0),
      sample(7, 0),
    ]);
    expect(profile.threads.map(({ pid, tid, name, processName }) => [pid, tid, name, processName])).toEqual([
      [1, 2, "app", "app"],
      [1, 2, "worker", "app"],
      [0, 0, "swapper", "swapper"],
      [7, 7, ":7", ":7"],
    ]);
    expect(lines(profile).slice(0, 2)).toEqual(["app;/lib+0 1", "worker;/lib+0 1"]);
  });

  test("a reused pid starts afresh, and a process outlives its main thread and many other exits", async () => {
    const shortLived = (pid: number): RecordInit[] => [fork(1, pid), { kind: "exit", pid, tid: pid }];
    const profile = await replayed([
      ...[comm(1, "init"), comm(2, "old"), map(2, "/old", 0x1000, 16), fork(1, 2), sample(2, 0x1000)],
      ...[comm(3, "app"), map(3, "/app", 0x1000, 16), fork(3, 3, 4), { kind: "exit", pid: 3, tid: 3 } as const],
      ...Array.from({ length: 40_000 }, (_, index) => shortLived(100 + index)).flat(),
      sample(3, 0x1000, { tid: 4 }),
    ]);
    expect(lines(profile)).toEqual(["init;[unknown]+0 1", "app;/app+0 1"]);
  });

  test("a late sample of the first of 20,000 exited children has that child's mappings", async () => {
    const profile = await replayed([
      ...Array.from({ length: 3000 }, (_, index) => map(1, `/lib${index}`, 0x1000 * (index + 2), 0x1000)),
      ...Array.from({ length: 20_000 }, (_, index): RecordInit[] => {
        const pid = 100 + index;
        return [fork(1, pid), map(pid, `/child${index % 7}`, 0x1000, 16), { kind: "exit", pid, tid: pid }];
      }).flat(),
      map(1, "/later", 0x2000, 0x1000),
      ...[sample(100, 0x1000), sample(100, 0x2000), sample(101, 0x1000), sample(1, 0x1000)],
    ]);
    expect(lines(profile)).toEqual([":100;/child0+0 1", ":100;/lib0+0 1", ":101;/child1+0 1", ":1;[unknown]+0 1"]);
  });

  test("a reused tid has a new generation, and an exec keeps it", async () => {
    const run = [
      fork(1, 2),
      sample(2, 0),
      comm(2, "cc", { exec: true }),
      sample(2, 0),
      { kind: "exit", pid: 2 } as const,
    ];
    const { threads } = await replayed([comm(1, "make"), ...run, ...run]);
    expect(threads.map(({ name, generation }) => `${name} ${generation ?? 0}`)).toEqual([
      "make 0",
      "cc 0",
      "make 1",
      "cc 1",
    ]);
  });

  test("records are replayed in time order, not in file order", async () => {
    const profile = await replayed([sample(1, 0x1000, { time: 20n }), { ...map(1, "/app", 0x1000, 16), time: 10n }]);
    expect(lines(profile)).toEqual([":1;/app+0 1"]);
  });
});

describe("binaries", () => {
  const buildIds = [{ path: "/app", id: "ab".repeat(20) }];

  test("one file is one binary in every process, and an unsampled one is none", async () => {
    const records = [1, 2].flatMap((pid) => [
      { ...map(pid, "/app", pid * 0x1000, 16), inode: 5n },
      map(pid, "/unused", 0x9000, 16),
      sample(pid, pid * 0x1000),
    ]);
    const { binaries, locations } = await replayed(records, { buildIds });
    expect(binaries).toMatchObject([{ kind: "elf", path: "/app", buildId: buildIds[0]!.id }]);
    expect(locations.length).toBe(1);
  });

  test("a file rebuilt during the recording does not get its successor's build id", async () => {
    const records = [1, 2].flatMap((pid) => [
      { ...map(pid, "/app", 0x1000, 16), inode: 5n, inodeGeneration: BigInt(pid) },
      sample(pid, 0x1000),
    ]);
    const { binaries } = await replayed(records, { buildIds });
    expect(binaries.map(({ replaced, buildId }) => [replaced, buildId])).toEqual([
      [true, undefined],
      [undefined, buildIds[0]!.id],
    ]);
  });

  test("a child's inherited anonymous memory is its own, as it may have a perf map of its own", async () => {
    const { binaries } = await replayed([
      map(1, "//anon", 0x1000, 16),
      fork(1, 2),
      sample(1, 0x1000),
      sample(2, 0x1000),
    ]);
    expect(binaries.map(({ pid, inheritedFrom }) => [pid, inheritedFrom?.pid])).toEqual([
      [1, undefined],
      [2, 1],
    ]);
  });

  test("kernel offsets count from the reference symbol, and BPF programs come and go", async () => {
    const text = 0xffff_ffff_9a00_0000n;
    const bpf = { kind: "ksymbol", start: 0xffff_ffff_c010_0000n, length: 64, name: "bpf_prog_1" } as const;
    const inKernel = { kind: "mmap", pid: -1, cpuMode: CpuMode.KERNEL, length: 0x1000n } as const;
    const at = (ip: bigint) => sample(0, ip, { cpuMode: CpuMode.KERNEL });
    const profile = await replayed([
      { ...inKernel, path: "[kernel.kallsyms]_text", start: text, fileOffset: text },
      { ...inKernel, path: "/lib/modules/xfs.ko", start: 0xffff_ffff_c000_0000n },
      ...[bpf, at(text + 0x21n), at(0xffff_ffff_c000_0003n), at(bpf.start + 1n), { ...bpf, flags: 1 }, at(bpf.start)],
    ]);
    expect(lines(profile).map((line) => line.replace("swapper;", ""))).toEqual([
      "[kernel.kallsyms]+21 1",
      "/lib/modules/xfs.ko+3 1",
      "bpf_prog_1+1 1",
      "[unknown]+0 1",
    ]);
    expect(profile.binaries[0]!.anchor?.symbol).toBe("_text");
  });
});
