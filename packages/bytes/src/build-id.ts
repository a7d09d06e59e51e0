/** The hex digits of a build id that a recording can hold. */
export const RECORDED_BUILD_ID_DIGITS = 40;

/** A build id in the one form that every recording of it leads to: perf truncates long ids, and may pad short ones. */
export function recordedBuildId(buildId: string): string {
  return buildId.slice(0, RECORDED_BUILD_ID_DIGITS).padEnd(RECORDED_BUILD_ID_DIGITS, "0");
}
