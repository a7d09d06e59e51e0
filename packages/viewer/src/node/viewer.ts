import type { AnnotatorOptions } from "@perfloom/annotate/node";
import type { Profile } from "@perfloom/records";
import {
  type ComparisonPageOptions,
  createComparisonPage,
  createPage,
  type PageOptions,
  type Runs,
} from "../page-writer.ts";
import { createCodeSource } from "./code-source.ts";
import {
  createErrorReply,
  createJsonReply,
  type Server,
  type ServerOptions,
  type Site,
  startServer,
} from "./server.ts";

/** Serves the viewer, with source text and disassembly on demand. Requests name rows of the profile, never paths. */
export async function serveProfile(
  profile: Profile,
  options: ServerOptions & Omit<PageOptions, "code"> & AnnotatorOptions = {},
): Promise<Server> {
  const code = createCodeSource(profile, options);
  const site = createSite(await createPage(profile, { ...options, code: "server" }), {
    async "GET /source"(query) {
      const [binary, file] = [
        parseRow(query.get("binary"), profile.binaries),
        parseRow(query.get("file"), profile.files),
      ];
      if (binary === undefined || file === undefined) return createErrorReply(404, "the profile has no such file");
      return createJsonReply(await code.readSource(binary, file));
    },
    async "GET /disassembly"(query) {
      const symbol = parseRow(query.get("symbol"), profile.nativeSymbols);
      if (symbol === undefined) return createErrorReply(404, "the profile has no such symbol");
      return createJsonReply(await code.disassemble(symbol));
    },
  });
  return startServer(site, options);
}

export async function serveComparison(
  oldRuns: Runs,
  newRuns: Runs,
  options: ServerOptions & ComparisonPageOptions = {},
): Promise<Server> {
  return startServer(createSite(await createComparisonPage(oldRuns, newRuns, options)), options);
}

function createSite(page: string, routes: Site["routes"] = {}): Site {
  return {
    routes: { "GET /": () => ({ type: "text/html", body: page }), ...routes },
    formatUrl: (baseUrl) => `${baseUrl}/`,
  };
}

function parseRow(text: string | null, table: { readonly length: number }): number | undefined {
  return /^\d+$/.test(text ?? "") && Number(text) < table.length ? Number(text) : undefined;
}
