// Makes branch records without branch hardware, by single-stepping a static x86-64 program.
import { parseArgs } from "node:util";
import { trace, VENDORS, type VendorName, writeRecording } from "./index.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    output: { type: "string", short: "o", default: "perf.data" },
    vendor: { type: "string", default: "intel" },
    samples: { type: "string" },
  },
});
if (positionals.length !== 1 || !(values.vendor in VENDORS)) {
  console.error(`usage: stepper [-o FILE] [--vendor ${Object.keys(VENDORS).join("|")}] [--samples N] PROGRAM`);
  process.exit(2);
}
await writeRecording(values.output, trace(positionals[0]!), {
  vendor: values.vendor as VendorName,
  samples: values.samples ? Number(values.samples) : undefined,
});
