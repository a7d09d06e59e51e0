export { type FoldedOptions, toFolded, toFoldedText } from "./folded.ts";
export { type DiffHtmlOptions, type HtmlOptions, toDiffHtml, toHtml } from "./html.ts";
