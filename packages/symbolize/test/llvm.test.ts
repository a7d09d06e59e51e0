import { existsSync } from "node:fs";
import { isMissingPrerequisite, run } from "@perfloom/testing";
import { PROGRAM_NEEDS, PROGRAMS } from "@perfloom/testing/dwarf-programs";
import {
  createBinary,
  differences,
  getActualFrames,
  getLlvmFrames,
  listCodeAddresses,
  loadDebugInfo,
  type PlainFrame,
  stripSymbols,
} from "@perfloom/testing/llvm-reference";
import { describe, expect, test } from "vitest";
import { getLocationFrames, symbolizeAddresses } from "./symbolized.ts";

const ADDRESS_COUNT = 20_000;
const MIN_MATCH_RATIO = 0.999;

function findDebugFile(path: string): string {
  const id = createBinary(path).buildId!;
  const separate = `/usr/lib/debug/.build-id/${id.slice(0, 2)}/${id.slice(2)}.debug`;
  return existsSync(separate) ? separate : path;
}

const withoutSuffix = (name: string) => name.replace(/(\.(cold|isra|part|constprop|localalias|llvm|\d+))+$/, "");

/** For each symbol, all the names at its address. */
function listAliases(path: string): Map<string, string[]> {
  const byAddress = new Map<string, string[]>();
  const aliases = new Map<string, string[]>();
  for (const line of run("llvm-nm", ["--defined-only", path]).trim().split("\n")) {
    const [address, , name] = line.split(" ") as [string, string, string];
    if (!byAddress.has(address)) byAddress.set(address, []);
    byAddress.get(address)!.push(name.replace(/@.*/, ""));
    aliases.set(name, byAddress.get(address)!);
  }
  return aliases;
}

/** The ways in which a profile names a function otherwise than LLVM does, on purpose. */
function compareNames(actual: { name: string; linkageName: string }, expected: string, aliases: Map<string, string[]>) {
  const whole = withoutSuffix(expected);
  const variant = (name: string) => name.replace(/([CD])\d/g, "$1");
  if (actual.linkageName === expected) return "equal";
  if (actual.linkageName === whole) return "piece of a function";
  if (variant(actual.linkageName) === variant(whole)) return "constructor variant";
  const otherNames = [whole.replace(/^__GI_/, ""), ...(aliases.get(expected) ?? []), ...(aliases.get(whole) ?? [])];
  if (otherNames.includes(actual.linkageName)) return "alias";
  const unlinked = !expected.startsWith("_Z") && expected !== "";
  if (unlinked && actual.linkageName.includes(`::${expected}`)) return "name with scopes";
  if (unlinked && actual.name.includes(expected.replace(/<.*/, "")) && actual.name !== actual.linkageName)
    return "mangled twin";
  return undefined;
}

/** Whether the symbol table has all the listed functions at one address, along with the one that LLVM names. */
function isFolded(linkageName: string, expected: string, aliases: Map<string, string[]>): boolean {
  const names = linkageName.split("|").filter((name) => !name.startsWith("+"));
  const symbols = (aliases.get(expected) ?? aliases.get(withoutSuffix(expected)) ?? []).map(withoutSuffix);
  return names.length > 1 && names.every((name) => symbols.includes(name));
}

function compare(
  actual: ReturnType<typeof getLocationFrames>,
  expected: PlainFrame[],
  aliases: Map<string, string[]>,
): string {
  if (actual[0]!.name.endsWith("@plt")) return "stub";
  if (actual[0]!.linkageName === "" && expected[0]!.name === "" && actual[0]!.line === expected[0]!.line)
    return "equal";
  if (isFolded(actual[0]!.linkageName, expected.at(-1)!.name, aliases)) return "folded";
  if (actual.length !== expected.length) return "different";
  let verdict = "equal";
  for (const [depth, our] of actual.entries()) {
    const their = expected[depth]!;
    // Without a line, LLVM takes a file's name from the symbol table.
    const isSamePosition =
      our.line === their.line && (our.file === their.file || (our.file === "" && their.line === 0));
    const names = compareNames(our, their.name, aliases);
    if (!isSamePosition || !names) return "different";
    if (names !== "equal") verdict = names;
  }
  return verdict;
}

describe.skipIf(isMissingPrerequisite(...PROGRAM_NEEDS, "llvm-nm"))("real programs, against llvm-symbolizer", () => {
  test.each(Object.keys(PROGRAMS))("%s", async (program) => {
    const path = PROGRAMS[program]!();
    const debugFile = findDebugFile(path);
    const addresses = [...new Set(await listCodeAddresses(path, 2 * ADDRESS_COUNT))].slice(0, ADDRESS_COUNT);
    expect(addresses).toHaveLength(ADDRESS_COUNT);

    // DWARF alone must give the very same frames.
    const fromDwarf = getLlvmFrames(stripSymbols(debugFile), addresses);
    expect(fromDwarf.filter(([frame]) => frame!.file).length).toBeGreaterThan(0.8 * ADDRESS_COUNT);
    const info = await loadDebugInfo(path);
    const unequal = differences(addresses, await getActualFrames(info, addresses), fromDwarf);
    expect(info.problems).toEqual([]);

    // A profile must too, but for the names that it improves on.
    const profile = await symbolizeAddresses(path, addresses);
    const aliases = listAliases(debugFile);
    const counts: Record<string, number> = { different: 0 };
    getLlvmFrames(debugFile, addresses).forEach((expected, index) => {
      const verdict = compare(getLocationFrames(profile, index), expected, aliases);
      counts[verdict] = (counts[verdict] ?? 0) + 1;
    });
    console.info(`${program}: DWARF differs at ${unequal.length} of ${ADDRESS_COUNT}; the profile:`, counts);
    expect(1 - unequal.length / ADDRESS_COUNT).toBeGreaterThanOrEqual(MIN_MATCH_RATIO);
    expect(1 - counts.different! / ADDRESS_COUNT).toBeGreaterThanOrEqual(MIN_MATCH_RATIO);
  });
});
