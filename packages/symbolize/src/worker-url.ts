/** This file is directly in `src`, so that the path holds for the sources and for the build. */
export const WORKER_URL = new URL("../dist/symbolize-worker.js", import.meta.url);
