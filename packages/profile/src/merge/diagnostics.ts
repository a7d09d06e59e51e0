import type { CpuUse, Diagnostics, EventLosses } from "@perfloom/records";

/** Adds `more` to `sum`. `binaryRows` takes the binaries that `more` speaks of to those of `sum`. */
export function addDiagnostics(sum: Diagnostics, more: Diagnostics, binaryRows: readonly number[]): Diagnostics {
  const problems = [
    ...sum.binaries,
    ...more.binaries.map((found) => ({ ...found, binary: binaryRows[found.binary]! })),
  ];
  return {
    parseErrors: [...sum.parseErrors, ...more.parseErrors],
    lostSamples: sum.lostSamples + more.lostSamples,
    throttledSamples: sum.throttledSamples + more.throttledSamples,
    eventLosses: sumEventLosses([...(sum.eventLosses ?? []), ...(more.eventLosses ?? [])]),
    lostSideBandRecords: (sum.lostSideBandRecords ?? 0) + (more.lostSideBandRecords ?? 0),
    multiplexedSamples: sum.multiplexedSamples + more.multiplexedSamples,
    minRunningFraction: Math.min(sum.minRunningFraction, more.minRunningFraction),
    stackEnds: addCounts(sum.stackEnds, more.stackEnds),
    chainedSamples: sum.chainedSamples + more.chainedSamples,
    stackDumpSize: Math.max(sum.stackDumpSize, more.stackDumpSize),
    frequency: Math.max(sum.frequency, more.frequency),
    ...((sum.cpuUse || more.cpuUse) && { cpuUse: addCounts({ ...sum.cpuUse }, { ...more.cpuUse }) as CpuUse }),
    droppedBranches: addCounts(sum.droppedBranches, more.droppedBranches),
    binaries: [
      ...new Map(problems.map((found) => [`${found.binary} ${found.code} ${found.sourceFile}`, found])).values(),
    ],
  };
}

/** The diagnostics of a `fraction` of the samples, whose counts keep their ratio to the number of samples. */
export function scaleDiagnostics(diagnostics: Diagnostics, fraction: number): Diagnostics {
  const scale = (count: number) => Math.round(count * fraction);
  return {
    ...diagnostics,
    lostSamples: scale(diagnostics.lostSamples),
    throttledSamples: scale(diagnostics.throttledSamples),
    eventLosses: diagnostics.eventLosses?.map(({ event, lostSamples, throttledSamples }) => ({
      event,
      lostSamples: scale(lostSamples),
      throttledSamples: scale(throttledSamples),
    })),
    multiplexedSamples: scale(diagnostics.multiplexedSamples),
    chainedSamples: scale(diagnostics.chainedSamples),
    stackEnds: Object.fromEntries(Object.entries(diagnostics.stackEnds).map(([end, count]) => [end, scale(count)])),
  };
}

/** The diagnostics with the losses of the `keptEvents` alone. */
export function selectEventLosses(diagnostics: Diagnostics, keptEvents: ReadonlySet<string>): Diagnostics {
  const eventLosses = diagnostics.eventLosses?.filter(({ event }) => keptEvents.has(event));
  return eventLosses ? { ...diagnostics, ...sumLosses(eventLosses), eventLosses } : diagnostics;
}

function sumEventLosses(losses: readonly EventLosses[]): EventLosses[] {
  return Array.from(
    Map.groupBy(losses, ({ event }) => event),
    ([event, group]) => ({ event, ...sumLosses(group) }),
  );
}

function sumLosses(losses: readonly EventLosses[]): Omit<EventLosses, "event"> {
  return {
    lostSamples: losses.reduce((sum, { lostSamples }) => sum + lostSamples, 0),
    throttledSamples: losses.reduce((sum, { throttledSamples }) => sum + throttledSamples, 0),
  };
}

function addCounts(first: Record<string, number>, second: Record<string, number>): Record<string, number> {
  const sums = { ...first };
  for (const [reason, count] of Object.entries(second)) sums[reason] = (sums[reason] ?? 0) + count;
  return sums;
}
