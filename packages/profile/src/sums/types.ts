import type { ProfileEvent } from "@perfloom/records";

export const GROUPINGS = ["function", "line", "file", "address", "dso", "comm", "thread", "cpu"] as const;
/** `label:KEY` groups samples by that label of their recording. */
export type Grouping = (typeof GROUPINGS)[number] | `label:${string}`;

/** What a row of a summary stands for. Fields that do not apply, or are unknown, are absent. */
export interface Subject {
  /** A function's name, `file:line`, a path, an address, a binary's short name, or a thread's name; one for each key. */
  readonly name: string;
  /** For a line: the function that it is in. That is also the name of a row of code with no known line. */
  readonly function?: string;
  /** For a function or a line: the short name of its binary. */
  readonly binary?: string;
  readonly file?: string;
  readonly line?: number;
  /** In hex. A caller's is the last byte of its call. */
  readonly address?: string;
  /** With several keys: the thread's name. */
  readonly comm?: string;
  readonly cpu?: number;
  readonly labels?: Readonly<Record<string, string>>;
  readonly pid?: number;
  readonly tid?: number;
}

export interface SummaryRow extends Subject {
  /** The samples that make up `self`. */
  readonly samples: number;
  /** The cost of its own code, in the event's unit. */
  readonly self: number;
  /** With all that it calls. Each sample counts once, however often it recurses. */
  readonly total: number;
}

export interface EventTotals extends ProfileEvent {
  readonly samples: number;
  /** The cost of all its samples. */
  readonly period: number;
}

export type SelfCostRow = Omit<SummaryRow, "total">;

export interface TreeRow extends SummaryRow {
  /** 0 for a root. A row's children follow it, the heaviest first. */
  readonly depth: number;
}

export interface EventSummary<Row = SummaryRow> extends EventTotals {
  /** Everything that has a cost in this event, heaviest first. */
  readonly rows: Row[];
}

export interface Summary<Row = SummaryRow> {
  readonly by: Grouping | readonly Grouping[];
  readonly events: EventSummary<Row>[];
}

export interface CallRow extends Subject {
  /** The cost of the samples whose stacks hold this call, each once. */
  readonly total: number;
}

export interface FunctionDetail extends SummaryRow {
  readonly callers: CallRow[];
  readonly callees: CallRow[];
  /** In the order of the source. A line's total includes what it calls. */
  readonly lines: SummaryRow[];
}

export interface FunctionDetails {
  /** `rows` has one entry, unless several files or binaries have a function of that name. */
  readonly events: (EventTotals & { readonly rows: FunctionDetail[] })[];
}
