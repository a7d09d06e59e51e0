import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const inRepository = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  resolve: {
    // Tests run on the sources, as `paths` in tsconfig.json has it.
    alias: [
      { find: /^@perfloom\/testing\/([\w-]+)$/, replacement: inRepository("tools/testing/src/$1.ts") },
      { find: "@perfloom/testing", replacement: inRepository("tools/testing/src/index.ts") },
      { find: /^@perfloom\/([\w-]+)\/node$/, replacement: inRepository("packages/$1/src/node/index.ts") },
      { find: /^@perfloom\/([\w-]+)$/, replacement: inRepository("packages/$1/src/index.ts") },
    ],
  },
  test: {
    include: ["{packages,tools}/*/test/**/*.test.ts"],
    setupFiles: ["tools/testing/src/setup.ts"],
    // Many tests compile and record real programs.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
  },
});
