// A loopback HTTP server that other users of the machine, and other web pages, cannot read.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream/promises";
import { PerfloomError } from "@perfloom/bytes";

export interface ServerOptions {
  /** On 127.0.0.1. The default is any free port. */
  readonly port?: number;
}

export interface Server {
  readonly port: number;
  /** What to open in a browser. It holds the secret. */
  readonly url: string;
  /** Redirects to `url` once. Use it on a command line, which every user of the machine can read. */
  readonly launchUrl: string;
  close(): Promise<void>;
}

export interface Reply {
  readonly status?: number;
  readonly type: string;
  readonly body: string | Iterable<string>;
}

export interface Site {
  /** By method and path after the secret, such as `GET /source`. */
  readonly routes: Readonly<Record<string, (query: URLSearchParams, body: string) => Reply | Promise<Reply>>>;
  /** The one origin, other than the server's own, whose pages may read it. */
  readonly allowedOrigin?: string;
  /** `baseUrl` has the secret, and no final slash. */
  formatUrl(baseUrl: string): string;
}

/** With any port, as an SSH tunnel may have another. A name that an attacker's DNS resolves to loopback is none of these. */
const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/i;
const MAX_BODY_SIZE = 2 ** 16;
const SECRET_SIZE = 16;
const HEADERS = {
  "Cache-Control": "no-store",
  "Content-Security-Policy": "frame-ancestors 'none'",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

export function createJsonReply(value: unknown, status = 200): Reply {
  return { status, type: "application/json", body: JSON.stringify(value) };
}

/** The viewer reads `problem`, and the Firefox Profiler `error`. */
export function createErrorReply(status: number, message: string): Reply {
  return createJsonReply({ error: message, problem: message }, status);
}

export async function startServer(site: Site, { port: requestedPort = 0 }: ServerOptions): Promise<Server> {
  const secret = createSecret();
  const launchSecret = createSecret();
  let isLaunched = false;

  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<Reply> => {
    const { host = "", origin } = request.headers;
    if (!LOOPBACK_HOST.test(host)) return createErrorReply(403, "the Host header is not a loopback address");
    if (origin !== undefined && origin !== `http://${host}` && origin !== site.allowedOrigin) {
      return createErrorReply(403, "the Origin header is not allowed");
    }
    const [, given = "", path = "", query] = /^\/([^/?]*)([^?]*)(?:\?(.*))?$/s.exec(request.url!) ?? [];
    const isLaunch = !isLaunched && isEqualSecret(given, launchSecret);
    if (!isLaunch && !isEqualSecret(given, secret)) {
      return createErrorReply(403, "the URL lacks the secret; open the one that perfloom view printed");
    }
    if (isLaunch || path === "") {
      isLaunched ||= isLaunch;
      response.setHeader("Location", site.formatUrl(`http://${host}/${secret}`));
      return { status: 303, type: "text/plain", body: "" };
    }
    if (origin !== undefined && origin === site.allowedOrigin) {
      response.setHeader("Access-Control-Allow-Origin", origin);
      response.setHeader("Access-Control-Allow-Headers", "Content-Type");
      response.setHeader("Access-Control-Allow-Private-Network", "true");
      if (request.method === "OPTIONS") return { status: 204, type: "text/plain", body: "" };
    }
    const route = site.routes[`${request.method} ${path}`];
    if (!route) return createErrorReply(404, "there is no such path");
    const body = await readBody(request);
    if (body === undefined) return createErrorReply(413, `the request exceeds ${MAX_BODY_SIZE} bytes`);
    return route(new URLSearchParams(query), body);
  };

  const server = createServer(async (request, response) => {
    const reply = await answer(request, response).catch((error: Error) => createErrorReply(500, error.message));
    response.writeHead(reply.status ?? 200, { ...HEADERS, "Content-Type": `${reply.type}; charset=utf-8` });
    // On an error, such as a client that disconnected, `pipeline` has destroyed the response.
    await pipeline(typeof reply.body === "string" ? [reply.body] : reply.body, response).catch(() => {});
  });
  await once(server.listen(requestedPort, "127.0.0.1"), "listening").catch((cause: NodeJS.ErrnoException) => {
    const reason = { EADDRINUSE: "it is in use", EACCES: "permission denied" }[cause.code ?? ""] ?? cause.message;
    throw new PerfloomError("listen-failed", `cannot listen on port ${requestedPort}: ${reason}; choose another`, {
      cause,
    });
  });
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: site.formatUrl(`http://127.0.0.1:${port}/${secret}`),
    launchUrl: `http://127.0.0.1:${port}/${launchSecret}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

function createSecret(): string {
  return randomBytes(SECRET_SIZE).toString("hex");
}

function isEqualSecret(given: string, secret: string): boolean {
  const [givenBytes, secretBytes] = [Buffer.from(given), Buffer.from(secret)];
  return givenBytes.length === secretBytes.length && timingSafeEqual(givenBytes, secretBytes);
}

/** Undefined if it exceeds `MAX_BODY_SIZE`. */
async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_BODY_SIZE) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
