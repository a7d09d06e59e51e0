import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatCost } from "../src/commands/report/fields.ts";
import { escapeJson, serializeJson } from "../src/json.ts";
import { formatTable } from "../src/table.ts";

test("chunked JSON equals JSON.stringify's", async () => {
  await fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const nested = { absent: undefined, values: [value, undefined, { value }, []], value };
      expect(Array.from(serializeJson(nested)).join("")).toBe(`${escapeJson(JSON.stringify(nested, null, 2))}\n`);
    }),
  );
});

test("JSON chunks stay small however many rows there are", () => {
  const value = { events: [{ rows: Array.from({ length: 50_000 }, (_, index) => ({ name: `f${index}` })) }] };
  const chunks = Array.from(serializeJson(value));
  expect(Math.max(...chunks.map((chunk) => chunk.length))).toBeLessThan(2 ** 18);
  expect(JSON.parse(chunks.join(""))).toEqual(value);
});

test("a table aligns wide and combining characters", () => {
  const rows = [
    ["日本語", "1"],
    ["e\u0301", "22"],
    ["🔥", "333"],
  ];
  expect(formatTable([{ title: "Name" }, { title: "N", align: "right" }], rows)).toBe(
    "Name      N\n日本語    1\ne\u0301        22\n🔥      333\n",
  );
});

test.each([
  [2_500_000, "bytes", "2.5 MB"],
  [0.25, "count", "0.25 events"],
  [-3e6, "nanoseconds", "-3.0 ms"],
  [12_345, "joules", "12,345 joules"],
])("a cost of %d %s is %s", (cost, unit, expected) => {
  expect(formatCost(cost, unit)).toBe(expected);
});
