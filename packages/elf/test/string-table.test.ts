import { byteStore, encodeText } from "@perfloom/bytes";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { StringTable } from "../src/string-table.ts";

test("names of any length are whole, wherever pages end", async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(100_000), { minLength: 1, maxLength: 8 }), (lengths) => {
      const names = lengths.map((length, index) => `${index}`.repeat(length));
      const table = new StringTable(byteStore(encodeText(`${names.join("\0")}\0unterminated`)));
      let offset = 0;
      for (const name of names) {
        expect(table.at(offset) === name).toBe(true);
        expect(table.at(offset, name.length)).toBe("");
        offset += name.length + 1;
      }
      expect(table.at(offset)).toBe("");
    }),
    { numRuns: 20 },
  );
});
