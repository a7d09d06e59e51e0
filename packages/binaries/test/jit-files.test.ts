import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, mkdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import type { Binary, Origin } from "@perfloom/records";
import { createTemporaryDirectory } from "@perfloom/testing";
import { encodeDump, load } from "@perfloom/testing/jit-dumps";
import { describe, expect, onTestFinished, test } from "vitest";
import { localJitFiles } from "../src/jit/index.ts";

/** Above the kernel's largest pid, so that no process has it and no map is another run's. */
const PID = 5_000_000 + process.pid;
const OTHER_UID = 54321;
const isRoot = process.geteuid?.() === 0;

const dumpNamed = (name: string, time = 0n) => encodeDump([load(name, 0x100, 8, 1)], { time });
const touch = (path: string, secondsFromNow: number) => utimesSync(path, 0, Date.now() / 1000 + secondsFromNow);

/** Something that a recording made just now mapped. */
function recorded(kind: Binary["kind"], path: string, origin: Origin = {}, more: Partial<Binary> = {}): Binary {
  const mappedAt = Number(process.hrtime.bigint());
  return {
    kind,
    path,
    pid: PID,
    mappedAt,
    ...more,
    origin: { hostname: hostname(), writtenAt: Date.now(), ...origin },
  };
}

describe("dumps", () => {
  async function found(path: string, origin?: Origin, symfs?: string, more?: Partial<Binary>): Promise<string> {
    const dump = await localJitFiles({ symfs }).jitDump(recorded("jitdump", path, origin, more));
    return "problem" in dump ? dump.detail : dump.name(0);
  }

  test("are searched for under symfs, at the marker's path, and beside the recording", async () => {
    const original = join(createTemporaryDirectory({ "jit-1.dump": dumpNamed("original") }), "jit-1.dump");
    const path = join(createTemporaryDirectory({ "jit-1.dump": dumpNamed("beside") }), "perf.data");
    expect(await found(original, { path }, createTemporaryDirectory({ [original]: dumpNamed("symfs") }))).toBe("symfs");
    expect(await found(original, { path })).toBe("original");
    expect(await found(original, { path, hostname: "elsewhere" })).toBe("beside");
    expect(await found("/in/container/jit-1.dump", { path })).toBe("beside");
    expect(await found(original, { hostname: "elsewhere" })).toMatch(/on elsewhere; put jit-1.dump beside/);
  });

  test("of an earlier or a later process are rejected", async () => {
    const path = join(createTemporaryDirectory({ "jit-1.dump": dumpNamed("f") }), "jit-1.dump");
    touch(path, -86_400);
    expect(await found(path)).toMatch(/earlier process/);
    for (const time of [process.hrtime.bigint(), BigInt(Date.now() * 1000)]) {
      writeFileSync(path, dumpNamed("f", time));
      expect(await found(path)).toBe("f");
      expect(await found(path, { writtenAt: Date.now() - 5000 })).toMatch(/later process/);
    }
  });

  test("count for a copy of the recording that was begun as soon as it ended", async () => {
    const dump = join(createTemporaryDirectory({ "jit-1.dump": dumpNamed("f") }), "jit-1.dump");
    const copy = join(createTemporaryDirectory({ "copy.data": "" }), "copy.data");
    touch(dump, -0.3);
    const ago = (seconds: number) => Number(process.hrtime.bigint()) - seconds * 1e9;
    const origin = { path: copy, writtenAt: Date.now() + 100, lastSampleAt: ago(0) };
    expect(await found(dump, origin, undefined, { mappedAt: ago(0.8) })).toBe("f");
  });

  test.skipIf(!isRoot)("of another user count unless anyone could have put them there", async () => {
    const directory = createTemporaryDirectory({ "jit-1.dump": dumpNamed("f") });
    const path = join(directory, "jit-1.dump");
    chownSync(path, OTHER_UID, OTHER_UID);
    expect(await found(path)).toBe("f");
    chmodSync(directory, 0o1777);
    expect(await found(path)).toMatch(/another user/);
  });

  test("that are empty or no files are a problem, not a failure", async () => {
    const directory = createTemporaryDirectory({ "jit-1.dump": "" });
    mkdirSync(join(directory, "jit-2.dump"));
    expect(await found(join(directory, "jit-1.dump"))).toMatch(/is empty/);
    expect(await found(join(directory, "jit-2.dump"))).toMatch(/not a regular file/);
  });
});

describe("perf maps", () => {
  function writeMap(pid = PID): string {
    const path = `/tmp/perf-${pid}.map`;
    writeFileSync(path, "100 8 original\n");
    onTestFinished(() => rmSync(path));
    return path;
  }

  async function found(origin?: Origin, more?: Partial<Binary>, symfs?: string): Promise<string> {
    const map = await localJitFiles({ symfs }).perfMap(recorded("anonymous", "[anon]", origin, more));
    return "problem" in map ? map.detail : map.entries[0]!.name;
  }

  test("are searched for under symfs, in /tmp on the same host, and beside the recording", async () => {
    const original = writeMap();
    const path = join(createTemporaryDirectory({ [`perf-${PID}.map`]: "100 8 beside" }), "perf.data");
    expect(await found({ path }, {}, createTemporaryDirectory({ [original]: "100 8 symfs" }))).toBe("symfs");
    expect(await found({ path })).toBe("original");
    expect(await found({ path, hostname: "elsewhere" })).toBe("beside");
    expect(await found({ path: "/tmp/perf.data", hostname: "elsewhere" })).toMatch(/ran on elsewhere/);
  });

  test("of an earlier or a later process are rejected", async () => {
    const path = writeMap();
    touch(path, -86_400);
    expect(await found()).toMatch(/earlier process/);
    touch(path, 60);
    expect(await found()).toMatch(/later process/);
    // A process that perf attached to may write its map afterwards.
    expect(await found({}, { mappedAt: 0 })).toBe("original");
  });

  test("of a running process go by when it started", async () => {
    const child = spawn("sleep", ["60"]);
    onTestFinished(() => void child.kill());
    await once(child, "spawn");
    const attached = { pid: child.pid!, mappedAt: 0 };
    const path = writeMap(child.pid);
    expect(await found({ writtenAt: Date.now() + 100 }, attached)).toBe("original");
    expect(await found({ writtenAt: Date.now() - 5000 }, attached)).toMatch(/later process/);
    touch(path, -5);
    expect(await found({ writtenAt: Date.now() + 100 }, attached)).toMatch(/earlier process/);
  });

  test.skipIf(!isRoot)("of another user are rejected, unless the recording is theirs too", async () => {
    chownSync(writeMap(), OTHER_UID, OTHER_UID);
    expect(await found()).toMatch(/another user \(uid 54321\)/);
    expect(await found({ uid: OTHER_UID })).toBe("original");
  });
});

test("a script counts only if it cannot have changed since the recording", async () => {
  const path = join(createTemporaryDirectory({ "app.js": "original" }), "app.js");
  const read = (origin?: Origin, symfs?: string) =>
    localJitFiles({ symfs }).sourceText(path, recorded("jitdump", "/jit-1.dump", origin));
  touch(path, -1);
  expect(await read()).toBe("original");
  expect(await read({ hostname: "elsewhere" })).toBeUndefined();
  expect(await read({ hostname: "elsewhere" }, createTemporaryDirectory({ [path]: "copy" }))).toBe("copy");
  touch(path, 60);
  expect(await read()).toBeUndefined();
});
