import { JIT_FLAG_ARCH_TIMESTAMP, type TimeConversion } from "@perfloom/records";
import type { JitDump } from "./jit-dump.ts";

export interface RecordingClock {
  /** The event's `attr.clockid` if it has `useClockid`; undefined for perf's own clock, or samples with no time. */
  readonly clockid: number | undefined;
  /** From the TIME_CONV record. */
  readonly timeConversion: TimeConversion | undefined;
}

/** A dump's times are `(recordingTime - zero) * ticksPerNanosecond`. */
export interface DumpClock {
  readonly zero: number;
  readonly ticksPerNanosecond: number;
}

/** With `jit-no-dump`, the dump is not the recorded process's at all. */
export interface ClockMismatch {
  readonly problem: "jit-wrong-clock" | "jit-no-dump";
  /** A clause for the user, with the fix. */
  readonly detail: string;
}

const SAME_CLOCK = { zero: 0, ticksPerNanosecond: 1 };
const CLOCK_REALTIME = 0;
const CLOCK_MONOTONIC = 1;
/** Nanoseconds that no uptime reaches, and the wall clock passed in 2001. */
const WALL_CLOCK_FLOOR = 1e18;
/** A JIT may write its first records just before it maps the marker. */
const MARKER_DELAY = 1e9;
/** Times this many times smaller than the marker's are in another unit, or count from the process's start. */
const OTHER_UNIT_RATIO = 100;

/** How to compare a dump's times with the recording's. `markerTime` is 0 if the process was running before. */
export function matchClock(
  dump: JitDump,
  recording: RecordingClock,
  markerTime: number,
): { clock?: DumpClock; mismatch?: ClockMismatch } {
  const { span } = dump.timeline();
  if (!span) return { clock: SAME_CLOCK };
  const clock =
    dump.header.flags & JIT_FLAG_ARCH_TIMESTAMP
      ? matchCycleClock(recording)
      : matchNanosecondClock(recording, span.first);
  if ("problem" in clock) return { mismatch: clock };

  const lastTime = span.last / clock.ticksPerNanosecond + clock.zero;
  if (span.last === 0 || lastTime < markerTime / OTHER_UNIT_RATIO) {
    return {
      mismatch: createClockMismatch("its times are on no clock that perf has; have the program use CLOCK_MONOTONIC"),
    };
  }
  if (lastTime < markerTime - MARKER_DELAY) {
    const detail = `${dump.path} was left by an earlier process with the same pid`;
    return { mismatch: { problem: "jit-no-dump", detail } };
  }
  return { clock };
}

function matchNanosecondClock({ clockid }: RecordingClock, firstTime: number): DumpClock | ClockMismatch {
  const isWallClock = firstTime > WALL_CLOCK_FLOOR;
  if (clockid === (isWallClock ? CLOCK_REALTIME : CLOCK_MONOTONIC)) return SAME_CLOCK;
  return createClockMismatch(
    `it is on another clock than the recording; record with -k ${isWallClock ? "realtime" : "mono"}`,
  );
}

function matchCycleClock({ clockid, timeConversion }: RecordingClock): DumpClock | ClockMismatch {
  // The kernel tells how cycles relate to perf's own clock, and to no other.
  if (clockid !== undefined)
    return createClockMismatch("it counts cycles, which fit only perf's own clock; record without -k");
  if (!timeConversion?.timeMult || timeConversion.capUserTimeZero === false) {
    return createClockMismatch(
      "it counts cycles, and the recording does not say how long one is; have it use CLOCK_MONOTONIC",
    );
  }
  const { timeZero, timeMult, timeShift } = timeConversion;
  return { zero: Number(BigInt.asIntN(64, timeZero)), ticksPerNanosecond: 2 ** Number(timeShift) / Number(timeMult) };
}

function createClockMismatch(detail: string): ClockMismatch {
  return { problem: "jit-wrong-clock", detail };
}
