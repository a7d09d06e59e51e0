import { packageBuild } from "../../tools/config/tsup.ts";

// tsup would bundle an optional dependency.
export default packageBuild({ external: [/^@perfloom\//, /^@duckdb\//] });
