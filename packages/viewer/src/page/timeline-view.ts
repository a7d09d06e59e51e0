import { formatPercent } from "@perfloom/bytes";
import { matchesThread } from "../model/explorer.ts";
import { memoize } from "../model/memoize.ts";
import type { TimeRange } from "../model/state.ts";
import { createTracks, getTimeExtent, type Track } from "../model/tracks.ts";
import { createElement, getElement, hasModifier, resetCanvas } from "./dom.ts";
import { type Fact, renderFacts } from "./facts.ts";
import { formatCost, formatPlural, formatTime } from "./format.ts";
import type { Store } from "./store.ts";
import { type Activity, measureActivity, paintActivity, paintAxis } from "./timeline-painter.ts";
import { hideTooltip, showTooltip } from "./tooltip.ts";

const AXIS_HEIGHT = 18;
const OVERVIEW_HEIGHT = 30;
const HEADER_HEIGHT = AXIS_HEIGHT + OVERVIEW_HEIGHT;
const TRACK_HEIGHT = 20;
const MIN_DRAG_DISTANCE = 4;
const KEY_STEP_COUNT = 20;
const STATE_NAMES = ["Running", "Runnable", "Blocked"];

/** A track for each thread of the selected process, under their sum. Dragging selects a range, and a name its thread. */
export class TimelineView {
  readonly #store: Store;
  readonly #scroller = getElement("timeline");
  readonly #canvas = getElement<HTMLCanvasElement>("timeline-canvas");
  readonly #allTracks: Track[];
  readonly #extent: TimeRange;
  #drag: { startX: number; hasMoved: boolean } | undefined;

  constructor(store: Store) {
    this.#store = store;
    this.#allTracks = createTracks(store.explorer.profile);
    this.#extent = getTimeExtent(store.explorer.profile);
    if (this.#allTracks.length === 0) return;
    const [scroller, canvas] = [this.#scroller, this.#canvas];
    getElement("timeline-panel").hidden = false;
    getElement("state-legend").hidden = !store.explorer.profile.threadStates?.length;
    getElement("zoom-range").onclick = () => this.#toggleSpan();
    store.subscribe(() => this.#render());
    new ResizeObserver(() => this.#render()).observe(scroller);
    scroller.addEventListener("scroll", () => this.#render());
    scroller.addEventListener("keydown", (event) => this.#handleKey(event));
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.#drag = { startX: event.offsetX, hasMoved: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => this.#movePointer(event));
    canvas.addEventListener("pointerup", (event) => this.#releasePointer(event));
    canvas.addEventListener("pointercancel", (event) => this.#releasePointer(event));
    canvas.addEventListener("pointerleave", hideTooltip);
  }

  get #span(): TimeRange {
    return this.#store.state.span ?? this.#extent;
  }

  get #labelWidth(): number {
    return Math.min(160, Math.round(this.#scroller.clientWidth / 3.5));
  }

  get #plotWidth(): number {
    return this.#scroller.clientWidth - this.#labelWidth;
  }

  get #tracks(): Track[] {
    return this.#filterTracks(this.#store.state.process, this.#store.state.pid);
  }

  readonly #filterTracks = memoize((process?: string, pid?: number) => {
    const { threads } = this.#store.explorer.profile;
    this.#scroller.scrollTop = 0;
    return this.#allTracks.filter(({ threadRows }) =>
      threadRows.some((row) => matchesThread({ process, pid }, threads[row]!)),
    );
  });

  readonly #createActivityCache = memoize((..._inputs: unknown[]) => new Map<Track | undefined, Activity>());

  /** Of one track, or of all. */
  #getActivity(track?: Track): Activity {
    const { profile, eventRow } = this.#store.explorer;
    const [tracks, span, width] = [this.#tracks, this.#span, this.#plotWidth];
    const measure = () => measureActivity(profile, track ? [track] : tracks, eventRow, span, width);
    return this.#createActivityCache(tracks, span, width, eventRow).getOrInsertComputed(track, measure);
  }

  #render(): void {
    const { state, palette, explorer } = this.#store;
    const tracks = this.#tracks;
    getElement("timeline-spacer").style.height = `${HEADER_HEIGHT + tracks.length * TRACK_HEIGHT}px`;
    getElement("zoom-range").hidden = !state.range && !state.span;
    getElement("zoom-range").textContent = this.#canZoomIn ? "Zoom to range" : "Zoom out";
    const { clientWidth, clientHeight, scrollTop } = this.#scroller;
    this.#paint(clientWidth, clientHeight, scrollTop, explorer.selection, state.span, palette);
  }

  readonly #paint = memoize((width: number, height: number, scrollTop: number, ..._inputs: unknown[]) => {
    const { state, palette, explorer } = this.#store;
    const [tracks, x] = [this.#tracks, this.#labelWidth];
    const context = resetCanvas(this.#canvas, width, height);
    const paintLabel = (text: string, y: number) => {
      let length = text.length;
      while (length > 1 && context.measureText(text.slice(0, length)).width > x - 16) length--;
      context.fillText(length < text.length ? `${text.slice(0, length)}…` : text, 4, y);
    };
    context.font = "11px system-ui, sans-serif";
    paintAxis(context, palette, this.#span, { x, y: 0, width: width - x, height });
    context.fillStyle = palette.text;
    paintLabel(formatPlural(tracks.length, "thread"), AXIS_HEIGHT + OVERVIEW_HEIGHT / 2);
    paintActivity(context, palette, this.#getActivity(), {
      x,
      y: AXIS_HEIGHT,
      width: width - x,
      height: OVERVIEW_HEIGHT - 4,
    });

    context.save();
    context.rect(0, HEADER_HEIGHT, width, height);
    context.clip();
    const isFiltered = state.thread !== undefined || state.tid !== undefined;
    for (let index = Math.floor(scrollTop / TRACK_HEIGHT); index < tracks.length; index++) {
      const [track, y] = [tracks[index]!, HEADER_HEIGHT + index * TRACK_HEIGHT - scrollTop];
      if (y >= height) break;
      const isSelected = track.threadRows.some((row) => matchesThread(state, explorer.profile.threads[row]!));
      context.globalAlpha = isSelected ? 1 : 0.35;
      context.fillStyle = palette.highlight;
      if (isFiltered && isSelected) context.fillRect(0, y, x - 4, TRACK_HEIGHT);
      context.fillStyle = palette.line;
      context.fillRect(0, y, width, 1);
      context.fillStyle = palette.muted;
      paintLabel(`${track.thread.name} ${track.thread.tid}`, y + TRACK_HEIGHT / 2 + 1);
      paintActivity(context, palette, this.#getActivity(track), {
        x,
        y: y + 3,
        width: width - x,
        height: TRACK_HEIGHT - 4,
      });
    }
    context.restore();

    if (!state.range) return;
    const [from, to] = this.#span;
    const getX = (time: number) => Math.round(x + Math.min(Math.max((time - from) / (to - from), 0), 1) * (width - x));
    const [left, right] = [getX(state.range[0]), getX(state.range[1])];
    context.fillStyle = palette.veil;
    context.fillRect(x, AXIS_HEIGHT, left - x, height);
    context.fillRect(right, AXIS_HEIGHT, width - right, height);
    context.fillStyle = palette.focus;
    for (const edge of [left, right - 1]) context.fillRect(edge, 0, 1, height);
    context.fillRect(left, 0, right - left, 2);
  });

  #getTime(x: number): number {
    const [from, to] = this.#span;
    return Math.round(from + Math.min(Math.max((x - this.#labelWidth) / this.#plotWidth, 0), 1) * (to - from));
  }

  #findTrack(y: number): Track | undefined {
    return y < HEADER_HEIGHT
      ? undefined
      : this.#tracks[Math.floor((y - HEADER_HEIGHT + this.#scroller.scrollTop) / TRACK_HEIGHT)];
  }

  #movePointer(event: PointerEvent): void {
    const drag = this.#drag;
    this.#canvas.style.cursor = event.offsetX < this.#labelWidth && !drag ? "pointer" : "";
    if (!drag) {
      this.#showDetails(event);
      return;
    }
    drag.hasMoved ||= Math.abs(event.offsetX - drag.startX) >= MIN_DRAG_DISTANCE;
    const [from, to] = [this.#getTime(drag.startX), this.#getTime(event.offsetX)].sort((a, b) => a - b);
    hideTooltip();
    if (drag.hasMoved && from! < to!) this.#store.update({ range: [from!, to!] }, "preview");
  }

  #releasePointer({ offsetX, offsetY, type }: PointerEvent): void {
    const drag = this.#drag;
    this.#drag = undefined;
    if (drag?.hasMoved) this.#store.update({});
    else if (!drag || type === "pointercancel") return;
    else if (offsetX >= this.#labelWidth) this.#store.update({ range: undefined });
    else {
      const tid = this.#findTrack(offsetY)?.thread.tid;
      this.#store.update({ thread: undefined, tid: tid === this.#store.state.tid ? undefined : tid });
    }
  }

  #showDetails({ offsetX, offsetY, clientX, clientY }: PointerEvent): void {
    const track = this.#findTrack(offsetY);
    if (!track) {
      hideTooltip();
      return;
    }
    const { name, tid, pid, processName } = track.thread;
    const [from, to] = this.#span;
    const facts: Fact[] =
      offsetX < this.#labelWidth ? [] : [["Time", formatTime(this.#getTime(offsetX), (to - from) / this.#plotWidth)]];
    for (const [state, bins] of this.#getActivity(track).states?.entries() ?? []) {
      const fraction = Math.min(bins.reduce((sum, part) => sum + part, 0) / bins.length, 1);
      facts.push([
        STATE_NAMES[state]!,
        `${formatPercent(fraction)} · ${formatCost(fraction * (to - from), { unit: "nanoseconds" })}`,
      ]);
    }
    const heading = [
      createElement("h2", {}, `${name} ${tid}`),
      createElement("p", {}, `Process ${processName} ${pid}`),
    ];
    showTooltip([...heading, renderFacts(facts)], clientX, clientY - TRACK_HEIGHT, clientY + TRACK_HEIGHT);
  }

  get #canZoomIn(): boolean {
    const { range, span } = this.#store.state;
    return range !== undefined && String(range) !== String(span);
  }

  #toggleSpan(): void {
    this.#store.update({ span: this.#canZoomIn ? this.#store.state.range : undefined });
  }

  /** Left and right move the range, or with Shift its end. */
  #handleKey(event: KeyboardEvent): void {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (hasModifier(event) || (!direction && event.key !== "Enter")) return;
    event.preventDefault();
    const { range } = this.#store.state;
    const [min, max] = this.#span;
    const step = Math.ceil((max - min) / KEY_STEP_COUNT);
    if (!direction) this.#toggleSpan();
    else if (!range) this.#store.update({ range: [min, min + step] });
    else {
      const [from, to] = range;
      const minShift = event.shiftKey ? Math.min(from + step - to, 0) : min - from;
      const shift = Math.min(Math.max(direction * step, minShift), Math.max(max - to, 0));
      this.#store.update({ range: [event.shiftKey ? from : from + shift, to + shift] }, "replace");
    }
  }
}
