import type { ByteReader, ByteWriter } from "@perfloom/bytes";
import { type CounterReading, type CounterValue, ReadFormat } from "@perfloom/records";

// A group is: count, times, then value, id and lost for each. A lone counter is: value, times, id, lost.

export function readCounters(reader: ByteReader, format: number): CounterReading {
  const reading: CounterReading = { values: [] };
  const grouped = format & ReadFormat.GROUP;
  const first = reader.u64();
  if (format & ReadFormat.TOTAL_TIME_ENABLED) reading.timeEnabled = reader.u64();
  if (format & ReadFormat.TOTAL_TIME_RUNNING) reading.timeRunning = reader.u64();
  for (let left = grouped ? Number(first) : 1; left > 0; left--) {
    const counter: CounterValue = { value: grouped ? reader.u64() : first };
    if (format & ReadFormat.ID) counter.id = reader.u64();
    if (format & ReadFormat.LOST) counter.lost = reader.u64();
    reading.values.push(counter);
  }
  return reading;
}

export function writeCounters(writer: ByteWriter, format: number, reading: CounterReading | undefined): void {
  const grouped = format & ReadFormat.GROUP;
  const values = grouped ? (reading?.values ?? []) : [reading?.values[0] ?? { value: 0n }];
  writer.u64(grouped ? values.length : values[0]!.value);
  if (format & ReadFormat.TOTAL_TIME_ENABLED) writer.u64(reading?.timeEnabled ?? 0);
  if (format & ReadFormat.TOTAL_TIME_RUNNING) writer.u64(reading?.timeRunning ?? 0);
  for (const counter of values) {
    if (grouped) writer.u64(counter.value);
    if (format & ReadFormat.ID) writer.u64(counter.id ?? 0);
    if (format & ReadFormat.LOST) writer.u64(counter.lost ?? 0);
  }
}
