// `page-text.ts` as the build writes it.
declare module "*/dist/viewer-page.js" {
  export const pageText: import("./page-text.ts").PageText;
}
