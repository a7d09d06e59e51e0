import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pnpm, root } from "./workspace.mjs";

/** Writes each library's types to its `dist/types`. One run of tsc for all takes a tenth of the time of one for each. */
export function writeDeclarations() {
  const emitted = join(root, "node_modules/.cache/declarations");
  rmSync(emitted, { recursive: true, force: true });
  const emit = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--stripInternal"];
  pnpm(["tsc", ...emit, "--rootDir", ".", "--outDir", emitted], { isQuiet: true });

  for (const name of readdirSync(join(emitted, "packages")).filter((name) => name !== "cli")) {
    const [from, to] = [join(emitted, "packages", name, "src"), join(root, "packages", name, "dist/types")];
    rmSync(to, { recursive: true, force: true });
    for (const file of readdirSync(from, { recursive: true, encoding: "utf8" })) {
      if (!file.endsWith(".d.ts")) continue;
      mkdirSync(dirname(join(to, file)), { recursive: true });
      // Every resolution mode finds `x.d.ts` by the name `x.js`.
      writeFileSync(join(to, file), readFileSync(join(from, file), "utf8").replace(/("\.[\w./-]+)\.ts"/g, '$1.js"'));
    }
  }
}
