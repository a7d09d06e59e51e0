// Visits every sample and every entry of its callchain: visit-samples cursor|records FILE
import { lowHalf } from "@perfloom/bytes";
import type { RecordCursor } from "@perfloom/perf-format";
import { openPerfData } from "@perfloom/perf-format/node";
import { RecordType } from "@perfloom/records";

const [api, path] = process.argv.slice(2);
const recording = await openPerfData(path!);
let checksum = 0;

function visit(cursor: RecordCursor): void {
  while (cursor.next()) {
    if (cursor.type !== RecordType.SAMPLE) continue;
    for (let entry = 0; entry < cursor.callchainLength; entry++) {
      checksum ^= lowHalf(cursor.view, cursor.callchainAt + 8 * entry, cursor.littleEndian);
    }
  }
}

if (api === "cursor") for await (const cursor of recording.cursors()) visit(cursor);
else {
  for await (const record of recording.records()) {
    if (record.kind === "sample")
      for (const address of record.callchain) checksum ^= Number(BigInt.asIntN(32, address));
  }
}
console.log(checksum);
