import type { Profile } from "@perfloom/records";

const SHORT_WITH_VALUE = /^-[a-zA-Z]*?([cCDeFGjkmoprtu])(.*)$/s;
const LONG = /^--([^=]+)(?:=(.*))?$/s;

/** The options that `perf record` was given, so that advice never asks for one again. */
export class PerfOptions {
  /** By name without dashes. Of several recordings' values, the last stays. */
  readonly #values = new Map<string, string>();

  constructor({ recordings }: Profile) {
    for (const { commandLine = [] } of recordings) this.#parse(commandLine.slice(commandLine.indexOf("record") + 1));
  }

  /** The value of the first of `names` that was given, which is empty for a switch. */
  get(...names: string[]): string | undefined {
    return names.map((name) => this.#values.get(name)).find((value) => value !== undefined);
  }

  has(...names: string[]): boolean {
    return this.get(...names) !== undefined;
  }

  /** Stops at the workload. Where that directly follows a long switch, it is taken for the switch's value. */
  #parse(words: readonly string[]): void {
    for (let index = 0; words[index]?.startsWith("-") && words[index] !== "--"; index++) {
      const [, name, attached] = LONG.exec(words[index]!) ?? SHORT_WITH_VALUE.exec(words[index]!) ?? [];
      if (name === undefined) continue;
      const hasSeparateValue = !attached && words[index + 1]?.startsWith("-") === false;
      this.#values.set(name, hasSeparateValue ? words[++index]! : (attached ?? ""));
    }
  }
}

const PAGE_KIB = 4;
const MIN_ADVISED_PAGES = 2048;

/** An `-m` option for a larger ring buffer than the recording had, and the limit that would make perf reject it. */
export function adviseBufferSize(options: PerfOptions): string {
  const [, digits = 0, unit] = /^(\d+)([BKMG])?/i.exec(options.get("m", "mmap-pages") ?? "") ?? [];
  const unitPages = unit ? 1024 ** ("BKMG".indexOf(unit.toUpperCase()) - 1) / PAGE_KIB : 1;
  const pages = Math.max(MIN_ADVISED_PAGES, 2 ** Math.ceil(Math.log2(4 * Number(digits) * unitPages)));
  return `-m ${pages} (unless root, after sudo sysctl kernel.perf_event_mlock_kb=${(pages + 1) * PAGE_KIB})`;
}

/** If an option keeps the MMAP records out of the recording, or puts them after the samples: the advice to drop it. */
export function adviseOnSynthesis(options: PerfOptions): string | undefined {
  const late = ["overwrite", "tail-synthesize"].filter((name) => options.has(name)).map((name) => `--${name}`);
  const synthesized = options.get("synth") ?? "all";
  const culprits = /all|mmap/.test(synthesized) ? late : [...late, `--synth=${synthesized}`];
  return culprits.length > 0 ? `Record without ${culprits.join(" and ")}` : undefined;
}
