// The colours of the canvases. Those of the document are in styles/layout.css.
import type { CodeKind } from "../model/labels.ts";

export interface Palette {
  readonly text: string;
  readonly muted: string;
  readonly line: string;
  readonly neutral: string;
  readonly match: string;
  readonly focus: string;
  readonly activity: string;
  /** Laid over what is outside the selected range. */
  readonly veil: string;
  readonly highlight: string;
  /** By `ThreadState`. */
  readonly states: readonly string[];
  /** The lightness of a frame, and its change for a paler one. */
  readonly lightness: number;
  readonly fade: number;
}

export const LIGHT: Palette = {
  text: "#24211d",
  muted: "#6d675e",
  line: "#e9e5de",
  neutral: "#ebe9e5",
  match: "#dba6ff",
  focus: "#1c63c4",
  activity: "#ee9a55",
  veil: "#f6f4f0b8",
  highlight: "#fde7d3",
  states: ["#ee9a55", "#9a6fd6", "#cfd8e3"],
  lightness: 0.82,
  fade: 0.08,
};

export const DARK: Palette = {
  text: "#f3f1ee",
  muted: "#9c9ea6",
  line: "#2b2e34",
  neutral: "#33363d",
  match: "#8f45c9",
  focus: "#9cc5ff",
  activity: "#d98442",
  veil: "#141518b8",
  highlight: "#463020",
  states: ["#d98442", "#a583dd", "#3d4756"],
  lightness: 0.5,
  fade: -0.1,
};

const HUES: Record<Exclude<CodeKind, "unknown">, number> = { native: 58, jit: 152, kernel: 248 };
const HUE_SPREAD = 30;
const [SLOWER_HUE, FASTER_HUE] = [25, 255];

/** The shade follows `name`, so that a function has one colour everywhere. */
export function getFrameColor(palette: Palette, kind: CodeKind, name: string, isInlined: boolean): string {
  if (kind === "unknown") return palette.neutral;
  let hash = 0;
  for (let index = 0; index < name.length; index++) hash = Math.imul(hash + name.charCodeAt(index), 0x9e3779b1);
  const hue = HUES[kind] + HUE_SPREAD * (hash / 2 ** 32);
  return `oklch(${palette.lightness + (isInlined ? palette.fade : 0)} ${isInlined ? 0.062 : 0.11} ${hue.toFixed(0)})`;
}

/** `strength` is from 0 to 1. */
export function getChangeColor({ lightness, fade }: Palette, isSlower: boolean, strength: number): string {
  return `oklch(${lightness + fade * (1 - 1.8 * strength)} ${0.05 + 0.1 * strength} ${isSlower ? SLOWER_HUE : FASTER_HUE})`;
}
