import { encodeText, printable } from "@perfloom/bytes";
import type { Profile } from "@perfloom/records";

/** The comments of `perf script --header` that a profile can supply. */
export function formatHeader({ recordings, events }: Profile): Uint8Array {
  const entries = recordings.flatMap(({ startTime, hostname, commandLine }) => [
    startTime !== undefined && `captured on    : ${new Date(startTime).toUTCString()}`,
    hostname !== undefined && `hostname : ${hostname}`,
    commandLine !== undefined && `cmdline : ${commandLine.join(" ")}`,
  ]);
  const lines = ["========", ...entries, ...events.map(({ name }) => `event : name = ${name}, `), "========"];
  return encodeText(`${lines.flatMap((line) => (line ? `# ${printable(line)}\n` : [])).join("")}#\n`);
}
