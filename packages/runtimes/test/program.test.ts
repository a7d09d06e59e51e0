import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createTemporaryDirectory } from "@perfloom/testing";
import { beforeAll, expect, test } from "vitest";
import { inspectCommand, inspectProcess } from "../src/node/index.ts";

const SCRIPTS = {
  "cli.js": "#!/usr/bin/env -S node --no-warnings\n",
  "crlf.js": "#!/usr/bin/env node\r\n",
  "server.sh": '#!/bin/sh\ncd /srv\nexec 2>log\nif true; then\n  exec "$JAVACMD" -jar app.jar\nfi\n',
  "mixed.sh": "#!/bin/bash\nnode prepare.js\n./simulate\n",
  "loop.sh": "#!/bin/sh\nexec ./loop.sh\n",
  gosu: "#!/bin/sh\n",
  gradlew: "#!/bin/sh\n",
  "python3.12": "#!/bin/sh\necho perfloom 3.12 1 -O2 -fno-omit-frame-pointer\n",
  "tool.py": "#!./python3.12\n",
};

let cwd: string;
beforeAll(() => {
  cwd = createTemporaryDirectory({ ...SCRIPTS, "plain.txt": "" });
  for (const name of Object.keys(SCRIPTS)) chmodSync(join(cwd, name), 0o755);
  symlinkSync(process.execPath, join(cwd, "renamed"));
});

const inspect = (...command: string[]) => inspectCommand(command, { cwd, env: process.env });

test.each([
  [["node", "app.js"], "node"],
  [["./renamed"], "node"],
  [["./cli.js"], "node"],
  [["./crlf.js"], "node"],
  [["timeout", "-s", "INT", "5", "env", "A=1", "./cli.js"], "node"],
  [["./gosu", "node", "./gradlew"], "java"],
  [["sh", "-ec", "A=1 node app.js"], "node"],
  [["sh", "-c", "cd app && exec node app.js"], "node"],
  [["./server.sh"], "java"],
  [["sh", "-e", "server.sh"], "java"],
  [["./gradlew", "test"], "java"],
  [["ls", "node"], "native"],
  [["sh", "-c", "node a.js; ./simulate"], "native"],
  [["./mixed.sh"], "native"],
  [["./loop.sh"], "native"],
])("%j runs on %s", async (command, runtime) => {
  expect(await inspect(...command)).toEqual({ runtime });
});

test("a script's Python is queried for its capabilities", async () => {
  expect((await inspect("./tool.py")).python).toEqual({ version: "3.12", namesFunctions: true, framePointers: true });
});

test("what cannot be run is rejected", async () => {
  await expect(inspect("no-such-tool")).rejects.toThrow("cannot run no-such-tool: it is not on PATH");
  await expect(inspect("./plain.txt")).rejects.toThrow("no executable file");
  expect(() => inspectProcess(2 ** 30)).toThrow("there is none");
});

test("a running process is known by its executable", () => {
  expect(inspectProcess(process.pid).runtime).toBe("node");
});
