import { demangle } from "@perfloom/symbolize";
import { isMissingPrerequisite, run } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { demangleNative } from "../src/demangle.ts";
import { getBaseFunctionName } from "../src/symbol-names.ts";

test.each([
  ["_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector<int, std::allocator<int> >::push_back(int const&)"],
  ["_ZNSt5arrayIiLm4EE4fillERKi", "std::array<int, 4ul>::fill(int const&)"],
  ["_ZN4llvm15AnalysisManagerINS_6ModuleEJEE5clearEv", "llvm::AnalysisManager<llvm::Module>::clear()"],
  ["_Z4makeIJEEviDpOT_", "make<>(int)"],
  ["_Z4makeIJEEvDpOT_", "make<>()"],
  ["_Z4takeRA3_i", "take(int (&) [3])"],
  ["_ZN1A1fEPKN1B1CERNS1_1DE", "A::f(B::C const*, B::C::D&)"],
  ["_Z5labelB5cxx11i", "label[abi:cxx11](int)"],
  ["_ZN1n4nameB5cxx11ENS_3RefES0_", "n::name[abi:cxx11](n::Ref, n::Ref)"],
  ["_ZN1n4swapB8ne170006ENS_3RefES0_", "n::swap(n::Ref, n::Ref)"],
  [
    "_ZSt14__relocate_a_1ImmENSt9enable_ifIXsrSt24__is_bitwise_relocatableIT_vE5valueEPS2_E4typeES4_S4_S4_RSaIT0_E",
    "std::__relocate_a_1<unsigned long, unsigned long>(...)",
  ],
  ["_ZNSoD1Ev", "std::ostream::~basic_ostream()"],
  ["_Znwm@plt", "operator new(unsigned long)@plt"],
  ["_ZL4stepi.__uniq.123456", "step(int)"],
  ["_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"],
  ["_RNvCs1234_7mycrate3foo", "mycrate::foo"],
  ["Ljava/lang/String;charAt(I)C", "java.lang.String.charAt(int)"],
])("%s is %s", async (mangled, name) => {
  expect(await demangle(mangled)).toBe(name);
});

test.each(["", "i", "main", "_start", "_Zebra", "_RNothing", "_Z", "_ZN3foo", "_GLOBAL__sub_I_main", "malloc@plt"])(
  "%j stays as it is",
  async (name) => expect(await demangle(name)).toBe(name),
);

test.each([
  ["run.part.0.cold", "run"],
  ["run.constprop.0.isra.0", "run"],
  ["run.lto_priv.12", "run"],
  ["run.cold.1", "run"],
  ["_Z3runv.llvm.1234", "_Z3runv"],
  ["_ZL3runv.17", "_ZL3runv"],
  ["_ZL3runv.__uniq.99.llvm.1234", "_ZL3runv.__uniq.99"],
  ["main._omp_fn.0", "main._omp_fn.0"],
  ["_Z3runv._omp_fn.1", "_Z3runv._omp_fn.1"],
  ["main.init.0", "main.init.0"],
  [".cold", ".cold"],
])("%s belongs to %s", (symbol, whole) => expect(getBaseFunctionName(symbol)).toBe(whole));

test("names that expand without end or nest without end are not expanded, and harm no other", async () => {
  const doubling = Array.from({ length: 34 }, (_, level) => `S_I${`S${level.toString(36).toUpperCase()}_`.repeat(2)}E`);
  const hostile = [`_Z1f1AIiE${doubling.join("")}`, `_Z1f${"P".repeat(50_000)}i`, `_Z1f${"i".repeat(100_000)}`];
  expect(await demangleNative(["_Z1av", ...hostile, "_Z1bv"])).toEqual(["a()", ...hostile.with(1, "f(...)"), "b()"]);
});

test("garbled names never fail", async () => {
  const parts = fc.constantFrom(..."N E I S_ S0_ T_ 3foo C1 D0 Ul L i v K R P Dp X Z B0_ Nv C é \0 9 @".split(" "));
  const anyName = fc.tuple(fc.constantFrom("_Z", "_ZN", "_R"), fc.array(parts)).map((name) => name.flat().join(""));
  const names = await demangleNative(await fc.sample(anyName, { numRuns: 5000 }));
  expect(names.filter((name) => name.length > 0)).toHaveLength(5000);
});

describe.skipIf(isMissingPrerequisite("g++", "nm", "c++filt", "llvm-cxxfilt"))("the functions of libstdc++", () => {
  test("read as c++filt or llvm-cxxfilt has them, less the return types of templates", async () => {
    const library = run("g++", ["-print-file-name=libstdc++.so"]).trim();
    const symbols = run("nm", ["-D", "--defined-only", library]);
    // The tools word thunks and transaction clones each in its own way.
    const mangled = Array.from(symbols.matchAll(/ [TW] (_Z[^TG][^@\n]*)/g), (match) => match[1]!);
    const references = ["c++filt", "llvm-cxxfilt"].map((tool) =>
      run(tool, [], { input: mangled.join("\n") }).split("\n"),
    );
    const squeeze = (name: string) => name.replaceAll(" ", "");
    const unlike = (await demangleNative(mangled)).filter(
      (name, index) => !references.some((names) => squeeze(names[index]!).endsWith(squeeze(name))),
    );
    expect(mangled.length).toBeGreaterThan(3000);
    expect(unlike.length / mangled.length).toBeLessThan(0.02);
  });
});
