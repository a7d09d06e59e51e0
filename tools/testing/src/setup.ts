import * as fc from "fast-check";
import { createTemporaryDirectory } from "./temporary-directory.ts";

// Seeded, so that a failure repeats. Set SEED to explore further.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) });

// No test may ask a symbol server that it did not start.
delete process.env.DEBUGINFOD_URLS;

// Each test file has an index cache of its own, and the user's is never touched.
process.env.PERFLOOM_CACHE_DIR = createTemporaryDirectory();
