import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createTemporaryDirectory, isMissingPrerequisite, perfloom } from "@perfloom/testing";
import { expect, onTestFinished, test } from "vitest";

test.skipIf(isMissingPrerequisite("perf"))("record -p saves a running Node's scripts and source maps", async () => {
  const cwd = createTemporaryDirectory({
    "app.js": `function a(x){for(let i=0;i<100000;i++)x=x<<5^x>>3^i;return x}let s=1;for(let n=0;n<100;n++)s=a(s);console.log();for(;;)s=a(s);`,
    // Generated column 9 has name 0.
    "app.js.map": JSON.stringify({ version: 3, sources: ["app.ts"], names: ["original"], mappings: "SAAAA" }),
  });
  // V8 buffers its dump, but writes its perf map line by line.
  const node = spawn(process.execPath, ["--perf-basic-prof", "--no-turbo-inlining", "--no-maglev-inlining", "app.js"], {
    cwd,
  });
  onTestFinished(() => {
    node.kill();
    rmSync(`/tmp/perf-${node.pid}.map`, { force: true });
  });
  await once(node.stdout, "data");
  const options = { cwd, env: { HOME: cwd, XDG_CACHE_HOME: cwd } };
  const recorded = perfloom(["record", "-p", `${node.pid}`, "--", "sleep", "0.5"], options);
  expect(recorded.status, recorded.stderr).toBe(0);
  node.kill();
  for (const name of ["app.js", "app.js.map"]) rmSync(join(cwd, name));
  expect(perfloom(["convert", "-f", "folded", "-o", "-"], options).stdout).toMatch(/;original \d+$/m);
});
