import { createTable } from "@perfloom/profile";
import { type Binary, NONE, type Profile } from "@perfloom/records";
import { createProfile, run } from "@perfloom/testing";

export function createBinary(path: string): Binary {
  return { kind: "elf", path, buildId: /Build ID: (\w+)/.exec(run("readelf", ["-n", path]))![1]! };
}

export function findSymbolAddress(path: string, name: string): bigint {
  return BigInt(`0x${new RegExp(`: ([0-9a-f]+) .* ${name}$`, "m").exec(run("readelf", ["-sW", path]))![1]}`);
}

/** A profile that is not symbolized, with one sample at `offset`. */
export function createSampledProfile(binary: Binary, offset: number): Profile {
  const offsets = Float64Array.of(offset);
  return {
    ...createProfile("main 1"),
    binaries: [binary],
    files: [],
    functions: createTable("functions", 0),
    frames: createTable("frames", 0),
    locations: createTable("locations", 1, { binary: Int32Array.of(0), offset: offsets, address: offsets }),
    stacks: { length: 1, parent: Int32Array.of(NONE), location: Int32Array.of(0) },
  };
}
