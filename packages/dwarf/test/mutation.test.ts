import { byteStore, readAll } from "@perfloom/bytes";
import { DebugInfo, type DebugSections } from "@perfloom/dwarf";
import { createTemporaryDirectory, isMissingPrerequisite, shell } from "@perfloom/testing";
import { SAMPLE, SAMPLE_SOURCES } from "@perfloom/testing/dwarf-sample";
import { getActualFrames, listCodeAddresses, loadImage } from "@perfloom/testing/llvm-reference";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";

const RUNS = Number(process.env.MUTATION_RUNS ?? 300);
const NAMES = [
  "info",
  "abbrev",
  "line",
  "line_str",
  "str",
  "str_offsets",
  "addr",
  "aranges",
  "ranges",
  "rnglists",
  "cu_index",
];

/** The sections of a binary and its side files, by names such as `info` and `split/info`. */
type Parts = Map<string, Uint8Array>;

async function buildParts(script: string): Promise<{ parts: Parts; addresses: number[] }> {
  const directory = createTemporaryDirectory(SAMPLE);
  shell(script.replace("SOURCES", `-O2 ${SAMPLE_SOURCES} -o app`), directory);
  const linked = (await (await loadImage(`${directory}/app`)).debugSections())!;
  const files = new Map([
    ["", linked],
    ["dwz/", linked.supplementary],
  ]);
  for await (const candidate of linked.splitCandidates?.("none.dwo", directory) ?? []) files.set("split/", candidate);
  const parts: Parts = new Map();
  for (const [prefix, file] of files) {
    for (const name of NAMES) {
      const store = file?.section(name);
      if (store) parts.set(prefix + name, readAll(store));
    }
  }
  return { parts, addresses: await listCodeAddresses(`${directory}/app`, 150) };
}

function getSections(parts: Parts): DebugSections {
  const file = (prefix: string): DebugSections => ({
    littleEndian: true,
    section: (name) => (parts.has(prefix + name) ? byteStore(parts.get(prefix + name)!) : undefined),
  });
  return {
    ...file(""),
    supplementary: file("dwz/"),
    async *splitCandidates() {
      yield file("split/");
    },
  };
}

function withPart(parts: Parts, name: string, change: (bytes: Uint8Array) => Uint8Array): Parts {
  return new Map(parts).set(name, change(new Uint8Array(parts.get(name)!)));
}

const anyMutation = fc.record({
  part: fc.noBias(fc.nat()),
  at: fc.noBias(fc.nat()),
  /** Headers are small, but the most depends on them. */
  nearStart: fc.boolean(),
  bytes: fc.oneof(
    fc.uint8Array({ minLength: 1, maxLength: 4 }),
    fc.constantFrom(...[0x00, 0x7f, 0x80, 0xff].map((byte) => new Uint8Array(12).fill(byte))),
  ),
  cut: fc.constantFrom(false, false, false, false, true),
});

describe.skipIf(isMissingPrerequisite("g++", "clang++", "dwz", "llvm-dwp"))("corrupt DWARF", () => {
  test.each([
    "g++ -gdwarf-5 SOURCES",
    "g++ -gdwarf-4 -flto SOURCES",
    "g++ -g SOURCES && cp app twin && dwz -m common.debug app twin",
    "clang++ -gdwarf-5 -ffunction-sections SOURCES",
    "clang++ -gdwarf-5 -gsplit-dwarf SOURCES && llvm-dwp -o app.dwp *.dwo",
  ])("neither throws nor hangs: %s", async (script) => {
    const { parts, addresses } = await buildParts(script);
    const names = [...parts.keys()];
    let reported = 0;
    await fc.assert(
      fc.property(fc.array(anyMutation, { minLength: 1, maxLength: 4 }), async (mutations) => {
        let corrupt = parts;
        for (const { part, at, nearStart, bytes, cut } of mutations) {
          corrupt = withPart(corrupt, names[part % names.length]!, (section) => {
            const position = at % (nearStart ? Math.min(section.length, 48) : section.length) || 0;
            if (cut) return section.subarray(0, position);
            section.set(bytes.subarray(0, section.length - position), position);
            return section;
          });
        }
        const info = new DebugInfo(getSections(corrupt));
        await getActualFrames(info, addresses);
        for (const address of addresses) {
          for (let frame = info.lookup(address); frame; frame = frame.inlinedAt) {
            void [frame.function?.qualifiedName, frame.function?.address, frame.function?.external];
          }
        }
        if (info.problems.length > 0) reported++;
      }),
      { numRuns: RUNS },
    );
    expect(reported).toBeGreaterThan(RUNS / 5);
  });

  test("a corrupt part costs only its own detail, and is reported", async () => {
    const { parts, addresses } = await buildParts("g++ -gdwarf-5 SOURCES");
    const intact = await getActualFrames(new DebugInfo(getSections(parts)), addresses);
    const corruptBytes = async (name: string, start: number, end?: number) => {
      const info = new DebugInfo(getSections(withPart(parts, name, (bytes) => bytes.fill(0xee, start, end))));
      const frames = await getActualFrames(info, addresses);
      return { frames, problems: info.problems.map(({ detail }) => detail).join("\n") };
    };

    const aranges = await corruptBytes("aranges", 0);
    expect(aranges.frames).toEqual(intact);
    expect(aranges.problems).toMatch(/^\.debug_aranges cannot be decoded/);

    const lines = await corruptBytes("line", 0);
    expect(lines.frames.flat().map(({ name }) => name)).toEqual(intact.flat().map(({ name }) => name));
    expect(lines.problems).toMatch(/the lines of the DWARF unit at 0x0 cannot be decoded/);

    const strings = await corruptBytes("str", 0);
    expect(strings.frames.flat().map(({ line }) => line)).toEqual(intact.flat().map(({ line }) => line));
    expect(strings.problems).toMatch(/has no end/);

    const firstUnit = await corruptBytes("info", 4, 6);
    const inSecond = (_: unknown, index: number) => intact[index]!.at(-1)!.file.endsWith("other.cpp");
    expect(intact.filter(inSecond).length).toBeGreaterThan(5);
    expect(firstUnit.frames.filter(inSecond)).toEqual(intact.filter(inSecond));
    expect(firstUnit.problems).toBe("the DWARF unit at 0x0 cannot be decoded: DWARF version 61166 is not supported");
  });
});
