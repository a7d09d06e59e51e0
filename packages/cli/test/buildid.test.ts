import { createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, perfloom, run, shell } from "@perfloom/testing";
import { beforeAll, describe, expect, it } from "vitest";

describe.skipIf(isMissingPrerequisite("gcc", "perf"))("perfloom buildid", () => {
  let cwd: string;
  beforeAll(() => {
    cwd = createTemporaryDirectory({ "app.c": "int main() { for (volatile long i = 0; i < 100000000; i++); }" });
    shell(
      `gcc -g -Wl,--build-id=0x${"ab".repeat(20)} app.c -o app; gcc -Wl,--build-id=none app.c -o bare
      ${PERF_RECORD} -o perf.data ./app; mkdir store; mv app store/copy`,
      cwd,
    );
  });

  it("prints the ids of binaries, and goes on after a file that is none", () => {
    const { status, stdout, stderr } = perfloom(["buildid", "store/copy", "app.c", "absent", "bare"], { cwd });
    expect(stdout).toBe(`${"ab".repeat(20)}  store/copy\n(none)  bare\n`);
    expect(stderr.trimEnd().split("\n")).toEqual([
      expect.stringMatching(/^perfloom: .*app\.c: it is not an ELF file/),
      expect.stringMatching(/^perfloom: .*absent: no such file/),
    ]);
    expect(status).toBe(1);
  });

  it("lists the ids that perf lists for a recording", () => {
    const { files } = JSON.parse(perfloom(["buildid", "--json"], { cwd }).stdout);
    const ours = files[0].binaries.map(({ id, path }: { id: string; path: string }) => `${id} ${path}`);
    expect(ours).toEqual(expect.arrayContaining(run("perf", ["buildid-list", "-f"], { cwd }).trim().split("\n")));
  });

  it("prints where each binary was found, or that it was not", () => {
    const lineOfApp = (...flags: string[]) =>
      /^abab.*$/m.exec(perfloom(["buildid", "perf.data", ...flags], { cwd }).stdout)?.[0];
    expect(lineOfApp()).toContain("not found: the file is not there");
    expect(lineOfApp("--debug-dir", "store")).toContain(`at ${cwd}/store/copy, with debug data`);
  });
});
