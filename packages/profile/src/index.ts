export * from "./binary-name.ts";
export * from "./branches/index.ts";
export * from "./builder.ts";
export * from "./findings/index.ts";
export * from "./inline-chains.ts";
export * from "./stack-costs.ts";
export * from "./sum-table.ts";
export { type FunctionRow, numbered, SymbolTables } from "./symbol-tables.ts";
export * from "./walk-calls.ts";
