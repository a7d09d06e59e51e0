import { RECORDED_BUILD_ID_DIGITS, recordedBuildId } from "@perfloom/bytes";

/** The lengths of the shorter ids that linkers compute: 8 and 16 bytes. */
const SHORT_ID_DIGITS = [16, 32];

/** What is left of an id in any recording: perf truncates long ids, and its older versions pad short ones with zeros. */
export function buildIdKey(buildId: string): string {
  return recordedBuildId(buildId)
    .toLowerCase()
    .replace(/(?<=.)0+$/, "");
}

/** Whether two ids are the same, allowing for what perf does to an id when it records it. */
export function sameBuildId(a: string | undefined, b: string | undefined): boolean {
  if (!a || !b) return false;
  const areBothComplete = a.length > RECORDED_BUILD_ID_DIGITS && b.length > RECORDED_BUILD_ID_DIGITS;
  return areBothComplete ? a.toLowerCase() === b.toLowerCase() : buildIdKey(a) === buildIdKey(b);
}

/** A recorded id as it is, and then without its padding if it may be a short id that perf padded with zeros. */
export function getBuildIdVariants(buildId: string): string[] {
  const digitCount = SHORT_ID_DIGITS.find((count) => buildIdKey(buildId).length <= count);
  return digitCount && buildId.length === RECORDED_BUILD_ID_DIGITS
    ? [buildId, buildId.slice(0, digitCount)]
    : [buildId];
}
