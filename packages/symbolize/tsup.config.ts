import { packageBuild } from "../../tools/config/tsup.ts";

export default packageBuild({ entry: { "symbolize-worker": "src/workers/worker.ts" } });
