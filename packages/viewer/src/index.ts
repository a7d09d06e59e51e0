export type { CodeSource, Disassembly, Instruction, SourceText, Warning } from "./data/page-data.ts";
export {
  type ComparisonPageOptions,
  createComparisonPage,
  createPage,
  type PageOptions,
  type Runs,
} from "./page-writer.ts";
