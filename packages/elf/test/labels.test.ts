import { FunctionSymbols } from "@perfloom/elf";
import { createTemporaryDirectory, isMissingPrerequisite, shell } from "@perfloom/testing";
import { describe, expect, test } from "vitest";
import { listSymbols, open } from "./helpers.ts";

const createSources = (call: string, takeAddress: string) => ({
  "a.s": `.globl typed, untyped, hidden
    .hidden hidden
    .type typed, %function
    typed: nop
    first_loop: also_first_loop: nop
    second_loop: ${call} called
      ${takeAddress}
    called: nop
    called_loop: nop
    referenced: nop
    untyped: nop
    untyped.loop: nop
    hidden: nop
    .type static, %function
    static: nop
    static_loop: nop\n`,
  "b.s": "other_object: nop\n",
});

const EXPECTED_FUNCTIONS = {
  typed: "typed",
  first_loop: "typed",
  second_loop: "typed",
  called: "called",
  called_loop: "called",
  referenced: "referenced",
  "untyped.loop": "untyped",
  hidden: "hidden",
  static_loop: "static",
  other_object: "other_object",
};

describe.skipIf(process.arch !== "x64" || isMissingPrerequisite("gcc", "aarch64-linux-gnu-gcc", "llvm-nm"))(
  "assembly with no sizes",
  () => {
    test.each([
      ["gcc", "call", "lea referenced(%rip), %rax"],
      ["aarch64-linux-gnu-gcc", "bl", "adr x0, referenced"],
    ])("a label belongs to its function, and a local function stays one: %s", (compiler, call, takeAddress) => {
      const directory = createTemporaryDirectory(createSources(call, takeAddress));
      shell(`${compiler} -shared -nostdlib a.s b.s -o a`, directory);
      const listed = listSymbols(`${directory}/a`);
      const names = Object.keys(EXPECTED_FUNCTIONS);
      // Results are cached, and must not depend on the order of lookups.
      for (const order of [names, names.toReversed()]) {
        const symbols = new FunctionSymbols(open(directory, "a"));
        const actual = order.map((name) => [name, symbols.at(listed.get(name)!.address)?.name]);
        expect(Object.fromEntries(actual)).toEqual(EXPECTED_FUNCTIONS);
      }
    });
  },
);
