import { createTable } from "@perfloom/profile";
import { BranchKind, type Profile, ThreadState } from "@perfloom/records";
import { createProfile, withTimeline } from "@perfloom/testing";

/**
 * What every file in `fixtures` holds. To add the fixture of a new version, write `toPerfloom` of this to
 * `fixtures/version-N.perfloom`. Never write an old one again.
 */
export function createFixtureProfile(): Profile {
  const stacks = `
    count=3 main@/src/a.c:7;+parse@/src/a.h:2;/lib/libc.so.6!memcpy 3000
    thread=io count=2 main@/src/a.c:9;[kernel.kallsyms]!sys_read 2000
    event=page-faults count=1 main@/src/a.c:7 16`;
  const diagnostics = {
    lostSamples: 2,
    frequency: 999,
    binaries: [{ binary: 1, code: "stripped" as const, detail: "no symbols" }],
  };
  const profile = withTimeline(createProfile(stacks, diagnostics), 2n ** 63n + 1n);
  const [zero, one] = [Int32Array.of(0), Int32Array.of(1)];
  const [two, five] = [Float64Array.of(2), Float64Array.of(5)];
  const recording = { format: "perf.data", startTime: 1.8e12, duration: 5000, hostname: "example" } as const;
  return {
    ...profile,
    recordings: [
      { ...profile.recordings[0], ...recording, commandLine: ["perf", "record"], labels: { version: "1.2" } },
    ],
    nativeSymbols: createTable("nativeSymbols", 1, { binary: zero, start: Float64Array.of(0x1010), size: two }),
    locations: { ...profile.locations, nativeSymbol: profile.locations.nativeSymbol.with(0, 0) },
    branches: createTable("branches", 1, {
      from: zero,
      to: one,
      kind: Int32Array.of(BranchKind.CALL),
      count: five,
      predicted: two,
    }),
    ranges: createTable("ranges", 1, { first: zero, last: zero, count: five, cycles: five, timedCount: two }),
    threadStates: createTable("threadStates", 1, {
      thread: one,
      start: two,
      end: five,
      state: Int32Array.of(ThreadState.BLOCKED),
    }),
    sources: createTable("sources", 1, { file: zero, binary: zero, text: ["int main(void) { /* é */ }\n"] }),
    machineCode: createTable("machineCode", 1, { nativeSymbol: zero, bytes: [Uint8Array.of(0x90, 0xc3)] }),
  };
}
