import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { getLibraries } from "@perfloom/firefox-writer";
import { loadProfile } from "@perfloom/pipeline";
import type { Profile } from "@perfloom/records";
import { createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, shell } from "@perfloom/testing";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Server, serveFirefox, serveProfile } from "../src/node/index.ts";
import { PROFILE } from "./profiles.ts";

const PROFILER_ORIGIN = "https://profiler.firefox.com";
const PROGRAM = `volatile long sink;
__attribute__((noinline)) void spin(void) { for (long i = 0; i < 100000000; i++) sink += i; }
int main(void) { spin(); return 0; }
`;

const servers: Server[] = [];
afterAll(() => Promise.all(servers.map((server) => server.close())));

async function track(starting: Promise<Server>): Promise<Server> {
  servers.push(await starting);
  return starting;
}

/** Unlike `fetch`, it sends `Host` and `path` as they are given. */
async function send({ port }: Server, path: string, headers: OutgoingHttpHeaders = {}, body?: string) {
  const outgoing = request({
    host: "127.0.0.1",
    port,
    path,
    headers,
    method: body === undefined ? "GET" : "POST",
    agent: false,
  });
  const [response] = (await once(outgoing.end(body), "response")) as [IncomingMessage];
  return { status: response.statusCode, headers: response.headers, body: await readText(response) };
}

function getSecretPath({ url }: Server): string {
  return `/${/[0-9a-f]{32}/.exec(decodeURIComponent(url))![0]}`;
}

describe("the server", () => {
  let server: Server;
  let base: string;
  beforeAll(async () => {
    server = await track(serveProfile(PROFILE));
    base = getSecretPath(server);
  });

  it("serves the page on loopback, also through a tunnel with another port", async () => {
    expect(server.url).toBe(`http://127.0.0.1:${server.port}${base}/`);
    // The kernel lists a listening socket as ADDRESS:PORT in hex, with the state 0A.
    const port = server.port.toString(16).toUpperCase().padStart(4, "0");
    expect(readFileSync("/proc/net/tcp", "utf8")).toContain(` 0100007F:${port} 00000000:0000 0A`);
    for (const Host of [`127.0.0.1:${server.port}`, "localhost:9000", "[::1]:9000"]) {
      const { status, body } = await send(server, `${base}/`, { Host, Origin: `http://${Host}` });
      expect([status, body.includes("sys_write")]).toEqual([200, true]);
    }
  });

  it("rejects a missing or wrong secret", async () => {
    const wrong = `/${"0".repeat(32)}/`;
    for (const path of ["/", "/source?binary=0&file=0", wrong, `${base.slice(0, -1)}/`, `${base}0/`, `/${base}/`]) {
      expect(await send(server, path), path).toMatchObject({ status: 403, body: expect.stringContaining("secret") });
    }
  });

  it("rejects a foreign Host or Origin", async () => {
    for (const Host of [
      "example.test",
      `example.test:${server.port}`,
      "localhost.example.test",
      "127.0.0.1.example.test",
    ]) {
      expect((await send(server, `${base}/`, { Host })).status, Host).toBe(403);
    }
    for (const Origin of ["http://example.test", "null", "http://127.0.0.1:1", PROFILER_ORIGIN]) {
      expect((await send(server, `${base}/`, { Origin })).status, Origin).toBe(403);
    }
  });

  it("has no other paths, and no rows but the profile's", async () => {
    for (const path of [
      "/../package.json",
      "/source?binary=0&file=99",
      "/source?binary=0&file=/src/main.c",
      "/disassembly?symbol=-1",
    ]) {
      expect((await send(server, base + path)).status, path).toBe(404);
    }
  });

  it("redirects the launch URL once", async () => {
    const path = new URL(server.launchUrl).pathname;
    expect(await send(server, path)).toMatchObject({ status: 303, headers: { location: server.url } });
    expect((await send(server, path)).status).toBe(403);
  });

  it("names a port that is in use", async () => {
    await expect(serveProfile(PROFILE, { port: server.port })).rejects.toThrow(`port ${server.port}: it is in use`);
  });
});

describe.skipIf(isMissingPrerequisite("perf", "gcc", "objdump"))("the code of a recording", () => {
  let directory: string;
  let profile: Profile;
  let binary: number;
  let file: number;
  let symbol: number;
  let expectedAddresses: number[];

  beforeAll(async () => {
    directory = createTemporaryDirectory({ "app.c": PROGRAM, "private.c": "confidential" });
    shell(`gcc -O1 -g app.c -o app && ${PERF_RECORD} ./app`, directory);
    profile = await loadProfile(join(directory, "perf.data"), { timeline: true });
    const func = profile.functions.name.indexOf("spin");
    [binary, file] = [profile.functions.binary[func]!, profile.functions.file[func]!];
    symbol =
      profile.locations.nativeSymbol[
        profile.locations.frame.findIndex((frame) => profile.frames.function[frame] === func)
      ]!;
    const listing = shell("objdump --disassemble=spin --no-show-raw-insn app", directory);
    expectedAddresses = Array.from(listing.matchAll(/^ +([0-9a-f]+):/gm), (match) => Number.parseInt(match[1]!, 16));
  });

  async function startFirefox(served: Profile) {
    const server = await track(serveFirefox(served));
    const { debugName, breakpadId: debugId } = getLibraries(served)[binary]!;
    const post = (path: string, fields: object) =>
      send(
        server,
        getSecretPath(server) + path,
        { Origin: PROFILER_ORIGIN },
        JSON.stringify({ debugName, debugId, ...fields }),
      );
    return { server, post };
  }

  it("is served to the viewer", async () => {
    const server = await track(serveProfile(profile));
    const get = async (path: string) => JSON.parse((await send(server, getSecretPath(server) + path)).body);
    expect((await get(`/source?binary=${binary}&file=${file}`)).text).toBe(PROGRAM);
    const { instructions } = await get(`/disassembly?symbol=${symbol}`);
    expect(instructions.map(({ address }: { address: number }) => address)).toEqual(expectedAddresses);
  });

  it("is served to the Firefox Profiler, with the profile", async () => {
    const { server, post } = await startFirefox(profile);
    const baseUrl = `http://127.0.0.1:${server.port}${getSecretPath(server)}`;
    expect(decodeURIComponent(server.url)).toBe(
      `${PROFILER_ORIGIN}/from-url/${baseUrl}/profile.json/?symbolServer=${baseUrl}`,
    );
    const { headers, body } = await send(server, `${getSecretPath(server)}/profile.json`, { Origin: PROFILER_ORIGIN });
    expect(headers["access-control-allow-origin"]).toBe(PROFILER_ORIGIN);
    const { stringArray, nativeSymbols } = JSON.parse(body).shared;
    const start = nativeSymbols.address[nativeSymbols.name.findIndex((name: number) => stringArray[name] === "spin")];

    expect(JSON.parse((await post("/source/v1", { file: join(directory, "app.c") })).body).source).toBe(PROGRAM);
    const { instructions } = JSON.parse((await post("/asm/v1", { startAddress: `0x${start.toString(16)}` })).body);
    expect(instructions.map(([offset]: [number]) => start + offset)).toEqual(expectedAddresses);
    expect((await post("/asm/v1", { startAddress: "0x1" })).status).toBe(404);
    expect((await post("/asm/v1", { padding: "x".repeat(70_000) })).status).toBe(413);
    expect((await send(server, `${getSecretPath(server)}/asm/v1`, {}, "{")).status).toBe(400);
    expect(
      (await send(server, `${getSecretPath(server)}/profile.json`, { Origin: "http://example.test" })).status,
    ).toBe(403);
  });

  it("excludes a path that no binary names, even if the profile does", async () => {
    const path = join(directory, "private.c");
    const altered = { ...profile, files: profile.files.with(file, path) };
    const viewer = await track(serveProfile(altered));
    const { body } = await send(viewer, `${getSecretPath(viewer)}/source?binary=${binary}&file=${file}`);
    expect(Object.keys(JSON.parse(body))).toEqual(["problem"]);
    for (const served of [profile, altered]) {
      const response = await (await startFirefox(served)).post("/source/v1", { file: path });
      expect([response.status, response.body.includes("confidential")]).toEqual([404, false]);
    }
  });
});
