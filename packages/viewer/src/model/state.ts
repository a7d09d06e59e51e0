// The whole view state, and its form in the fragment of the URL.

/** In nanoseconds from the start of the recording. Both ends are included. */
export type TimeRange = readonly [from: number, to: number];

/**
 * A path of the call tree: the functions of the `length` calls from `call` towards the root.
 * A zoom also leaves out the `skip` heaviest children of that path.
 */
export type PathReference = readonly [call: number, length: number, skip: number];

export const VIEWS = ["flame", "tree", "source"] as const;
const SORT_KEYS = ["self", "total", "name"] as const;

export interface ViewState {
  readonly event?: number;
  readonly process?: string;
  readonly pid?: number;
  readonly thread?: string;
  readonly tid?: number;
  /** The selected samples. */
  readonly range?: TimeRange;
  /** The part of the timeline that is drawn. */
  readonly span?: TimeRange;
  readonly view?: (typeof VIEWS)[number];
  readonly inverted?: true;
  /** The function that the graph and the tree start from. */
  readonly root?: number;
  /** Each direction has its own zoom, and shows only the samples under the other's. */
  readonly zoom?: PathReference;
  readonly invertedZoom?: PathReference;
  readonly cursor?: PathReference;
  /** The function of the details and the source view. */
  readonly function?: number;
  /** Rows of `files` and `nativeSymbols`, for a function whose code is in several. */
  readonly file?: number;
  readonly symbol?: number;
  readonly line?: number;
  readonly search?: string;
  readonly regex?: true;
  readonly sort?: (typeof SORT_KEYS)[number];
  readonly theme?: "light" | "dark";
}

const parseText = (text: string) => text;
const parseFlag = () => true as const;
const parseInteger = (text: string) => (/^-?\d{1,15}$/.test(text) ? Number(text) : undefined);

function createChoiceParser<Choice extends string>(choices: readonly Choice[]) {
  return (text: string) => choices.find((choice) => choice === text);
}

function parseTuple<Tuple>(text: string, length: number): Tuple | undefined {
  const values = text.split("_").map(parseInteger);
  return values.length === length && values.every((value) => value !== undefined && value >= 0)
    ? (values as Tuple)
    : undefined;
}

function parseRange(text: string): TimeRange | undefined {
  const range = parseTuple<TimeRange>(text, 2);
  return range && range[0] < range[1] ? range : undefined;
}

const parsePath = (text: string) => parseTuple<PathReference>(text, 3);

const PARSERS: { [Key in keyof ViewState]-?: (text: string) => ViewState[Key] } = {
  event: parseInteger,
  process: parseText,
  pid: parseInteger,
  thread: parseText,
  tid: parseInteger,
  range: parseRange,
  span: parseRange,
  view: createChoiceParser(VIEWS),
  inverted: parseFlag,
  root: parseInteger,
  zoom: parsePath,
  invertedZoom: parsePath,
  cursor: parsePath,
  function: parseInteger,
  file: parseInteger,
  symbol: parseInteger,
  line: parseInteger,
  search: parseText,
  regex: parseFlag,
  sort: createChoiceParser(SORT_KEYS),
  theme: createChoiceParser(["light", "dark"]),
};

/** Ignores unknown parameters and malformed values. */
export function parseState(fragment: string): ViewState {
  const parameters = new URLSearchParams(fragment.replace(/^#/, ""));
  const entries = Object.entries(PARSERS).map(([key, parse]) => {
    const text = parameters.get(key);
    return [key, text === null ? undefined : parse(text)];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function formatState(state: ViewState): string {
  const parameters = new URLSearchParams();
  for (const key of Object.keys(PARSERS) as (keyof ViewState)[]) {
    if (state[key] !== undefined) parameters.set(key, [state[key]].flat().join("_"));
  }
  return `#${parameters}`;
}
