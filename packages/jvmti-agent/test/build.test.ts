import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { createTemporaryDirectory, isMissingPrerequisite, run } from "@perfloom/testing";
import { describe, expect, test, vi } from "vitest";
import { buildAgent, jvmOptions } from "../src/index.ts";

const hidden = vi.hoisted(() => ({ headers: false }));
vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, existsSync: (path: string) => !(hidden.headers && path.endsWith("jvmti.h")) && fs.existsSync(path) };
});

describe.skipIf(isMissingPrerequisite("cc", "javac", "nm"))("buildAgent", () => {
  test("racing builds leave one library, free of warnings, which then needs no compiler", async () => {
    const env = { ...process.env, XDG_CACHE_HOME: createTemporaryDirectory(), CC: "cc -Wall -Wextra -Werror" };
    const [first, ...others] = await Promise.all([buildAgent({ env }), buildAgent({ env }), buildAgent({ env })]);
    expect(others).toEqual([first, first]);
    expect(dirname(first)).toBe(join(env.XDG_CACHE_HOME, "perfloom"));
    expect(readdirSync(dirname(first))).toEqual([basename(first)]);
    expect(run("nm", ["-D", first])).toMatch(/T Agent_OnAttach\n.* T Agent_OnLoad/);
    expect(await buildAgent({ env: { ...env, CC: "false" } })).toBe(first);
  });

  test.each([
    [{ PATH: "/nonexistent" }, "no-compiler", /cc was not found; install a C compiler/],
    [{ CC: "cc -nostdinc" }, "agent-build-failed", /error: .*stdio\.h.*libc6-dev/],
  ])("with %j it reports what to install, and leaves nothing", async (change, code, message) => {
    const cacheDir = createTemporaryDirectory();
    const javaHome = run("sh", ["-c", 'dirname "$(dirname "$(readlink -f "$(command -v javac)")")"']).trim();
    await expect(buildAgent({ cacheDir, javaHome, env: { ...process.env, ...change } })).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
    expect(readdirSync(cacheDir)).toEqual([]);
  });

  test("without the JDK's headers it reports what to install", async () => {
    hidden.headers = true;
    const failure = await buildAgent({ cacheDir: createTemporaryDirectory() }).catch((error) => error);
    hidden.headers = false;
    expect(failure).toMatchObject({ code: "no-jdk", message: expect.stringMatching(/jvmti\.h; install a JDK/) });
  });
});

test("jvmOptions rejects a path that the JVM would truncate", () => {
  expect(() => jvmOptions("/a=b/agent.so", "/out")).toThrow(/XDG_CACHE_HOME/);
});
