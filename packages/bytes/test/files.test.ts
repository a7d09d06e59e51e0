import {
  chmodSync,
  existsSync,
  globSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { createTemporaryDirectory } from "@perfloom/testing";
import { expect, test } from "vitest";
import { openRegularFile, writeAtomically } from "../src/node/index.ts";

test("a failed write leaves the previous file, and nothing else", async () => {
  const directory = createTemporaryDirectory({ out: "previous" });
  const failing = writeAtomically(join(directory, "out"), async (file) => {
    await file.write("half");
    throw new Error("interrupted");
  });
  await expect(failing).rejects.toThrow("interrupted");
  expect(readdirSync(directory)).toEqual(["out"]);
  expect(readFileSync(join(directory, "out"), "utf8")).toBe("previous");
});

test("a replaced file keeps its permissions and the links to it", async () => {
  const directory = createTemporaryDirectory({ private: "previous" });
  chmodSync(join(directory, "private"), 0o600);
  symlinkSync("private", join(directory, "link"));
  await writeAtomically(join(directory, "link"), (file) => file.writeFile("later"));
  expect(lstatSync(join(directory, "link")).isSymbolicLink()).toBe(true);
  expect(statSync(join(directory, "private")).mode & 0o777).toBe(0o600);
  expect(readFileSync(join(directory, "private"), "utf8")).toBe("later");
});

test("only regular files are opened, and failures name the fix", () => {
  const directory = createTemporaryDirectory();
  expect(() => openRegularFile(directory)).toThrow("it is not a regular file");
  expect(() => openRegularFile(join(directory, "none"))).toThrow(/none: no such file or directory; check the path$/);
});

test("a file that is replaced between reads is not read as if it were the same", async () => {
  const directory = createTemporaryDirectory({ binary: "first", rebuilt: "other" });
  const file = openRegularFile(join(directory, "binary"));
  expect(Buffer.from(file.read(1, 3)).toString()).toBe("irs");
  renameSync(join(directory, "rebuilt"), join(directory, "binary"));
  expect(Buffer.from(file.read(1, 3)).toString()).toBe("irs");
  await setImmediate();
  expect(() => file.read(1, 3)).toThrow("changed while it was being read");
});

test("reading many files holds few descriptors, and none after a turn of the event loop", async () => {
  const names = Array.from({ length: 100 }, (_, index) => `file-${index}`);
  const directory = createTemporaryDirectory(Object.fromEntries(names.map((name) => [name, name])));
  const countDescriptors = () =>
    globSync("/proc/self/fd/*").filter((link) => existsSync(link) && readlinkSync(link).startsWith(directory)).length;
  const files = names.map((name) => openRegularFile(join(directory, name)));
  for (let pass = 0; pass < 2; pass++) {
    expect(files.map((file) => Buffer.from(file.read(0, file.byteLength)).toString())).toEqual(names);
  }
  expect(countDescriptors()).toBeGreaterThan(0);
  expect(countDescriptors()).toBeLessThan(10);
  await setImmediate();
  expect(countDescriptors()).toBe(0);
});

test("a dangling link is kept, and its target is created", async () => {
  const directory = createTemporaryDirectory();
  symlinkSync("target", join(directory, "link"));
  await writeAtomically(join(directory, "link"), (file) => file.writeFile("content"));
  expect(readFileSync(join(directory, "target"), "utf8")).toBe("content");
});

test.skipIf(process.getuid!() !== 0)("another user's writable file keeps its owner", async () => {
  const directory = createTemporaryDirectory({ shared: "previous and longer" });
  chmodSync(directory, 0o777);
  chmodSync(join(directory, "shared"), 0o666);
  process.seteuid!(1234);
  await writeAtomically(join(directory, "shared"), (file) => file.writeFile("new")).finally(() => process.seteuid!(0));
  expect(statSync(join(directory, "shared")).uid).toBe(0);
  expect([readdirSync(directory), readFileSync(join(directory, "shared"), "utf8")]).toEqual([["shared"], "new"]);
});
