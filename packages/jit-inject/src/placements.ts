import type { CodeTimeline, DumpClock, JitDump, Placement } from "@perfloom/jitdump";
import type { SampledDump } from "./survey.ts";

/** Code that came to lie at an address of a process. Its time is on the recording's clock. */
export interface SampledPlacement extends Placement {
  readonly pid: number;
  /** How many bytes to map, which may take in its call-frame information. */
  readonly length: number;
}

/** JITs align their code to at least this. */
const CODE_ALIGNMENT = 4;

/** Where and when the sampled code lay. perf itself hands a parent's mappings on to the children among `pids`. */
export function getSampledPlacements(
  { marker, dump, clock, loads }: SampledDump,
  pids: ReadonlySet<number>,
  withCfi: boolean,
): SampledPlacement[] {
  const getPlacements = (pid: number, timeline: CodeTimeline | undefined) => {
    const all = timeline?.placements() ?? [];
    return (clock ? all : filterNonOverlapping(dump, all))
      .filter(({ load }) => loads.has(load))
      .map((placement) => ({
        load: placement.load,
        address: placement.address,
        pid,
        // Code from before the marker must not land before the exec that the marker follows.
        time: Math.max(clock ? toRecordingTime(clock, placement.time) : 0, marker.mappedAt),
        length: dump.size(placement.load) + (withCfi ? getCfiMappingSize(dump, placement) : 0),
      }));
  };
  const ofChildren = [...pids].flatMap((pid) => getPlacements(pid, dump.childTimeline(pid)));
  return [...getPlacements(marker.pid, dump.timeline()), ...ofChildren];
}

/** Those that share no byte with another, and so are right at any time. */
function filterNonOverlapping(dump: JitDump, placements: Placement[]): Placement[] {
  let reached = 0;
  return placements
    .sort((a, b) => a.address - b.address)
    .filter(({ address, load }, index) => {
      const end = address + dump.size(load);
      const isAlone = reached <= address && end <= (placements[index + 1]?.address ?? Infinity);
      reached = Math.max(reached, end);
      return isAlone;
    });
}

/** perf's unwinder reads CFI through the mapping. It is not lengthened over a neighbour, which would lose its name. */
function getCfiMappingSize(dump: JitDump, { load, address, time }: Placement): number {
  const unwinding = dump.unwinding(load);
  if (!unwinding) return 0;
  const size = dump.size(load);
  const end = unwinding.offset + unwinding.ehFrame.length + unwinding.ehFrameHeader.length;
  for (let offset = size; offset < end; offset += CODE_ALIGNMENT) {
    const neighbour = dump.codeAt(address + offset, time);
    // Code that was loaded over is dead, and no neighbour.
    if (neighbour && neighbour.offset <= offset - size) return 0;
  }
  return end - size;
}

function toRecordingTime({ zero, ticksPerNanosecond }: DumpClock, time: number): number {
  return Math.ceil(time / ticksPerNanosecond + zero);
}
