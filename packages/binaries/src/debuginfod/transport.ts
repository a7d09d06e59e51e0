// What libcurl does for other clients. `fetch` is not used, as its proxy can only be set for the whole process.
import { createReadStream, statSync } from "node:fs";
import http, { type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import https from "node:https";
import { addAbortSignal, pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createGunzip } from "node:zlib";

const MAX_REDIRECTS = 20;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const DECODERS = new Map<string | undefined, () => Transform>([
  ["gzip", createGunzip],
  ["br", createBrotliDecompress],
]);

export interface Response {
  readonly status: number;
  /** The size that the server announces, or NaN. */
  readonly size: number;
  readonly body: Readable | undefined;
}

/** Opens an `http`, `https` or `file` URL; a bare host means `http`. Aborting `signal` releases the connection. */
export async function openUrl(address: string, headers: OutgoingHttpHeaders, signal: AbortSignal): Promise<Response> {
  const first = new URL(withScheme(address));
  if (first.protocol === "file:") return openFile(first, signal);
  let url = first;
  for (let redirectCount = 0; redirectCount <= MAX_REDIRECTS; redirectCount++) {
    // The headers may hold credentials, which are for the configured server alone.
    const response = await sendRequest(url, url.origin === first.origin ? headers : {}, signal);
    const { statusCode: status = 0, headers: received } = response;
    if (!REDIRECT_STATUSES.has(status) || !received.location) {
      const decoder = DECODERS.get(received["content-encoding"])?.();
      const body = decoder ? pipeline(response, decoder, () => {}) : response;
      return { status, body, size: Number(received["x-debuginfod-size"] ?? received["content-length"]) };
    }
    response.destroy();
    url = new URL(received.location, url);
  }
  throw new Error(`it redirected more than ${MAX_REDIRECTS} times`);
}

function openFile(url: URL, signal: AbortSignal): Response {
  const stats = statSync(url, { throwIfNoEntry: false });
  if (!stats?.isFile()) return { status: 404, size: 0, body: undefined };
  return {
    status: 200,
    size: stats.size,
    body: addAbortSignal(
      signal,
      createReadStream(url).on("error", () => {}),
    ),
  };
}

function sendRequest(url: URL, headers: OutgoingHttpHeaders, signal: AbortSignal): Promise<IncomingMessage> {
  const client = url.protocol === "https:" ? https : http;
  const agent = new client.Agent({ proxyEnv: getProxyEnv(url) });
  const allHeaders = { "user-agent": "perfloom", "accept-encoding": [...DECODERS.keys()].join(", "), ...headers };
  // The connection to a proxy does not follow the request's signal until its tunnel is open.
  const createConnection = agent.createConnection.bind(agent);
  agent.createConnection = (...parameters) => {
    const socket = createConnection(...parameters);
    signal.addEventListener("abort", () => socket?.destroy());
    return socket;
  };
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    client.get(url, { agent, signal, headers: allHeaders }, resolve).on("error", reject);
  });
}

/** curl's variables. It ignores `HTTP_PROXY`, which a CGI request can set. */
function getProxyEnv({ protocol }: URL): http.ProxyEnv {
  const { env } = process;
  const specific = protocol === "https:" ? env.https_proxy || env.HTTPS_PROXY : env.http_proxy;
  const address = specific || env.all_proxy || env.ALL_PROXY;
  const no_proxy = env.no_proxy || env.NO_PROXY;
  if (!address || no_proxy === "*") return {};
  const proxy = withScheme(address);
  if (!/^https?:/.test(proxy)) throw new Error(`the proxy ${proxy} is not supported; use an HTTP or HTTPS proxy`);
  return { http_proxy: proxy, https_proxy: proxy, no_proxy };
}

function withScheme(address: string): string {
  return address.includes("://") ? address : `http://${address}`;
}
