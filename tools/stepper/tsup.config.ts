import { packageBuild } from "../config/tsup.ts";

export default packageBuild({ entry: { stepper: "src/stepper.ts" } });
