import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { build } from "esbuild";
import type { PageText } from "./src/data/page-text.ts";

/** Bundles `src/page` into the text that surrounds a profile's data. */
export async function buildPage(): Promise<PageText> {
  const script = await bundle("src/page/main.ts");
  const style = await bundle("src/page/styles/index.css");
  const policy = [
    "default-src 'none'",
    `script-src '${hashText(script)}'`,
    `style-src '${hashText(style)}'`,
    "img-src data:",
    "worker-src blob:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types regex-worker",
  ].join("; ");
  const [head, body, tail] = readFileSync("src/page/index.html", "utf8").split(/\{\{policy\}\}|<!--data-->/);
  return {
    policy,
    head: head!.replace(/^<!--.*-->\n/, ""),
    body: body!.replace("<!--style-->", () => `<style>${style}</style>`),
    tail: tail!.replace("<!--script-->", () => `<script>${script}</script>`),
  };
}

async function bundle(entry: string): Promise<string> {
  const { outputFiles } = await build({ entryPoints: [entry], bundle: true, minify: true, write: false });
  return outputFiles[0]!.text;
}

function hashText(text: string): string {
  return `sha256-${createHash("sha256").update(text).digest("base64")}`;
}
