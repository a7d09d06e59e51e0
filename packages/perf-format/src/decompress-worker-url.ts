/** The built `node/decompress-worker.ts`. From here, the path is the same in the sources, in `dist` and in a bundle. */
export const DECOMPRESS_WORKER_URL = new URL("../dist/perf-format-unpack-worker.js", import.meta.url);
