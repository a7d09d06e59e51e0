export const DEFAULT_ROWS = 25;

/** `--limit 0` means no limit. */
export function getRowLimit({ limit = DEFAULT_ROWS }: { limit?: number }): number {
  return limit || Number.POSITIVE_INFINITY;
}
