import { fstatSync } from "node:fs";
import { PerfloomError } from "@perfloom/bytes";
import { demangleJava } from "@perfloom/java-demangle";
import { print } from "../../output.ts";
import { demangleStream } from "./filter.ts";
import type { DemangleFlags } from "./flags.ts";

export async function runDemangle(names: string[], flags: DemangleFlags): Promise<void> {
  for (const name of names.length > 0 ? names : ["-"]) {
    if (name === "-") {
      if (fstatSync(0).isDirectory())
        throw new PerfloomError("EISDIR", "standard input is a directory; give it a file");
      await print(demangleStream(process.stdin, flags));
    } else {
      // A whole argument may hold characters that would end a name within other text.
      const method = demangleJava(name, flags);
      await print(method === name ? demangleStream([Buffer.from(`${name}\n`)], flags) : `${method}\n`);
    }
  }
}
