import type { BinaryFlags, FilterFlags } from "../../flags.ts";
import type { SelectionFlags } from "../../label-flags.ts";
import type { TransformFlags } from "../../transform-flags.ts";

export interface DiffFlags extends BinaryFlags, FilterFlags, TransformFlags, SelectionFlags {
  vs?: string[];
  /** This and `noise` are fractions: 0.1 for 10%. */
  failAbove?: number;
  noise?: number;
  scale?: number | "auto";
  output?: string;
  limit?: number;
  json?: boolean;
}
