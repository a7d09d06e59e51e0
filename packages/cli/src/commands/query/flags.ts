import type { SelectionFlags } from "../../label-flags.ts";

export interface QueryFlags extends SelectionFlags {
  param?: string[];
  json?: boolean;
}
