import { queryDataset } from "@perfloom/fleet";
import { joinIntoChunks } from "../../chunks.ts";
import { getRecordingSelection } from "../../label-flags.ts";
import { print, printJson } from "../../output.ts";
import { type Column, formatTableLines } from "../../table.ts";
import type { QueryFlags } from "./flags.ts";

export async function runQuery(dataset: string, sql: string, flags: QueryFlags): Promise<void> {
  const { columns, rows } = await queryDataset(dataset, sql, {
    ...getRecordingSelection(flags),
    parameters: flags.param,
  });
  if (flags.json) return printJson(rows);
  const described = columns.map((title): Column => {
    const isNumeric = rows.some((row) => typeof row[title] === "number" || typeof row[title] === "bigint");
    return isNumeric ? { title, align: "right" } : { title, shrinks: true };
  });
  await print(
    joinIntoChunks(
      formatTableLines(
        described,
        rows.map((row) => columns.map((name) => formatCell(row[name]))),
      ),
    ),
  );
}

function formatCell(value: unknown): string {
  if (value instanceof Date) return value.toISOString();
  if (value === null) return "NULL";
  return typeof value === "object"
    ? JSON.stringify(value, (_, field) => (typeof field === "bigint" ? `${field}` : field))
    : String(value);
}
