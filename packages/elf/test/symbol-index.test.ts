import { SymbolIndex } from "@perfloom/elf";
import * as fc from "fast-check";
import { expect, it } from "vitest";

const symbol = fc.record({ start: fc.nat(200), size: fc.integer({ min: 1, max: 60 }) });

it("finds a covering symbol with the latest start, as a search of them all does", async () => {
  // The larger scale is too wide to pack with a row number, and so takes the other way of sorting.
  await fc.assert(
    fc.property(fc.array(symbol, { maxLength: 40 }), fc.constantFrom(1, 2 ** 44), (symbols, scale) => {
      const index = new SymbolIndex({
        addresses: Float64Array.from(symbols, ({ start }) => start * scale),
        sizes: Float64Array.from(symbols, ({ size }) => size * scale),
        alias: (row) => ({ name: `${row}`, binding: 1, secondary: false }),
        limit: () => 0,
      });
      for (let address = 0; address < 270; address++) {
        const covering = symbols.filter(({ start, size }) => start <= address && address < start + size);
        const found = index.at(address * scale);
        if (covering.length === 0) expect(found).toBeUndefined();
        else {
          expect(covering).toContain(symbols[Number(found?.name)]);
          expect(found?.address).toBe(Math.max(...covering.map(({ start }) => start)) * scale);
        }
      }
    }),
    { numRuns: 60 },
  );
});
