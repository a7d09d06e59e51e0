import { checkIntegerWeights, inlineChains } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { PbfWriter } from "pbf";
import { writeCode } from "./code.ts";
import { writeLabels, writeTime } from "./metadata.ts";
import { assignColumns, writeSampleTypes } from "./sample-types.ts";
import { writeSamples } from "./samples.ts";
import { StringTable } from "./strings.ts";

/** A pprof file before it is gzipped. */
export function encodePprof(profile: Profile): Uint8Array<ArrayBuffer> {
  const chains = inlineChains(profile);
  checkIntegerWeights(profile, "pprof", { isSigned: true });
  const columns = assignColumns(profile.events);
  const out = new PbfWriter();
  const strings = new StringTable();
  writeSampleTypes(out, profile, columns, strings);
  writeTime(out, profile);
  writeLabels(out, profile, strings);
  writeSamples(out, profile, columns, strings);
  writeCode(out, profile, chains, strings);
  strings.write(out);
  return out.finish() as Uint8Array<ArrayBuffer>;
}
