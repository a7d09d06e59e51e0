import { encodeText, OutputBuffer, printable } from "@perfloom/bytes";
import { requireNames } from "@perfloom/profile";
import { NONE, type Profile, type TimelineTable, TRUNCATION_LABELS } from "@perfloom/records";
import { ADDRESS_WIDTH } from "./address-text.ts";
import { type EventLayout, parseFields, selectFields } from "./fields.ts";
import { createFrameText, type FrameStyle, type FrameText } from "./frame-text.ts";
import { formatHeader } from "./header.ts";

/** Small enough to stay in the processor's cache between being filled and being written. */
const MIN_CHUNK_SIZE = 2 ** 18;
const NANOSECONDS_PER_SECOND = 1e9;
const FRAME_WORDS = 3;
const [NEWLINE, SPACE, DOT, ZERO, COLON] = [0x0a, 0x20, 0x2e, 0x30, 0x3a];

export interface ScriptOptions {
  /** As perf's `-F`: `comm,tid,time` for exactly those fields, or `+pid,-period` to change the defaults. */
  readonly fields?: string;
  /** False leaves out inline frames. */
  readonly inline?: boolean;
  /** Times with nine decimals rather than six. */
  readonly nanoseconds?: boolean;
  /** One line for each sample, with its leaf only. */
  readonly hideCallGraph?: boolean;
  /** Start with comments that describe the recording. */
  readonly header?: boolean;
}

/** Rows of a timeline, and what only a recording knows about them. */
export interface SampleBatch extends TimelineTable {
  readonly details?: {
    readonly timeOrigin: bigint;
    /** The frames of row `r` are from `frameEnds[r - 1]` up to `frameEnds[r]`, laid out as `ReplayedSample.frames`. */
    readonly frameEnds: Int32Array;
    readonly frames: Int32Array;
    readonly isChained: Uint8Array;
    /** By row: a tracepoint's fields, and the data address in hex. */
    readonly traces: readonly (string | undefined)[];
    readonly dataAddresses: readonly (string | undefined)[];
  };
}

/** How one event's samples are printed, with the text that they share. */
interface EventStyle extends FrameStyle {
  readonly has: Readonly<Record<"cpu" | "time" | "period" | "trace" | "addr" | "ip", boolean>>;
  readonly label: Uint8Array;
  /** By thread row. */
  readonly threadTexts: Uint8Array[];
  /** By twice the location, plus 1 for a return address. */
  readonly frameTexts: (FrameText | undefined)[];
}

/** Prints samples as `perf script` does. */
export class ScriptFormatter {
  readonly #profile: Profile;
  /** By event; undefined for one that is not printed. */
  readonly #styles: (EventStyle | undefined)[];
  readonly #hasHeader: boolean;
  readonly #fractionDigits: number;
  readonly #isKernel: Uint8Array;
  /** perf has no frame for the root of a truncated stack. */
  readonly #isOmitted: Uint8Array;
  readonly #cpuTexts: Uint8Array[] = [];
  readonly #output = new OutputBuffer();

  constructor(
    profile: Profile,
    layouts: readonly (EventLayout | undefined)[],
    options: ScriptOptions,
    symbolNames: FrameStyle["symbolNames"] = [],
  ) {
    requireNames(profile);
    const { binaries, locations, diagnostics } = profile;
    this.#profile = profile;
    this.#hasHeader = options.header ?? false;
    this.#fractionDigits = options.nanoseconds ? 9 : 6;
    this.#styles = createEventStyles(profile, layouts, options, symbolNames);
    const isKernel = binaries.map(({ kind }) => kind === "kernel" || kind === "module" || kind === "ksymbol");
    for (const { binary, code } of diagnostics.binaries) if (code === "kernel-hidden") isKernel[binary] = true;
    const labels = new Set(Object.values(TRUNCATION_LABELS));
    const isOmitted = binaries.map(({ kind, path }) => kind === "marker" && labels.has(path));
    this.#isKernel = Uint8Array.from(locations.binary, (binary) => Number(isKernel[binary]));
    this.#isOmitted = Uint8Array.from(locations.binary, (binary) => Number(isOmitted[binary]));
  }

  /** Each chunk is valid until the next is requested. */
  *format(batches: Iterable<SampleBatch>): Generator<Uint8Array> {
    if (this.#hasHeader) yield formatHeader(this.#profile);
    for (const batch of batches) yield* this.#formatBatch(batch);
  }

  *#formatBatch(batch: SampleBatch): Generator<Uint8Array> {
    const origins = this.#profile.recordings.map(({ timeOrigin = 0n }) => {
      const origin = batch.details?.timeOrigin ?? timeOrigin;
      const divisor = BigInt(NANOSECONDS_PER_SECOND);
      return { seconds: Number(origin / divisor), nanoseconds: Number(origin % divisor) };
    });
    for (let row = 0; row < batch.length;) {
      while (row < batch.length && this.#output.length < MIN_CHUNK_SIZE) this.#writeSample(batch, row++, origins);
      yield this.#output.take();
    }
  }

  #writeSample(batch: SampleBatch, row: number, origins: readonly { seconds: number; nanoseconds: number }[]): void {
    const { samples, threads } = this.#profile;
    const output = this.#output;
    const sample = batch.sample[row]!;
    const style = this.#styles[samples.event[sample]!];
    if (!style) return;
    const { has } = style;
    const thread = samples.thread[sample]!;
    const cpu = batch.cpu[row]!;
    style.threadTexts[thread] ??= encodeText(this.#formatThread(thread, style));
    output.writeBytes(style.threadTexts[thread]);
    if (has.cpu && cpu >= 0) {
      this.#cpuTexts[cpu] ??= encodeText(`[${String(cpu).padStart(3, "0")}] `);
      output.writeBytes(this.#cpuTexts[cpu]);
    }
    if (has.time) {
      const { seconds, nanoseconds } = origins[threads[thread]!.recording ?? 0]!;
      this.#writeTime(seconds, Math.max(nanoseconds + Math.round(batch.time[row]!), -seconds * NANOSECONDS_PER_SECOND));
    }
    if (has.period) this.#writePeriod(batch.weight[row]!);
    output.writeBytes(style.label);
    if (has.trace) output.writeBytes(encodeText(batch.details?.traces[row] ?? ""));
    if (has.addr) output.writeBytes(encodeText((batch.details?.dataAddresses[row] ?? "0").padStart(ADDRESS_WIDTH)));
    if (has.ip) this.#writeStack(batch, row, style);
    output.writeByte(NEWLINE);
  }

  #formatThread(row: number, { fields, hasCallGraph }: EventStyle): string {
    const { name, pid, tid } = this.#profile.threads[row]!;
    const comm = fields.has("comm") ? `${printable(name).padStart(hasCallGraph ? 0 : 16)} ` : "";
    if (fields.has("pid") && fields.has("tid")) return `${comm}${String(pid).padStart(7)}/${String(tid).padEnd(7)} `;
    return fields.has("pid") || fields.has("tid")
      ? `${comm}${String(fields.has("pid") ? pid : tid).padStart(7)} `
      : comm;
  }

  #writeTime(originSeconds: number, nanoseconds: number): void {
    const output = this.#output;
    const seconds = Math.floor(nanoseconds / NANOSECONDS_PER_SECOND);
    const fraction = nanoseconds - seconds * NANOSECONDS_PER_SECOND;
    output.writeInteger(originSeconds + seconds, 5);
    output.writeByte(DOT);
    output.writeInteger(
      this.#fractionDigits === 9 ? fraction : Math.floor(fraction / 1000),
      this.#fractionDigits,
      ZERO,
    );
    output.writeByte(COLON);
    output.writeByte(SPACE);
  }

  #writePeriod(period: number): void {
    if (Number.isSafeInteger(period) && period >= 0) this.#output.writeInteger(period, 10);
    else this.#output.writeBytes(encodeText(period.toFixed().padStart(10)));
    this.#output.writeByte(SPACE);
  }

  #writeStack({ sample, details }: SampleBatch, row: number, style: EventStyle): void {
    const profile = this.#profile;
    const { parent, location: stackLocations } = profile.stacks;
    const { hasCallGraph, frameTexts } = style;
    const isKernel = this.#isKernel;
    const isChained = details ? details.isChained[row] === 1 : profile.diagnostics.chainedSamples > 0;
    const frames = details?.frames;
    const framesEnd = details?.frameEnds[row] ?? 0;
    let frameOffset = details && row > 0 ? details.frameEnds[row - 1]! : 0;
    if (hasCallGraph) this.#output.writeByte(NEWLINE);

    let callee = NONE;
    for (let stack = profile.samples.stack[sample[row]!]!; stack !== NONE; stack = parent[stack]!) {
      const location = stackLocations[stack]!;
      if (this.#isOmitted[location]) continue;
      // perf shows a callchain's return addresses as they are, and an unwound caller's inside its call.
      const isReturn = callee !== NONE && (isKernel[location] === 1 || (isChained && isKernel[callee] === 0));
      const key = 2 * location + Number(isReturn);
      let text = frameTexts[key];
      if (!text) {
        text = createFrameText(profile, style, location, Number(isReturn));
        frameTexts[key] = text;
      }
      // A frame that symbolizing inserted has no run-time address.
      if (frameOffset < framesEnd && frames![frameOffset] === location) {
        text.updateAddress(frames![frameOffset + 1]!, frames![frameOffset + 2]!);
        frameOffset += FRAME_WORDS;
      } else if (frames) text.updateAddress(0, 0);
      this.#output.writeBytes(text.bytes);
      if (!hasCallGraph) return;
      callee = location;
    }
  }
}

function createEventStyles(
  { events, locations }: Profile,
  layouts: readonly (EventLayout | undefined)[],
  { fields: fieldList, inline = true, hideCallGraph = false }: ScriptOptions,
  symbolNames: FrameStyle["symbolNames"],
): (EventStyle | undefined)[] {
  const selection = parseFields(fieldList);
  const names = events.map(({ name }) => printable(name));
  const nameWidth = names.reduce((max, name, row) => (layouts[row] ? Math.max(max, name.length) : max), 0);
  // Events that are printed alike share the text of their frames.
  const frameTextsByStyle = new Map<string, EventStyle["frameTexts"]>();
  const createFrameTexts = () => Array.from({ length: 2 * locations.length }, () => undefined);
  return layouts.map((layout, row) => {
    if (!layout) return undefined;
    const fields = selectFields(selection, { ...layout, hasCallGraph: layout.hasCallGraph && !hideCallGraph });
    const hasCallGraph = layout.hasCallGraph && !hideCallGraph && fields.has("ip");
    const [cpu, time, period] = [fields.has("cpu"), fields.has("time"), fields.has("period")];
    return {
      fields,
      hasCallGraph,
      hasInlineFrames: inline,
      symbolNames,
      has: { cpu, time, period, trace: fields.has("trace"), addr: fields.has("addr"), ip: fields.has("ip") },
      label: encodeText(fields.has("event") ? `${names[row]!.padStart(nameWidth)}: ` : ""),
      threadTexts: [],
      frameTexts: frameTextsByStyle.getOrInsertComputed([hasCallGraph, ...fields].join(), createFrameTexts),
    };
  });
}
