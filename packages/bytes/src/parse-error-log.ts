/** Reports one more error with `code`. `describe` gets how many of them there have been. */
export type ReportParseError = (code: string, describe: (count: number) => string) => void;

interface Entry {
  readonly code: string;
  message: string;
}

/** The errors that a parser recovered from: one entry for each code in each file, however often the file is read. */
export class ParseErrorLog {
  readonly entries: Entry[] = [];
  readonly #byKey = new Map<string, { entry: Entry; count: number }>();

  /** A reporter for one pass over `fileName`. */
  createReporter(fileName: string): ReportParseError {
    const counts = new Map<string, number>();
    return (code, describe) => {
      const count = (counts.get(code) ?? 0) + 1;
      counts.set(code, count);
      const key = `${code} ${fileName}`;
      let logged = this.#byKey.get(key);
      if (!logged) {
        logged = { entry: { code, message: "" }, count: 0 };
        this.#byKey.set(key, logged);
        this.entries.push(logged.entry);
      }
      if (count <= logged.count) return;
      logged.count = count;
      logged.entry.message = `${fileName}: ${describe(count)}`;
    };
  }
}

/** `1 record`, `2 records`. */
export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
