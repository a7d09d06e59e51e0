import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, globSync, readFileSync, statSync, utimesSync } from "node:fs";
import { createServer, get, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { localBinaries } from "@perfloom/binaries";
import { createTemporaryDirectory, isMissingPrerequisite, run } from "@perfloom/testing";
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { readConfig } from "../src/debuginfod/config.ts";
import { buildApp, find, findNameAt, ID, mustFind, OTHER_ID, readDebugStrings } from "./helpers.ts";

async function serve(listener: RequestListener) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url!);
    listener(request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => new Promise<void>((done) => server.close(() => done()).closeAllConnections()));
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, port, requests, server };
}

const RELAY = `net.createServer((outside) => {
  stream.pipeline(outside, net.connect(8002, "127.0.0.1"), outside, () => {});
}).listen("socket")`;

/** elfutils' server listens on every address, so it gets a network of its own and is reached through a socket file. */
function serveWithElfutils(directory: string) {
  const script = 'ip link set lo up && { debuginfod -F -d :memory: -p 8002 "$1" 2>&1 & exec "$2" -e "$3"; }';
  const namespaces = ["--map-root-user", "--net", "--pid", "--kill-child"];
  const cwd = createTemporaryDirectory();
  const server = spawn("unshare", [...namespaces, "sh", "-c", script, "sh", directory, process.execPath, RELAY], {
    cwd,
    stdio: ["ignore", "ignore", "inherit"],
  });
  onTestFinished(() => void server.kill("SIGKILL"));
  return serve(({ url: path }, response) => {
    const request = get({ socketPath: join(cwd, "socket"), path, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    request.on("error", () => response.destroy());
  });
}

const notFound: RequestListener = (_, response) => response.writeHead(404).end();

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/_proxy$|^DEBUGINFOD_/i.test(name)) vi.stubEnv(name, undefined);
});
afterEach(() => void vi.unstubAllEnvs());

describe.skipIf(isMissingPrerequisite("gcc", "debuginfod", "debuginfod-find", "unshare", "ip"))("debuginfod", () => {
  it("fetches from elfutils' server into a cache that its client shares", async () => {
    const { directory, path, offset } = buildApp("mkdir s; objcopy --only-keep-debug app s/d; strip app; cp app s/app");
    const { url } = await serveWithElfutils(join(directory, "s"));
    for (const artifact of ["debuginfo", "executable"]) {
      await vi.waitFor(async () => expect((await fetch(`${url}/buildid/${ID}/${artifact}`)).status).toBe(200), 60_000);
    }

    const debuginfodCache = createTemporaryDirectory();
    const options = { debuginfodUrls: [(await serve(notFound)).url, url], debuginfodCache };
    expect(await readDebugStrings(await mustFind({ path, buildId: ID }, options))).toContain("first_member");
    const missing = await mustFind({ buildId: ID }, options);
    expect(await findNameAt(missing, offset)).toBe("work");
    expect((await missing.frameSections()).ehFrame).toBeDefined();

    const empty = await serve(notFound);
    const env = { DEBUGINFOD_CACHE_PATH: debuginfodCache, DEBUGINFOD_URLS: empty.url };
    const cachedAt = statSync(join(debuginfodCache, ID, "debuginfo")).ino;
    expect(statSync(run("debuginfod-find", ["debuginfo", ID], { env }).trim()).ino).toBe(cachedAt);
    expect(
      await findNameAt(await mustFind({ buildId: ID }, { debuginfodUrls: [empty.url], debuginfodCache }), offset),
    ).toBe("work");
    expect(empty.requests).toEqual([]);
  });

  it("remembers for ten minutes that no server has a file", async () => {
    const { url, requests } = await serve(notFound);
    const options = { debuginfodUrls: [url], debuginfodCache: createTemporaryDirectory() };
    for (let round = 0; round < 2; round++)
      expect(await find({ buildId: ID }, options)).toMatchObject({ problem: "missing" });
    expect(requests).toEqual([`/buildid/${ID}/executable`, `/buildid/${ID}/debuginfo`]);
    utimesSync(join(options.debuginfodCache, ID, "debuginfo"), 1, Date.now() / 1000 - 601);
    await find({ buildId: ID }, options);
    expect(requests).toHaveLength(3);
  });

  it.each<[string, (app: Buffer) => RequestListener, string]>([
    ["sends another file", (app) => (_, response) => response.end(app), "does not have the requested build id"],
    ["fails", () => (_, response) => response.writeHead(503).end(), "status 503"],
    ["stalls", (app) => (_, response) => response.write(app), "less than 100 KiB in 0.5 s"],
  ])("keeps nothing from a server that %s", async (_, listener, reason) => {
    const { url } = await serve(listener(readFileSync(buildApp().path)));
    const debuginfodCache = createTemporaryDirectory();
    const outcome = await find(
      { buildId: OTHER_ID },
      { debuginfodUrls: [url], debuginfodCache, debuginfodTimeout: 0.5 },
    );
    expect(outcome).toMatchObject({ problem: "missing", detail: expect.stringContaining(reason) });
    expect(globSync("*/*", { cwd: debuginfodCache })).toEqual([]);
  });

  it("waits for a silent server once", async () => {
    const { url, requests } = await serve(() => {});
    const binaries = localBinaries({
      debuginfodUrls: [url],
      debuginfodCache: createTemporaryDirectory(),
      debuginfodTimeout: 0.5,
    });
    for (const buildId of [ID, OTHER_ID]) await binaries.image({ kind: "elf", path: "/nonexistent", buildId });
    expect(requests.length).toBeLessThanOrEqual(1);
  });

  it("sends a login, and keeps it out of messages", async () => {
    let authorization: string | undefined;
    const { port } = await serve((request, response) => {
      authorization = request.headers.authorization;
      response.writeHead(500).end();
    });
    const outcome = await find(
      { buildId: ID },
      { debuginfodUrls: [`http://me:secret@127.0.0.1:${port}`], debuginfodCache: createTemporaryDirectory() },
    );
    expect(authorization).toBe(`Basic ${btoa("me:secret")}`);
    expect(JSON.stringify(outcome)).not.toContain("secret");
  });

  it("works where the cache cannot be written", async () => {
    const { path, offset } = buildApp();
    const { url } = await serve((_, response) => response.end(readFileSync(path)));
    const image = await mustFind({ buildId: ID }, { debuginfodUrls: [url], debuginfodCache: join(path, "cache") });
    expect(await findNameAt(image, offset)).toBe("work");
  });
});

describe.skipIf(isMissingPrerequisite("gcc"))("debuginfod-client-config(7)", () => {
  const readApp = () => readFileSync(buildApp().path);
  function findWithEnv(env: Record<string, string>, debuginfodCache = createTemporaryDirectory()) {
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    return find({ buildId: ID }, { debuginfodCache });
  }
  const failure = (reason: string) => ({ problem: "missing", detail: expect.stringContaining(reason) });

  it("takes no ima: word for a server, and queries a repeated server once", async () => {
    const { url, requests } = await serve(notFound);
    const outcome = await findWithEnv({ DEBUGINFOD_URLS: `ima:enforcing ${url} ima:ignore ${url}` });
    expect(outcome).toEqual({ problem: "missing", detail: "the file is not there" });
    expect(requests).toEqual([`/buildid/${ID}/executable`, `/buildid/${ID}/debuginfo`]);
  });

  it("sends the headers file to the server, but not to another one that it redirects to", async () => {
    const app = readApp();
    const tokens: unknown[] = [];
    const storage = await serve(({ headers }, response) => {
      tokens.push(headers["x-token"]);
      response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(app));
    });
    const { url } = await serve(({ headers }, response) => {
      tokens.push(headers["x-token"]);
      response.writeHead(302, { location: storage.url }).end();
    });
    const path = join(
      createTemporaryDirectory({ headers: "\ufeffX-Token: a:b\r\n  \nno colon\nbad name: 1\n" }),
      "headers",
    );
    expect(await findWithEnv({ DEBUGINFOD_URLS: url, DEBUGINFOD_HEADERS_FILE: path })).toMatchObject({ buildId: ID });
    expect(tokens).toEqual(["a:b", undefined]);
  });

  it.each([
    [undefined, 90],
    ["0", Infinity],
    ["-1", Infinity],
    ["7", 7],
  ])("takes DEBUGINFOD_TIMEOUT=%s for %d seconds", (text, timeoutSeconds) => {
    vi.stubEnv("DEBUGINFOD_TIMEOUT", text);
    expect(readConfig({})).toMatchObject({ timeoutSeconds });
  });

  it("ends a download at DEBUGINFOD_MAXTIME when there is no timeout", async () => {
    const { url } = await serve((_, response) => response.write("x"));
    const env = { DEBUGINFOD_URLS: url, DEBUGINFOD_TIMEOUT: "0", DEBUGINFOD_MAXTIME: "0.2" };
    expect(await findWithEnv(env)).toMatchObject(failure("DEBUGINFOD_MAXTIME"));
  });

  it.each<[string, RequestListener]>([
    ["announced", (_, response) => response.writeHead(200, { "content-length": 101 }).flushHeaders()],
    ["streamed", (_, response) => response.write("x".repeat(101))],
  ])("rejects a size over DEBUGINFOD_MAXSIZE that is %s", async (_, listener) => {
    const env = { DEBUGINFOD_URLS: (await serve(listener)).url, DEBUGINFOD_MAXSIZE: "100" };
    expect(await findWithEnv(env)).toMatchObject(failure("DEBUGINFOD_MAXSIZE"));
  });

  it("retries a failed query twice, or as often as DEBUGINFOD_RETRY_LIMIT allows", async () => {
    const app = readApp();
    const { url, requests } = await serve((_, response) => {
      if (requests.length === 1) response.writeHead(200).write(app.subarray(0, 100), () => response.destroy());
      else if (requests.length === 3) response.end(app);
      else response.writeHead(503).end();
    });
    expect(await findWithEnv({ DEBUGINFOD_URLS: url })).toMatchObject({ buildId: ID });
    expect(await findWithEnv({ DEBUGINFOD_RETRY_LIMIT: "0" })).toMatchObject(failure("status 503"));
    expect(requests).toHaveLength(3 + 2);
  });

  it.each(["http_proxy", "ALL_PROXY"])("goes through %s, except for the hosts in no_proxy", async (variable) => {
    const app = readApp();
    const server = await serve(notFound);
    const proxy = await serve((_, response) => response.end(app));
    const env = { DEBUGINFOD_URLS: server.url, [variable]: `127.0.0.1:${proxy.port}` };
    expect(await findWithEnv(env)).toMatchObject({ buildId: ID });
    expect(await findWithEnv({ no_proxy: "127.0.0.1" })).toMatchObject({ problem: "missing" });
    expect(proxy.requests).toEqual([`${server.url}/buildid/${ID}/executable`]);
  });

  it("closes the connection to a proxy that never opens its tunnel", async () => {
    const { url, port, server } = await serve(notFound);
    const openSockets = new Set<unknown>();
    server.on("connect", (_, socket) => {
      openSockets.add(socket);
      socket.resume().on("error", () => {});
      socket.on("end", () => socket.end()).on("close", () => openSockets.delete(socket));
    });
    const env = { DEBUGINFOD_URLS: `https://127.0.0.1:${port}`, https_proxy: url, DEBUGINFOD_TIMEOUT: "0.5" };
    expect(await findWithEnv(env)).toMatchObject(failure("DEBUGINFOD_TIMEOUT"));
    await vi.waitFor(() => expect(openSockets.size).toBe(0), 30_000);
  });

  it("reads a file: URL", async () => {
    const root = createTemporaryDirectory({ [`buildid/${ID}/debuginfo`]: readApp() });
    expect(await findWithEnv({ DEBUGINFOD_URLS: `file://${root}` })).toMatchObject({ buildId: ID });
  });

  it("removes the files that were unused for a week, once a day, and no others", async () => {
    const names = ["aa/debuginfo", "bb/debuginfo", "aa/notes", "notes/debuginfo", "cache_clean_interval_s"];
    const cache = createTemporaryDirectory(Object.fromEntries(names.map((name) => [name, "86400"])));
    const setAge = (name: string, days: number) => {
      const time = Date.now() / 1000 - days * 86_400;
      utimesSync(join(cache, name), time, time);
    };
    for (const name of names) setAge(name, name.startsWith("bb") ? 6 : 8);
    const env = { DEBUGINFOD_URLS: (await serve(notFound)).url };
    const listRemoved = () => names.filter((name) => !existsSync(join(cache, name)));
    await findWithEnv(env, cache);
    expect(listRemoved()).toEqual(["aa/debuginfo"]);
    setAge("bb/debuginfo", 8);
    await findWithEnv(env, cache);
    expect(listRemoved()).toEqual(["aa/debuginfo"]);
  });
});
