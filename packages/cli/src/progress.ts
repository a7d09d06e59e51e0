import { printable } from "@perfloom/bytes";
import type { Recording } from "@perfloom/perf-format";
import type { LoadProgress } from "@perfloom/pipeline";
import { formatBytes, formatPercent } from "./format.ts";

/** Quick work shows nothing. */
const FIRST_DELAY_MS = 400;
const INTERVAL_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

/** One line on standard error that shows the progress of long work. It shows on a terminal only. */
export class Progress {
  #nextAt = Date.now() + FIRST_DELAY_MS;
  #isShown = false;

  /** `describe` is called only when the line is due. */
  update(describe: () => string): void {
    if (Date.now() < this.#nextAt || !process.stderr.isTTY) return;
    this.#nextAt = Date.now() + INTERVAL_MS;
    this.#isShown = true;
    process.stderr.write(CLEAR_LINE + printable(describe()).slice(0, (process.stderr.columns || 80) - 1));
  }

  showReading(recording: Recording): void {
    const { bytesRead, totalBytes } = recording.progress;
    this.showLoading({ stage: "read", input: recording.name, done: bytesRead, total: totalBytes });
  }

  showLoading(progress: LoadProgress): void {
    const { done, total } = progress;
    const task = progress.stage === "read" ? `Reading ${progress.input}` : "Symbolizing";
    this.update(() => `${task}: ${total ? formatPercent(done / total) : formatBytes(done)}`);
  }

  clear(): void {
    if (this.#isShown) process.stderr.write(CLEAR_LINE);
    this.#isShown = false;
  }
}
