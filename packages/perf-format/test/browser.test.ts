import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, repositoryRoot, shell } from "@perfloom/testing";
import { describe, expect, it } from "vitest";
import { BUILD_SPIN, SPIN_C } from "./support.ts";

/** Loads the built packages as they are published, and posts what it read. */
const PAGE = `<!doctype html>
<script type="importmap">{ "imports": { "@perfloom/bytes": "/bytes/dist/index.js", "@perfloom/records": "/records/dist/index.js" } }</script>
<script type="module">
  async function read() {
    const { readPerfData } = await import("/perf-format/dist/index.js");
    const file = new File([await (await fetch("/zstd")).blob()], "perf.data");
    const results = [];
    for (const input of [file, (await fetch("/gzip")).body]) {
      const recording = await readPerfData(input);
      let period = 0n;
      for await (const sample of recording.samples()) period += sample.period;
      results.push({ period: Number(period), damage: recording.damage });
    }
    return results;
  }
  fetch("/result", { method: "POST", body: JSON.stringify(await read().catch(String)) });
</script>`;

const CHROMIUM_FLAGS = [
  "--headless",
  "--no-sandbox",
  "--disable-gpu",
  "--disable-background-networking",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

describe.skipIf(isMissingPrerequisite("chromium", "perf", "gcc"))("in a browser", () => {
  it("reads a zstd recording from a File, and gzipped from a stream", async () => {
    const directory = createTemporaryDirectory({ "spin.c": SPIN_C });
    const periods = shell(
      `${BUILD_SPIN}; ${PERF_RECORD} -g -z ./spin; perf script -i perf.data -G -F period`,
      directory,
    );
    const period = periods.split("\n").reduce((sum, line) => sum + Number(line), 0);
    const zstd = readFileSync(join(directory, "perf.data"));
    const fixed: Record<string, string | Buffer> = { "/": PAGE, "/zstd": zstd, "/gzip": gzipSync(zstd) };

    const server = createServer(async (request, response) => {
      const url = request.url ?? "/";
      if (url === "/result") server.emit("result", JSON.parse(await text(request)));
      const path = join(repositoryRoot, "packages", url);
      const isScript = /^\/[\w-]+\/dist\/[\w-]+\.js$/.test(url) && existsSync(path);
      response
        .setHeader("content-type", isScript ? "text/javascript" : "text/html")
        .end(isScript ? readFileSync(path) : fixed[url]);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    const browser = spawn("chromium", [...CHROMIUM_FLAGS, `--user-data-dir=${directory}/profile`, url], {
      stdio: "ignore",
      detached: true,
    });
    const exited = once(browser, "exit");
    try {
      const [result] = await once(server, "result", { signal: AbortSignal.timeout(120_000) });
      expect(period).toBeGreaterThan(0);
      expect(result).toEqual([
        { period, damage: [] },
        { period, damage: [] },
      ]);
    } finally {
      process.kill(-browser.pid!, "SIGKILL");
      await exited;
      server.close().closeAllConnections();
    }
  });
});
