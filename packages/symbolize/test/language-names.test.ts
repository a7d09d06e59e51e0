import { createTemporaryDirectory, isMissingPrerequisite, run, shell } from "@perfloom/testing";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { demangle, demangleAll } from "../src/demangle.ts";
import { demangleD } from "../src/demangle-d.ts";
import { outlineSymbol } from "../src/itanium-outline.ts";

const NEWEST_CLANG = process.env.NEWEST_CLANG ?? "$NEWEST_CLANG";
const CPP_PROGRAM = `#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <variant>
#include <vector>
template <std::integral T> T twice(T value) { return [&](std::integral auto factor) { return value * factor; }(2); }
template <class T> struct Box { template <class U> requires requires(U u) { u + 1; } int add(U u) const { return u; } };
int main() {
  std::vector<int> numbers{3, 1, 2};
  std::ranges::sort(numbers);
  std::map<std::string, std::variant<int, std::string>> table{{"a", 1}};
  std::optional<std::function<int(int)>> callback = twice<int>;
  int sum = *std::make_shared<int>(Box<long>().add(1));
  for (int n : numbers | std::views::filter([](int n) { return n > 1; }) | std::views::transform(*callback)) sum += n;
  return sum + std::visit([](auto &value) { return int(sizeof value); }, table["a"]);
}
`;
const D_SYMBOLS = [
  "_D6search5index6Reader8seekTermMFAxaZb",
  "_D3std5stdio4File6__ctorMFNcNfAyaAxaZSQBkQBjQBg",
  "_D4core6thread5Fiber3runMFZ5innerMFiZv",
  "_D3app5applyFDFiZvHAyaiZv",
];

test.skipIf(isMissingPrerequisite(NEWEST_CLANG, "nm"))(
  "under 0.2% of a C++20 program's symbols from the newest clang stay mangled",
  { timeout: 120_000 },
  async () => {
    const directory = createTemporaryDirectory({ "app.cpp": CPP_PROGRAM });
    const symbols = shell(`${NEWEST_CLANG} -std=c++20 -c app.cpp && nm -j app.o`, directory).match(/^_Z.*/gm)!;
    const names = await demangleAll(symbols);
    expect(symbols.length).toBeGreaterThan(500);
    const mangled = names.filter((name) => name.startsWith("_Z"));
    expect(mangled.length / symbols.length, `of ${symbols.length}:\n${mangled.join("\n")}`).toBeLessThan(0.002);
    expect(names).toContain("Box<long>::add<...>(...) const");
  },
);

test.skipIf(isMissingPrerequisite("c++filt")).each(D_SYMBOLS)(
  "%s has c++filt's name without parameters",
  async (symbol) => {
    const expected = run("c++filt", ["--format=dlang", symbol]).trim();
    expect(await demangle(symbol)).toBe(expected.replace(/\((?:[^()]|\([^()]*\))*\)/g, ""));
  },
);

test.each([
  ["_D3std4conv__T2toTiZQgFiZi", "std.conv.to!(...).to"],
  ["camlStdlib__List.map_271", "Stdlib.List.map"],
  ["camlMain__fun_12", "Main.fun_12"],
  ["camlMain__entry", "Main.entry"],
  ["camlCaseHelper_2", "camlCaseHelper_2"],
  ["_D3DXCreate", "_D3DXCreate"],
])("%s is %s", async (symbol, expected) => {
  expect(await demangle(symbol)).toBe(expected);
});

test("a mutated OCaml symbol stays as it is, or gets a name that is no longer", async () => {
  const symbol = fc.constantFrom(
    "camlStdlib__List.map_271",
    "camlMain__$3e$3d_12_code",
    "camlMain$fun_12",
    "camlA__entry",
  );
  const insertion = fc.tuple(fc.stringMatching(/^[_$.\dafA@]{1,4}$/), fc.constantFrom(0, 1, 1000));
  const property = fc.property(symbol, fc.nat(25), insertion, async (original, index, [text, count]) => {
    const mutated = original.slice(0, index) + text.repeat(count) + original.slice(index + 1);
    const name = await demangle(mutated);
    expect(name).not.toBe("");
    expect(name.length).toBeLessThanOrEqual(mutated.length);
  });
  await fc.assert(property, { seed: 17, numRuns: 1000 });
});

test("mutated and deeply nested symbols do not throw", async () => {
  const symbols = [...D_SYMBOLS, "_ZZNK3BoxIlE3addIiQrQT__XplfL0p_Li1EEEEiS2_ENKUlTkSt8integralT_E_clIiEEDaS3_"];
  const insertion = fc.tuple(fc.stringMatching(/^[\w]{1,4}$/), fc.constantFrom(0, 1, 10_000));
  const property = fc.property(fc.constantFrom(...symbols), fc.nat(70), insertion, (symbol, index, [text, count]) => {
    const mutated = symbol.slice(0, index) + text.repeat(count) + symbol.slice(index + 1);
    expect(() => [demangleD(mutated), outlineSymbol(mutated, 1)]).not.toThrow();
  });
  await fc.assert(property, { seed: 17, numRuns: 300 });
});
