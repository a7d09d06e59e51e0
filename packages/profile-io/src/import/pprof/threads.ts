import type { ImportBuilder } from "../import-builder.ts";
import { checkLimit } from "../limits.ts";
import type { PprofMessage } from "./messages.ts";
import type { Label } from "./samples.ts";

/** Turns the labels `pid`, `tid`, `process` and `thread` of one sample after another into a row of `threads`. */
export class ThreadLabels {
  readonly #message: PprofMessage;
  readonly #builder: ImportBuilder;
  readonly #defaultName: string;
  readonly #rows = new Map<string, number>();
  /** The names are string table indices. */
  #labels = { pid: 0, tid: 0, process: 0, thread: 0 };

  constructor(message: PprofMessage, builder: ImportBuilder, defaultName: string) {
    this.#message = message;
    this.#builder = builder;
    this.#defaultName = defaultName;
  }

  readonly addLabel = ({ key, text, number }: Label): void => {
    const name = this.#message.getString(key);
    if (name === "pid" || name === "tid") this.#labels[name] = number | 0;
    else if (name === "process" || name === "thread") this.#labels[name] = text;
  };

  /** The thread of the labels that were added since the last call. */
  takeThread(): number {
    const { pid, tid, process, thread } = this.#labels;
    this.#labels = { pid: 0, tid: 0, process: 0, thread: 0 };
    return this.#rows.getOrInsertComputed(`${pid} ${tid} ${process} ${thread}`, () => {
      checkLimit("entries in one table", this.#rows.size + 1);
      const processName = this.#message.getString(process) || this.#defaultName;
      return this.#builder.thread({ pid, tid, processName, name: this.#message.getString(thread) || processName });
    });
  }
}
