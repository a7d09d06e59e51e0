import { packageBuild } from "../../tools/config/tsup.ts";
import { buildPage } from "./page-build.ts";

export default async () => {
  const { before, after } = await buildPage();
  return packageBuild({
    entry: { "flame-graph-page": "src/html/page-text.ts" },
    external: [/^@perfloom\//, /\/flame-graph-page\.js$/],
    define: { PAGE_BEFORE: JSON.stringify(before), PAGE_AFTER: JSON.stringify(after) },
  });
};
