// The Firefox Profiler's side of a symbol server: https://github.com/mstange/samply/blob/main/API.md
import { Annotator, type AnnotatorOptions } from "@perfloom/annotate/node";
import { getLibraries, toFirefoxChunks } from "@perfloom/firefox-writer";
import type { Profile } from "@perfloom/records";
import {
  createErrorReply,
  createJsonReply,
  type Reply,
  type Server,
  type ServerOptions,
  startServer,
} from "./server.ts";

const PROFILER_ORIGIN = "https://profiler.firefox.com";
const ARCHITECTURES = { "x86-64": "x86_64", x86: "x86", aarch64: "aarch64" };

type Fields = Readonly<Record<string, unknown>>;

/** Serves a profile with its sources and assembly. The server's `url` opens it in the Firefox Profiler. */
export function serveFirefox(profile: Profile, options: ServerOptions & AnnotatorOptions = {}): Promise<Server> {
  const annotator = new Annotator(profile, options);
  const libraries = getLibraries(profile);

  /** `answer` gets the rows of `binaries` that the request names. Recordings of one build each have a row for it. */
  const createRoute =
    (answer: (binaries: number[], fields: Fields) => Promise<Reply>) => (_query: unknown, body: string) => {
      const fields = parseFields(body);
      if (!fields) return createErrorReply(400, "the request is not a JSON object");
      const binaries = libraries.flatMap(({ debugName, breakpadId }, row) =>
        debugName === fields.debugName && breakpadId === fields.debugId ? [row] : [],
      );
      return binaries.length > 0 ? answer(binaries, fields) : createErrorReply(404, "the profile has no such binary");
    };

  const readSource = createRoute(async (binaries, { file }) => {
    if (typeof file !== "string" || !profile.files.includes(file))
      return createErrorReply(404, "the profile has no such file");
    let problem = "";
    for (const binary of binaries) {
      const { text, status, detail } = await annotator.readSource(binary, file);
      if (text !== undefined) return createJsonReply({ file, source: text });
      problem = detail ?? `the file is ${status}`;
    }
    return createErrorReply(404, problem);
  });

  const disassemble = createRoute(async (binaries, { startAddress }) => {
    const { binary, start, size } = profile.nativeSymbols;
    const symbol = binary.findIndex(
      (row, index) => binaries.includes(row) && start[index]! - libraries[row]!.addressBase === Number(startAddress),
    );
    if (symbol < 0) return createErrorReply(404, "the profile has no symbol at that address");
    const result = await annotator.disassembleSymbol(symbol);
    if ("problem" in result) return createErrorReply(404, result.problem);
    return createJsonReply({
      startAddress: `0x${Number(startAddress).toString(16)}`,
      size: `0x${size[symbol]!.toString(16)}`,
      arch: ARCHITECTURES[result.architecture],
      syntax: [result.architecture === "aarch64" ? "ARM" : options.syntax === "intel" ? "Intel" : "AT&T"],
      instructions: result.instructions.map(({ offset, text }) => [offset, text]),
    });
  });

  const routes = {
    "GET /profile.json": () => ({ type: "application/json", body: toFirefoxChunks(profile) }),
    "POST /source/v1": readSource,
    "POST /asm/v1": disassemble,
  };
  const formatUrl = (baseUrl: string) =>
    `${PROFILER_ORIGIN}/from-url/${encodeURIComponent(`${baseUrl}/profile.json`)}/?symbolServer=${encodeURIComponent(baseUrl)}`;
  return startServer({ routes, allowedOrigin: PROFILER_ORIGIN, formatUrl }, options);
}

function parseFields(body: string): Fields | undefined {
  try {
    const value = JSON.parse(body);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}
