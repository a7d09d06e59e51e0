import { RecordType } from "@perfloom/records";
import { MAX_RECORD_SIZE, MISC_OFFSET, RECORD_HEADER_SIZE, SIZE_OFFSET } from "../format/framing.ts";

/** So many plausible headers in a row do not happen by chance. */
const PROOF_LENGTH = 4;
/** The maximum number of bytes that a verification reads. */
export const RESYNC_WINDOW = PROOF_LENGTH * (MAX_RECORD_SIZE + 1);
/** Bits of misc that no kernel sets. */
const UNUSED_MISC = 0x0ff8;

/**
 * Looks for the first record after a corrupt range. Where `found` is false, the search is to go on at `position`
 * once more bytes are there. `last` says that none will come.
 */
export function findRecords(
  view: DataView,
  from: number,
  littleEndian: boolean,
  last: boolean,
): { position: number; found: boolean } {
  const end = view.byteLength;
  for (let position = from; position + RECORD_HEADER_SIZE <= end; position++) {
    let next = position;
    let proven = 0;
    while (proven < PROOF_LENGTH && next + RECORD_HEADER_SIZE <= end && isPlausible(view, next, littleEndian)) {
      next += view.getUint16(next + SIZE_OFFSET, littleEndian);
      proven++;
    }
    if (proven === PROOF_LENGTH || (last && next === end)) return { position, found: true };
    if (!last && next + RECORD_HEADER_SIZE > end) return { position, found: false };
  }
  return { position: last ? end : Math.max(from, end - RECORD_HEADER_SIZE + 1), found: false };
}

function isPlausible(view: DataView, position: number, littleEndian: boolean): boolean {
  const type = view.getUint32(position, littleEndian);
  if (type === 0 || type > RecordType.FINISHED_ROUND) return false;
  const size = view.getUint16(position + SIZE_OFFSET, littleEndian);
  if (type === RecordType.FINISHED_ROUND) return size === RECORD_HEADER_SIZE;
  const misc = view.getUint16(position + MISC_OFFSET, littleEndian);
  return type <= RecordType.CALLCHAIN_DEFERRED && size > RECORD_HEADER_SIZE && size % 8 === 0 && !(misc & UNUSED_MISC);
}

/** Whether the zeros at `end`, as a full disk or a crash leaves them, begin inside the sample that starts at `start`. */
export function isTorn(view: DataView, start: number, end: number, littleEndian: boolean): boolean {
  const isSample = view.getUint32(start, littleEndian) === RecordType.SAMPLE;
  const isAdjacent = start + view.getUint16(start + SIZE_OFFSET, littleEndian) === end;
  return isSample && isAdjacent && view.getBigUint64(end - 8) === 0n && view.getBigUint64(end) === 0n;
}
