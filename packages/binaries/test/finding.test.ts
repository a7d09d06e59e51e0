import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { localBinaries } from "@perfloom/binaries";
import { createTemporaryDirectory, isMissingPrerequisite, shell } from "@perfloom/testing";
import { describe, expect, it, onTestFinished } from "vitest";
import { verifyFileIdentity } from "../src/find/file-identity.ts";
import { openNamedElf } from "../src/find/found-file.ts";
import { OverwriteEvidence } from "../src/find/overwrite-evidence.ts";
import { resolveInRoot } from "../src/symfs.ts";
import { buildApp, createMappedBinary, createOrigin, find, findNameAt, ID, mustFind, OTHER_ID } from "./helpers.ts";

const ID_PATH = `.build-id/00/${ID.slice(2)}`;
const linkIntoCache = (id: string) => `mkdir -p "cache$PWD/app/${id}"; ln app "cache$PWD/app/${id}/elf"`;

describe.skipIf(isMissingPrerequisite("gcc", "objdump"))("with a build id", () => {
  it("takes the file at the recorded path, from any host, and gives its code", async () => {
    const { path, offset } = buildApp();
    const image = await mustFind({
      path: `${path} (deleted)`,
      buildId: ID,
      origin: { hostname: "other", writtenAt: 1 },
    });
    expect(await findNameAt(image, offset)).toBe("work");
    expect([...image.code(image.addressOf(offset)!, 4)]).toEqual([...readFileSync(path).subarray(offset, offset + 4)]);
    expect(image.addressOf(2 ** 30)).toBeUndefined();
  });

  it("reports what is wrong with the file there", async () => {
    const { directory } = buildApp("head -c 100 app > truncated; mkfifo fifo; objcopy -R .note.gnu.build-id app none");
    const expected = {
      app: "changed",
      none: "changed",
      truncated: "spoiled",
      "app.c": "spoiled",
      fifo: "missing",
      "a\0": "missing",
    };
    for (const [name, problem] of Object.entries(expected)) {
      expect(await find({ path: join(directory, name), buildId: OTHER_ID }), name).toMatchObject({ problem });
    }
    expect(await find({ buildId: "../../x" })).toMatchObject({ problem: "unverified" });
  });

  it.each([
    ["perf's cache", `mkdir -p s/.build-id/00 s/x; cp app s/x/elf; ln -s ../../x s/${ID_PATH}`, "perfCache"],
    ["an old perf's cache", `mkdir -p s/.build-id/00; cp app s/${ID_PATH}`, "perfCache"],
    ["debuginfod's cache", `mkdir -p s/${ID}; cp app s/${ID}/executable`, "debuginfodCache"],
    [
      "a debug directory with a loop",
      "mkdir -p s/a/b t; ln -s .. s/a/up; ln -s ../../t s/a/t; mkfifo s/f; cp app t/x.txt",
      "debugDirs",
    ],
    ["a flat symfs", "mkdir s; cp app s", "symfs"],
    ["a named file", "cp app s", "files"],
  ])("finds it in %s after a rebuild", async (_, script, option) => {
    const { directory, path, offset } = buildApp(`${script}; gcc -Dwork=impostor -O1 app.c -o app`);
    const store = join(directory, "s");
    const image = await mustFind({ path, buildId: ID }, { [option]: /Dirs|files/.test(option) ? [store] : store });
    expect(await findNameAt(image, offset)).toBe("work");
  });

  it("finds an archive that was extracted beside the recording, by an id that old perf padded", async () => {
    const entry = ".build-id/01/23456789abcdef";
    const { directory, offset } = buildApp(
      `mkdir -p ${entry}; mv app ${entry}/elf`,
      "-Wl,--build-id=0x0123456789abcdef",
    );
    const image = await mustFind({
      buildId: "0123456789abcdef".padEnd(40, "0"),
      origin: { path: join(directory, "perf.data") },
    });
    expect(await findNameAt(image, offset)).toBe("work");
  });

  it("prefers an intact copy to a truncated one", async () => {
    const { directory, path } = buildApp("mkdir s; cp app s/copy; truncate -s -100 app");
    expect((await mustFind({ path, buildId: ID }, { debugDirs: [join(directory, "s")] })).path).toBe(
      join(directory, "s/copy"),
    );
    expect((await mustFind({ path, buildId: ID })).problems).toMatchObject([{ problem: "spoiled" }]);
  });

  it("names code from a debug file alone", async () => {
    const { directory, path, offset } = buildApp(
      "objcopy --only-keep-debug app symbols; rm app",
      `-no-pie -Wl,--build-id=0x${ID}`,
    );
    const image = await mustFind({ path, buildId: ID }, { debugDirs: [directory] });
    expect(await findNameAt(image, offset)).toBe("work");
    expect(image.code(image.addressOf(offset)!, 4)).toHaveLength(0);
    expect((await image.frameSections()).ehFrame).toBeUndefined();
    expect(image.problems).toMatchObject([{ problem: "missing" }]);
  });

  it("reads a binary once for all processes and recordings", async () => {
    const { path } = buildApp();
    const binaries = localBinaries();
    const first = await binaries.image({ kind: "elf", path, buildId: ID, pid: 1, origin: { path: "/a" } });
    expect(await binaries.image({ ...createMappedBinary(path), pid: 2 })).toBe(first);
  });

  it("rejects the id that perf read from a file written after the mapping", async () => {
    const { directory, path } = buildApp("touch perf.data");
    const binary = { ...createMappedBinary(path), buildId: OTHER_ID };
    shell(`gcc -Wl,--build-id=0x${OTHER_ID} app.c -o new; mv new app`, directory);
    const origin = { ...createOrigin(), path: join(directory, "perf.data") };
    expect(await find({ ...binary, origin })).toMatchObject({ problem: "changed" });
    await mustFind({ ...createMappedBinary(path), buildId: OTHER_ID, origin });
  });

  it("tells a file written just before its mapping from one written just after", async () => {
    const { directory, path } = buildApp("touch perf.data; sleep 0.02; cp app copy; cp copy app");
    const binary = { ...createMappedBinary(path), buildId: ID };
    const ending = { ...createOrigin(), path: join(directory, "perf.data"), writtenAt: statSync(path).mtimeMs + 100 };
    const lasting = (ms: number) => ({ ...binary, origin: { ...ending, lastSampleAt: binary.mappedAt! + ms * 1e6 } });
    await mustFind(lasting(90));
    expect(await find(lasting(150))).toMatchObject({ problem: "changed" });
  });

  it("rejects the id that perf read from the host's file after a container had exited", async () => {
    const { directory, path } = buildApp(
      `mkdir -p "root$PWD"; gcc -Wl,--build-id=0x${OTHER_ID} app.c -o "root$PWD/app"; sleep 0.02; touch perf.data`,
    );
    const symfs = join(directory, "root");
    const origin = { ...createOrigin(), path: join(directory, "perf.data") };
    const binary = { ...createMappedBinary(join(symfs, path)), path, origin };
    expect(await find({ ...binary, buildId: ID })).toMatchObject({ problem: "changed" });
    expect(await find({ ...binary, buildId: ID }, { symfs })).toMatchObject({ buildId: OTHER_ID });
    expect(await find({ ...binary, buildId: OTHER_ID }, { debugDirs: [symfs] })).toMatchObject({ buildId: OTHER_ID });
  });
});

describe.skipIf(isMissingPrerequisite("gcc", "objdump"))("with no build id", () => {
  it("takes a file that is untouched, or that perf has linked into its cache since", async () => {
    const { directory, path, offset } = buildApp();
    const binary = createMappedBinary(path);
    expect(await findNameAt(await mustFind(binary), offset)).toBe("work");
    await setTimeout(20);
    shell(`${linkIntoCache(ID)}; cp -p app backup`, directory);
    expect(await findNameAt(await mustFind(binary, { perfCache: join(directory, "cache") }), offset)).toBe("work");
  });

  it.each([
    ["before the overwrite", `${linkIntoCache(ID)}; cp -p other app; rm other`],
    ["after the overwrite", `cp -p other app; ${linkIntoCache(OTHER_ID)}`],
    ["twice", `${linkIntoCache(ID)}; cp -p other app; rm other; ${linkIntoCache(OTHER_ID)}`],
    ["never", "cp -p other app; rm other"],
  ])("rejects a file that cp -p overwrote, and that perf linked %s", async (_, change) => {
    const { directory, path } = buildApp(`gcc -O1 -g -Wl,--build-id=0x${OTHER_ID} app.c -o other`);
    const binary = createMappedBinary(path);
    await setTimeout(20);
    shell(change, directory);
    expect(await find(binary, { perfCache: join(directory, "cache") })).toMatchObject({ problem: "changed" });
  });

  it("takes an installed file whose links another user's cache may have changed, unless it is a copy", async () => {
    const { directory, path } = buildApp(`gcc -O1 -g -Wl,--build-id=0x${OTHER_ID} app.c -o other`);
    const binary = { ...createMappedBinary(path), path: "/usr/local/bin/app" };
    const verify = () => verifyFileIdentity(openNamedElf(path, "a program"), binary, new OverwriteEvidence(directory));
    await setTimeout(20);
    shell("ln app cached; rm cached", directory);
    expect(verify()).toBeUndefined();
    shell("cp -p other app", directory);
    expect(verify()).toMatchObject({ problem: "changed" });
  });

  it("needs symfs after chmod, which leaves the same timestamps as cp -p", async () => {
    const { directory, path, offset } = buildApp();
    const binary = createMappedBinary(path);
    await setTimeout(20);
    shell("chmod 700 app", directory);
    expect(await find(binary)).toMatchObject({ problem: "changed", detail: expect.stringContaining("ctime") });
    expect(await findNameAt(await mustFind(binary, { symfs: "/" }), offset)).toBe("work");
  });

  it.each([
    ["rebuilt", "gcc app.c -o app"],
    ["upgraded, with an old time", "cp app new; touch -d 2001-01-01 new; mv new app"],
    ["overwritten, with an old time", "cp -p older app"],
    ["swapped for an older file", "ln older link; mv older app"],
  ])("rejects a file that was %s", async (_, change) => {
    const { directory, path } = buildApp("cp app older; touch -d 2001-01-01 older");
    const binary = createMappedBinary(path);
    await setTimeout(20);
    shell(change, directory);
    expect(await find(binary)).toMatchObject({ problem: "changed" });
  });

  it("does not hold a late change of links or permissions against a packaged file", async () => {
    const path = realpathSync("/bin/sh");
    const { mtimeMs, birthtimeMs } = statSync(path);
    // dpkg renames a file into place after it has written it, so its change time is the later one.
    await mustFind({ path, origin: { ...createOrigin(), writtenAt: Math.max(mtimeMs, birthtimeMs) } });
  });

  it("goes by the time of the mapping for a stream or a copied recording", async () => {
    const { path } = buildApp();
    const now = createMappedBinary(path);
    for (const writtenAt of [undefined, Date.now() + 60_000]) {
      const origin = { ...createOrigin(), writtenAt };
      await mustFind({ ...now, origin });
      expect(await find({ ...now, origin, mappedAt: now.mappedAt! * 0.9 })).toMatchObject({ problem: "changed" });
    }
  });

  it("rejects the file for another host, a container, or a mapping that was deleted or replaced", async () => {
    const binary = createMappedBinary(buildApp().path);
    expect(await find({ ...binary, origin: { hostname: "other" } })).toMatchObject({ problem: "unverified" });
    expect(await find({ ...binary, inode: { major: 0, minor: 99, number: 7 } })).toMatchObject({ problem: "changed" });
    expect(await find({ ...binary, path: `${binary.path} (deleted)` })).toMatchObject({ problem: "missing" });
    expect(await find({ ...binary, replaced: true })).toMatchObject({ problem: "changed" });
  });

  it("lets the inode stand in for the host name that a killed perf did not write", async () => {
    const binary = { ...createMappedBinary(buildApp().path), origin: {} };
    await mustFind(binary);
    expect(await find({ ...binary, inode: undefined })).toMatchObject({ problem: "unverified" });
  });

  it("trusts symfs and named files", async () => {
    const { directory, path, offset } = buildApp("mkdir -p root/usr/bin; cp app root/usr/bin; ln -s /usr/bin root/bin");
    const binary = { path: "/bin/app", origin: { hostname: "other", writtenAt: 1 } };
    expect(await findNameAt(await mustFind(binary, { symfs: join(directory, "root") }), offset)).toBe("work");
    expect(await findNameAt(await mustFind(binary, { files: [path] }), offset)).toBe("work");
    expect(await find({ ...binary, path: "/bin/else" }, { files: [path] })).toMatchObject({ problem: "missing" });
  });
});

describe.skipIf(isMissingPrerequisite("gcc"))("a process that still runs", () => {
  it("gives its program after that was deleted", async () => {
    const directory = createTemporaryDirectory({
      "a.c": `#include <unistd.h>\nint main() { write(1, "x", 1); pause(); }`,
    });
    shell(`gcc -Wl,--build-id=0x${ID} a.c -o app`, directory);
    const path = join(directory, "app");
    const { size } = statSync(path);
    const child = spawn(path);
    onTestFinished(() => void child.kill());
    await once(child.stdout, "data");
    shell("rm app", directory);
    const { inode, origin } = createMappedBinary(`/proc/${child.pid}/exe`);
    for (const evidence of [{ buildId: ID }, { inode, origin }]) {
      const image = await mustFind({ path: `${path} (deleted)`, pid: child.pid, ...evidence });
      expect(statSync(image.path).size).toBe(size);
    }
    expect(await find({ path, pid: child.pid, buildId: OTHER_ID })).toMatchObject({ problem: "missing" });
  });
});

it("keeps links and .. inside a root", () => {
  const root = join(createTemporaryDirectory({ "root/etc/passwd": "", "root/a/b/file": "", outside: "" }), "root");
  shell("ln -s /etc abs; ln -s ../../../etc a/up; ln -s loop loop; ln -s a/b deep", root);
  for (const path of ["/abs/passwd", "/a/up/passwd", "/../../etc/./passwd", "/deep/../../etc/passwd"]) {
    expect(resolveInRoot(root, path)).toBe(join(root, "etc/passwd"));
  }
  for (const path of ["/loop", "/../outside", "/a\0"]) expect(resolveInRoot(root, path)).toBeUndefined();
});

it("fails at once on an option that names a missing or wrong file", () => {
  const directory = createTemporaryDirectory({ text: "hello\n", zeros: "0000000000000000 T _text\n" });
  const [absent, text, zeros] = ["absent", "text", "zeros"].map((name) => join(directory, name)) as [
    string,
    string,
    string,
  ];
  for (const [options, message] of [
    [{ symfs: absent }, /absent: no such file/],
    [{ debugDirs: [text] }, /text as a directory of debug files: it is not a directory/],
    [{ files: [text] }, /text: it is not an ELF file/],
    [{ vmlinux: "/bin/sh" }, /no symbol _text/],
    [{ kallsyms: absent }, /absent: no such file/],
    [{ kallsyms: directory }, /name a file/],
    [{ kallsyms: "/bin/sh" }, /no lines of address/],
    [{ kallsyms: zeros }, /addresses are zero; copy/],
  ] as const) {
    expect(() => localBinaries(options)).toThrow(message);
  }
});
