import { createTemporaryDirectory } from "@perfloom/testing";
import { expect, test } from "vitest";
import { readLaunchText } from "../src/launch/launchers.ts";

test("the launch text has the npm scripts that run, and no others", () => {
  const scripts = { prestart: "hook", start: "npm run serve", serve: "gosu app node .", deploy: "cd /srv" };
  const context = { cwd: createTemporaryDirectory({ "package.json": JSON.stringify({ scripts }) }), env: process.env };
  expect(readLaunchText(["npm", "start"], context)).toBe("npm start\nnpm run serve\nhook\ngosu app node .");
});

test("the launch text has a shell script without its comments", () => {
  const context = { cwd: createTemporaryDirectory({ "run.sh": "# su app\ncd /srv" }), env: process.env };
  expect(readLaunchText(["env", "sh", "-e", "run.sh"], context)).toBe("env sh -e run.sh\n\ncd /srv");
});
