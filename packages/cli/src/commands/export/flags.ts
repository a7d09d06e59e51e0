import type { BinaryFlags, FilterFlags } from "../../flags.ts";
import type { LabelPairs } from "../../label-flags.ts";
import type { TransformFlags } from "../../transform-flags.ts";

export interface ExportFlags extends BinaryFlags, FilterFlags, TransformFlags {
  dataset: string;
  label?: LabelPairs;
  compact?: boolean;
}
