import { createTemporaryDirectory, isMissingPrerequisite, run, shell } from "@perfloom/testing";
import { describe, expect, test } from "vitest";
import { aarch64 } from "../src/aarch64.ts";
import { x86_64 } from "../src/x86-64.ts";
import { load } from "./snapshots.ts";

const GO_COMPILERS = ["go", process.env.NEWEST_GO ?? "$NEWEST_GO"];
const TARGETS = [
  // The instructions that set the stack pointer to something other than a constant offset from it.
  ["amd64", x86_64, /\t(?:movq|andq)\t.*, %rsp(?: |$)/m],
  ["arm64", aarch64, /\tmov\tsp, x1?\d$/m],
] as const;

describe.skipIf(isMissingPrerequisite("llvm-objdump", ...GO_COMPILERS)).each(GO_COMPILERS)("%s", (go) => {
  test.each(TARGETS)(
    "stack switches are those in llvm-objdump's disassembly for %s",
    (target, architecture, pattern) => {
      const directory = createTemporaryDirectory({ "a.go": "package main\nfunc main() { println(1) }\n" });
      shell(`CGO_ENABLED=0 GOARCH=${target} ${go} build -ldflags=-compressdwarf=false a.go`, directory);
      const { rules } = load(`${directory}/a`, 0);
      const expected: string[] = [];
      const actual: string[] = [];
      for (const listing of run("llvm-objdump", ["-d", "--no-show-raw-insn", `${directory}/a`]).split("\n\n")) {
        const name = /^\w+ <(.*)>:/.exec(listing)?.[1];
        const instructions = [...listing.matchAll(/^ +([\da-f]+):\s+(?!int3|udf|<unknown>)\S/gm)];
        if (!name || instructions.length === 0) continue;
        const lastAddress = Number.parseInt(instructions.at(-1)![1]!, 16);
        if (pattern.test(listing)) expected.push(name);
        if (rules!.findStackSwitch(lastAddress, architecture)) actual.push(name);
      }
      expect(expected).toContain("runtime.systemstack.abi0");
      expect(actual).toEqual(expected);
    },
  );
});
