import type { BinaryFlags, FilterFlags } from "../../flags.ts";
import type { TransformFlags } from "../../transform-flags.ts";
import type { SourceFlags } from "../annotate/flags.ts";

export interface ViewFlags extends BinaryFlags, FilterFlags, TransformFlags, SourceFlags {
  vs?: string[];
  firefox?: boolean;
  port?: number;
  open: boolean;
}
