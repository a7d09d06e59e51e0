// The columns that say what a row is.
import { createPathShortener, type Grouping, isSampleKey, type Subject, type TreeRow } from "@perfloom/profile";
import { createFunctionFields, type Field } from "./fields.ts";

/** Deeper rows show their depth as a number. */
const MAX_INDENT_DEPTH = 40;

function createTextField(title: string, cell: Field<Subject>["cell"]): Field<Subject> {
  return { title, cell, shrinks: true };
}

function createNumberField(title: string, key: "pid" | "tid" | "cpu" | "address"): Field<Subject> {
  return { title, align: "right", cell: (row) => String(row[key] ?? "?") };
}

/** Paths are as long as it takes to tell apart the files of `rows`. */
export function createLineField(rows: readonly Subject[]): Field<Subject> {
  const shortenPath = createPathShortener(rows.map(({ file }) => file));
  return createTextField("Line", ({ file, line }) => (file && line ? `${shortenPath(file)}:${line}` : "?"));
}

/** `limit` is the number of rows that are shown. */
export function createSubjectFields(
  keys: readonly Grouping[],
  rows: readonly Subject[],
  limit: number,
): Field<Subject>[] {
  const fields = keys.flatMap((key) => createKeyFields(key, keys, rows, limit));
  // A column that two keys share is shown once, and the function's name, which may be long, comes last.
  const byTitle = new Map(fields.map((field) => [field.title, field]));
  return [...byTitle.values()].sort((a, b) => Number(a.title === "Function") - Number(b.title === "Function"));
}

function createKeyFields(
  key: Grouping,
  keys: readonly Grouping[],
  rows: readonly Subject[],
  limit: number,
): Field<Subject>[] {
  const binaryField = createTextField("Binary", (row) => row.binary ?? row.name);
  const functionField = createTextField("Function", (row) => row.function ?? row.name);
  switch (key) {
    case "function": {
      if (keys.some((other) => ["line", "file", "address"].includes(other))) return [binaryField, functionField];
      const toFunction = (row: Subject) => (row.function === undefined ? row : { ...row, name: row.function });
      const fields = createFunctionFields(rows.slice(0, limit).map(toFunction));
      return fields.map((field) => ({ ...field, cell: (row) => field.cell(toFunction(row)) }));
    }
    case "line":
      return [createLineField(rows), functionField];
    case "file": {
      const shortenPath = createPathShortener(rows.map(({ file }) => file));
      return [createTextField("File", ({ file, binary }) => (file ? shortenPath(file) : `? (${binary})`))];
    }
    case "address":
      return [binaryField, createNumberField("Address", "address"), createLineField(rows), functionField];
    case "dso":
      return [binaryField];
    case "comm":
      return [createTextField("Command", (row) => row.comm ?? row.name)];
    case "thread":
      return [
        createNumberField("PID", "pid"),
        createNumberField("TID", "tid"),
        createTextField("Thread", (row) => row.comm ?? row.name),
      ];
    case "cpu":
      return [createNumberField("CPU", "cpu")];
    default: {
      const label = key.slice(key.indexOf(":") + 1);
      return [createTextField(label, (row) => row.labels?.[label] ?? row.name)];
    }
  }
}

/** The last column is indented by depth. A root that stands for a thread, CPU or label has that column only. */
export function createTreeFields(keys: readonly Grouping[], rows: readonly TreeRow[]): Field<TreeRow>[] {
  const codeKeys = keys.filter((key) => !isSampleKey(key));
  const isCode = ({ depth }: TreeRow) => depth > 0 || codeKeys.length === keys.length;
  const fields = createSubjectFields(codeKeys.length > 0 ? codeKeys : ["function"], rows.filter(isCode), rows.length);
  const last = fields.pop()!;
  const formatNode = (row: TreeRow) => {
    const { depth, name, pid, tid } = row;
    const indent = depth > MAX_INDENT_DEPTH ? `${"  ".repeat(MAX_INDENT_DEPTH)}[${depth}] ` : "  ".repeat(depth);
    return indent + (isCode(row) ? last.cell(row) : tid === undefined ? name : `${name} (${pid}/${tid})`);
  };
  return [
    ...fields.map((field) => ({ ...field, cell: (row: TreeRow) => (isCode(row) ? field.cell(row) : "") })),
    { ...last, align: "left", cell: formatNode },
  ];
}
