import { printable } from "@perfloom/bytes";
import { numbered } from "@perfloom/profile";
import type { PbfWriter } from "pbf";
import { PROFILE } from "./fields.ts";

/** The strings of a pprof file, which every other message refers to by index. */
export class StringTable {
  readonly #indices = new Map([["", 0]]);

  intern(text = ""): number {
    return numbered(this.#indices, text);
  }

  /** pprof prints names to a terminal as they are, so control characters are escaped here. */
  write(out: PbfWriter): void {
    for (const text of this.#indices.keys()) out.writeStringField(PROFILE.stringTable, printable(text));
  }
}
