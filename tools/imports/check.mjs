import { fileURLToPath } from "node:url";
import { findViolations } from "./violations.mjs";

const found = findViolations(fileURLToPath(new URL("../../packages", import.meta.url)));
console.log(found.length === 0 ? "The import rules hold." : found.join("\n"));
process.exitCode = found.length === 0 ? 0 : 1;
