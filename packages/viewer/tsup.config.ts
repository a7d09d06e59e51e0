import { packageBuild } from "../../tools/config/tsup.ts";
import { buildPage } from "./page-build.ts";

export default async () =>
  packageBuild({
    entry: { "viewer-page": "src/data/page-text.ts" },
    external: [/^@perfloom\//, /\/viewer-page\.js$/],
    define: { PAGE_TEXT: JSON.stringify(JSON.stringify(await buildPage())) },
  });
