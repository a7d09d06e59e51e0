import { fileURLToPath } from "node:url";

/** This module is directly under `src`, so the relative path also holds in the bundle under `dist`. */
export const NODE_PRELOAD = fileURLToPath(new URL("../dist/recorder-node-preload.cjs", import.meta.url));
