import { existsSync } from "node:fs";
import type { Options } from "tsup";

/**
 * The build of one package: `src/index.ts`, `src/node/index.ts` if there is one, and `entry` for
 * programs and workers. Files that are opened rather than imported go in `dist` under a name that
 * no other package uses, so that `new URL("../dist/NAME", import.meta.url)` finds them in a bundle too.
 */
export function packageBuild({ entry, ...options }: Options & { entry?: Record<string, string> } = {}): Options {
  const imported = Object.entries({ index: "src/index.ts", node: "src/node/index.ts" });
  return {
    entry: { ...Object.fromEntries(imported.filter(([, path]) => existsSync(path))), ...entry },
    format: "esm",
    target: "node26",
    removeNodeProtocol: false,
    external: [/^@perfloom\//],
    silent: true,
    ...options,
  };
}
