import { type Binaries, localBinaries } from "@perfloom/binaries";
import { ProfileBuilder } from "@perfloom/profile";
import { BranchKind, NONE, type Profile } from "@perfloom/records";
import { symbolize } from "@perfloom/symbolize";
import { expect, test } from "vitest";
import { getLocationFrames } from "./symbolized.ts";

/** Location 0 is `inner` inlined into `outer` in /saved, and location 1 is unsymbolized in /recorded. */
function createMixedProfile(): Profile {
  const builder = new ProfileBuilder();
  builder.binaries.push({ kind: "elf", path: "/saved" }, { kind: "elf", path: "/recorded" });
  builder.location(0, 0x10);
  builder.location(1, 0x20);
  const profile = builder.finish();
  const names = ["outer", "inner"];
  const zeros = new Int32Array(2);
  const [location, one] = [Int32Array.of(0), Float64Array.of(1)];
  const kind = Int32Array.of(BranchKind.JUMP);
  return {
    ...profile,
    files: ["/app.c"],
    functions: { length: 2, name: names, linkageName: names, binary: zeros, file: zeros, line: Int32Array.of(1, 5) },
    frames: {
      length: 2,
      function: Int32Array.of(0, 1),
      file: zeros,
      line: Int32Array.of(2, 6),
      discriminator: zeros,
      inlinedAt: Int32Array.of(NONE, 0),
    },
    locations: { ...profile.locations, address: Float64Array.of(0x400010, 0x20), frame: Int32Array.of(1, NONE) },
    branches: { length: 1, from: location, to: location, kind, count: one, mispredicted: one, predicted: one },
  };
}

function createMissingBinaries(requestedPaths: string[] = []): Binaries {
  return {
    ...localBinaries(),
    async image({ path }) {
      requestedPaths.push(path);
      return { problem: "missing", detail: "no such file" };
    },
  };
}

test("a symbolized location keeps its frames, address and branch kind, and its binary is not looked up", async () => {
  const requestedPaths: string[] = [];
  const profile = await symbolize(createMixedProfile(), { binaries: createMissingBinaries(requestedPaths) });
  expect(getLocationFrames(profile, 0)).toMatchObject([
    { name: "inner", file: "/app.c", line: 6 },
    { name: "outer", file: "/app.c", line: 2 },
  ]);
  expect(getLocationFrames(profile, 1)).toMatchObject([{ name: "recorded+0x20" }]);
  expect([...profile.locations.address]).toEqual([0x400010, 0x20]);
  expect([...profile.branches.kind]).toEqual([BranchKind.JUMP]);
  expect(requestedPaths).toEqual(["/recorded"]);
});

test("symbolizing twice changes nothing", async () => {
  const once = await symbolize(createMixedProfile(), { binaries: createMissingBinaries() });
  expect(await symbolize(once, { binaries: createMissingBinaries() })).toEqual(once);
});

test("unknown fields pass through, and a known problem is not repeated", async () => {
  const mixed = createMixedProfile();
  const problem = { binary: 1, code: "missing", detail: "no such file" } as const;
  const input = { ...mixed, custom: 7, diagnostics: { ...mixed.diagnostics, binaries: [problem] } };
  const profile = await symbolize(input, { binaries: createMissingBinaries() });
  expect(profile).toMatchObject({ custom: 7, diagnostics: { binaries: [problem] } });
});
