import { copyFile } from "node:fs/promises";
import { packageBuild } from "../../tools/config/tsup.ts";

export default packageBuild({
  entry: { "perf-format-unpack-worker": "src/node/decompress-worker.ts" },
  // See src/zstd/zstd-stream.ts.
  noExternal: ["zstddec"],
  onSuccess: () => copyFile("node_modules/zstddec/LICENSE", "dist/zstddec-LICENSE.txt"),
});
