import type { Binaries, LocalBinariesOptions } from "@perfloom/binaries";
import type { RecordingSelection, ShapeOptions, TimeSelection } from "@perfloom/profile";
import type { SampleFilter } from "@perfloom/records";
import type { SampleSink } from "@perfloom/replay";

/** A path, `-` for standard input, or a `file:` URL. */
export type ProfileInput = string | URL;

export type LoadProgress =
  /** `total` is in bytes, and unknown for a stream. */
  | { readonly stage: "read"; readonly input: string; readonly done: number; readonly total: number | undefined }
  /** In locations. */
  | { readonly stage: "symbolize"; readonly done: number; readonly total: number };

export interface LoadOptions
  extends Omit<SampleFilter, "time">,
    RecordingSelection,
    ShapeOptions,
    LocalBinariesOptions {
  /** Keep the samples in any of these ranges. Offsets and fractions apply to each recording on its own. */
  readonly time?: TimeSelection | readonly TimeSelection[];
  /** Receives the samples of a recording in place of `Profile.timeline`, unless they are selected after the replay. */
  readonly sink?: SampleSink;
  /** In place of `localBinaries(options)`. Pass one to several calls, so that each binary is read once. */
  readonly binaries?: Binaries;
  /** False leaves a recording's addresses without names, unless another option needs them. */
  readonly symbolize?: boolean;
  /** How many worker threads symbolize; 0 for none. By default, as many as repay their start. */
  readonly workers?: number;
  /** Keep the time of each sample, in `Profile.timeline`. */
  readonly timeline?: boolean;
  /** The numeric field of a recording's events that is each sample's cost. Events without it are left out. */
  readonly weight?: string;
  /** The field whose value ends each stack, as a frame `[NAME=value]`. Events without it are left out. */
  readonly keyField?: string;
  /** False skips the callers of a recording's samples where it can, for a result that needs self costs only. */
  readonly callers?: boolean;
  /** Added to the labels of every recording, over those of the same key. */
  readonly labels?: Readonly<Record<string, string>>;
  /** For a dataset: the labels to keep in `Profile.recordings`, to group by. */
  readonly labelKeys?: readonly string[];
  /** Add the sampled source files and machine code, as `Profile.sources` and `Profile.machineCode`. */
  readonly embedSource?: boolean;
  readonly onProgress?: (progress: LoadProgress) => void;
  /** Rejects the call with the signal's reason, after the chunk or binary in progress. */
  readonly signal?: AbortSignal;
}
