import { isIntervalEvent, type Profile } from "@perfloom/records";
import type { TimeRange } from "../model/state.ts";
import { addSampleBins, addStateBins, THREAD_STATES, type Track } from "../model/tracks.ts";
import { formatTime } from "./format.ts";
import type { Palette } from "./palette.ts";

const MIN_TICK_SPACING = 90;
const STATE_BAND_HEIGHT = 4;
/** Narrower bins would show the sampling interval rather than the load. */
const MIN_SAMPLES_PER_BIN = 20;
const MIN_BIN_WIDTH = 2;
const MIN_BIN_COUNT = 100;

export interface Area {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** What some tracks did in a time span, in even bins. */
export interface Activity {
  readonly samples: Float64Array | undefined;
  /** By `ThreadState`, in threads. */
  readonly states: Float64Array[] | undefined;
}

export function measureActivity(
  profile: Profile,
  tracks: readonly Track[],
  event: number,
  span: TimeRange,
  width: number,
): Activity {
  const hasStates = Boolean(profile.threadStates?.length);
  const states = hasStates ? THREAD_STATES.map(() => new Float64Array(Math.max(Math.floor(width), 1))) : undefined;
  const binCount = Math.min(
    width / MIN_BIN_WIDTH,
    Math.max(profile.timeline!.length / MIN_SAMPLES_PER_BIN, MIN_BIN_COUNT),
  );
  // The rows of an interval event are the states.
  const samples =
    hasStates && isIntervalEvent(profile.events[event]!)
      ? undefined
      : new Float64Array(Math.max(Math.floor(binCount), 1));
  for (const track of tracks) {
    if (samples) addSampleBins(profile, track, event, span, samples);
    if (states) addStateBins(profile, track, span, states);
  }
  return { samples, states };
}

/** The samples as a histogram, and the states stacked under it. Each is scaled to its highest bin. */
export function paintActivity(
  context: CanvasRenderingContext2D,
  palette: Palette,
  { samples, states }: Activity,
  area: Area,
): void {
  const stateHeight = !states ? 0 : samples ? STATE_BAND_HEIGHT : area.height;
  if (samples)
    paintStack(context, [samples], [palette.activity], {
      ...area,
      height: area.height - (states ? stateHeight + 1 : 0),
    });
  if (states)
    paintStack(context, states, palette.states, {
      ...area,
      y: area.y + area.height - stateHeight,
      height: stateHeight,
    });
}

function paintStack(
  context: CanvasRenderingContext2D,
  layers: Float64Array[],
  colors: readonly string[],
  area: Area,
): void {
  const sums = layers[0]!.map((_, bin) => layers.reduce((sum, layer) => sum + layer[bin]!, 0));
  const scale = area.height / Math.max(...sums);
  const getX = (bin: number) => Math.round(area.x + (bin * area.width) / sums.length);
  const bottoms = new Float64Array(sums.length).fill(area.y + area.height);
  for (const [index, layer] of layers.entries()) {
    context.fillStyle = colors[index]!;
    for (let bin = 0; bin < layer.length; bin++) {
      if (layer[bin] === 0) continue;
      const height = layers.length > 1 ? layer[bin]! * scale : Math.max(layer[bin]! * scale, 1);
      bottoms[bin]! -= height;
      context.fillRect(getX(bin), bottoms[bin]!, getX(bin + 1) - getX(bin), height);
    }
  }
}

/** Ticks at round times, with their labels at the top of `area` and lines through it. */
export function paintAxis(
  context: CanvasRenderingContext2D,
  palette: Palette,
  [from, to]: TimeRange,
  area: Area,
): void {
  const scale = area.width / (to - from);
  const minStep = Math.max(MIN_TICK_SPACING / scale, 1);
  const magnitude = 10 ** Math.floor(Math.log10(minStep));
  const step = [1, 2, 5, 10].find((factor) => factor * magnitude >= minStep)! * magnitude;
  for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
    const x = Math.round(area.x + (time - from) * scale);
    context.fillStyle = palette.line;
    context.fillRect(x, area.y, 1, area.height);
    context.fillStyle = palette.muted;
    if (x < area.x + area.width - MIN_TICK_SPACING / 2) context.fillText(formatTime(time, step), x + 4, area.y + 9);
  }
}
