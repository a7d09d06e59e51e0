/** A fraction between 0 and 1 as a percentage. Only 0 shows as 0.0%, and only 1 as 100.0%. */
export function formatPercent(fraction: number): string {
  const clamped = fraction > 0 && fraction < 1 ? Math.min(Math.max(fraction, 0.001), 0.999) : fraction;
  return `${(clamped * 100).toFixed(1)}%`;
}
