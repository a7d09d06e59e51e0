// Number formatting. `Intl` would do this too, but takes longer to load than a small conversion runs.

export { formatPercent } from "@perfloom/bytes";

export function formatCount(count: number | bigint): string {
  return String(typeof count === "number" ? Math.round(count) : count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** `1 sample`, `2,000 samples`. */
export function formatPlural(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

export function formatBytes(count: number): string {
  const units = ["bytes", "kB", "MB", "GB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(count, 1)) / 3), units.length - 1);
  return `${(count / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power]}`;
}
