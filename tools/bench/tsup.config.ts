import { packageBuild } from "../config/tsup.ts";

export default packageBuild({
  // Each program finds its neighbours from its own URL.
  splitting: false,
  external: [/^@perfloom\//, "playwright-core"],
  entry: {
    bench: "src/bench.ts",
    "visit-samples": "src/programs/visit-samples.ts",
    "agent-option": "src/programs/agent-option.ts",
    "jvm-overhead": "src/programs/jvm-overhead.ts",
    fleet: "src/programs/fleet.ts",
    "repeat-samples": "src/programs/repeat-samples.ts",
    stages: "src/programs/stages.ts",
    viewer: "src/programs/viewer.ts",
    "measure-cost": "src/programs/measure-cost.ts",
  },
});
