import { PerfloomError } from "@perfloom/bytes";
import { findings, summarize } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { listStacks } from "@perfloom/testing";
import * as fc from "fast-check";
import { expect } from "vitest";
import { detectImportFormat, type ImportFormat, importProfile } from "../../src/import/index.ts";

/** Detects the format, checks it, and imports the file. */
export function importAs(format: ImportFormat, content: string | Uint8Array): Profile {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  expect(detectImportFormat(bytes.subarray(0, 2 ** 16))).toBe(format);
  return importProfile(bytes, format, "input");
}

/** The weight of each stack of one event, by its names joined with semicolons. */
export function getStackWeights(profile: Profile, eventName = profile.events[0]!.name): Record<string, number> {
  const weights = new Map<string, number>();
  for (const { frames, weight } of listStacks(profile).filter(({ event }) => event === eventName)) {
    const stack = frames.map(({ name }) => name).join(";");
    weights.set(stack, (weights.get(stack) ?? 0) + weight);
  }
  return Object.fromEntries(weights);
}

/** Checks that every mutation of `original` gives a usable profile or a `PerfloomError` that names the file. */
export async function checkMutations(format: ImportFormat, original: Uint8Array): Promise<void> {
  const replacement = fc.oneof(
    fc.uint8Array({ maxLength: 3 }),
    fc.constantFrom("0", "7", "-1", "1e999", "9".repeat(30), ";", "\n", " ").map((text) => Buffer.from(text)),
    fc.constant(new Uint8Array([...new Array(9).fill(0xff), 1])),
  );
  const edit = fc.tuple(
    fc.noBias(fc.nat(original.length)),
    fc.constantFrom(0, 1, 1, 1, 8, original.length),
    replacement,
  );
  const outcomes = new Set<string>();
  await fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const bytes = edits.reduce(
        (edited, [offset, length, inserted]) =>
          Buffer.concat([edited.subarray(0, offset), inserted, edited.subarray(offset + length)]),
        original,
      );
      detectImportFormat(bytes);
      let profile: Profile;
      try {
        profile = importProfile(bytes, format, "input");
      } catch (error) {
        if (!(error instanceof PerfloomError)) throw error;
        outcomes.add("error");
        expect(error.message).toMatch(/^cannot read input as /);
        return;
      }
      outcomes.add("profile");
      findings(profile);
      for (const { period, rows } of summarize(profile).events) {
        expect(Number.isFinite(period) && rows.every(({ self }) => self >= 0)).toBe(true);
      }
    }),
    { numRuns: Number(process.env.MUTATION_COUNT ?? 1500) },
  );
  expect(outcomes).toEqual(new Set(["error", "profile"]));
}
