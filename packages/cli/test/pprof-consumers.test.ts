import {
  createTemporaryDirectory,
  isMissingPrerequisite,
  PERF_RECORD,
  perfloom,
  run,
  runUnchecked,
  shell,
} from "@perfloom/testing";
import { describe, expect, test } from "vitest";

const GO = process.env.NEWEST_GO ?? "NEWEST_GO";

describe.skipIf(isMissingPrerequisite("perf", "gcc", "ld.lld", GO))("the newest Go", () => {
  // The padding keeps every sampled address out of the code segment's first page.
  const C_SOURCE = `__asm__(".text\\n.skip 20000");
volatile long sink;
__attribute__((noinline)) void spin(void) { for (long i = 0; i < 100000000; i++) sink += i; }
int main(void) { spin(); return 0; }`;

  test.each(["-pie -fPIE", "-pie -fPIE -fuse-ld=lld", "-no-pie"])("disassembles a program built with %s", (flags) => {
    const cwd = createTemporaryDirectory({ "app.c": C_SOURCE });
    shell(`gcc -O1 -g ${flags} app.c -o app; ${PERF_RECORD} ./app`, cwd);
    perfloom(["convert", "-f", "pprof", "--focus", "spin"], { cwd });
    const [{ rows }] = JSON.parse(perfloom(["report", "--json"], { cwd }).stdout).events;
    const listing = run(GO, ["tool", "pprof", "-sample_index=samples", "-disasm=spin", "profile.pb.gz"], { cwd });
    expect(rows[0].name).toBe("spin");
    expect(listing).toMatch(new RegExp(`ROUTINE =+ spin\\n +${rows[0].samples} `));
  });

  test("inlines a hot call with -pgo", () => {
    // `mix` exceeds the default inlining budget.
    const source = `package main
func mix(x uint64) uint64 {
${"\tx = x*31 + x>>7 ^ 5\n".repeat(20)}\treturn x
}
func main() {
	x := uint64(1)
	for i := 0; i < 10000000; i++ {
		x = mix(x)
	}
	println(x)
}
`;
    const cwd = createTemporaryDirectory({ "main.go": source });
    const compile = (...flags: string[]) => {
      const { status, stdout, stderr } = runUnchecked(GO, ["tool", "compile", "-p=main", "-m", ...flags, "main.go"], {
        cwd,
      });
      expect(status, stdout + stderr).toBe(0);
      return stdout;
    };
    run(GO, ["build", "-o", "app", "main.go"], { cwd });
    // `mix` sets up no frame pointer.
    shell(`${PERF_RECORD} --call-graph dwarf,1024 ./app`, cwd);
    expect(perfloom(["convert", "-o", "cpu.pgo"], { cwd }).status).toBe(0);
    // `go build -pgo` runs these two tools, for every package of the standard library too.
    run(GO, ["tool", "preprofile", "-i", "cpu.pgo", "-o", "edges"], { cwd });
    expect(compile()).not.toContain("inlining call to mix");
    expect(compile("-pgoprofile=edges")).toContain("inlining call to mix");
  });
});
