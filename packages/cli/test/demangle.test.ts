import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cliPath, isMissingPrerequisite, perfloom, run } from "@perfloom/testing";
import { expect, test } from "vitest";

const filter = (input: string | Buffer) =>
  spawnSync(process.execPath, [cliPath, "demangle"], { input, maxBuffer: 2 ** 26 }).stdout;

test("demangles its arguments, a line each", () => {
  const names = ["La/B;m([Ljava/lang/String;I)J", "_ZN2ns3addEii", "_RNvCs1234_7mycrate4main", "main", "_Zork"];
  expect(perfloom(["demangle", ...names])).toEqual({
    status: 0,
    stdout: "a.B.m(java.lang.String[], int)\nns::add(int, int)\nmycrate::main\nmain\n_Zork\n",
    stderr: "",
  });
  expect(perfloom(["demangle", "--return-type", "La/B;m()[J"]).stdout).toBe("long[] a.B.m()\n");
});

test.each([
  ["  7f10 La/B;m(I)V+0x1c (jit-1.dump)\n", "  7f10 a.B.m(int)+0x1c (jit-1.dump)\n"],
  ["Launcher;La/B;<init>()V;La/B;s()Ljava/lang/String;;_Z1fv 12\n", "Launcher;a.B.<init>();a.B.s();f() 12\n"],
  ["La/B;m()V_[j] LSpec;adds two (small) numbers()V\n", "a.B.m()_[j] Spec.adds two (small) numbers()\n"],
  ["«Lgröße/数据;𝒳()V»\n", "«größe.数据.𝒳()»\n"],
  ["\ufeff_Z1fv\r\n\r\ncall <_Z1fv@plt>, in _Z1fv.  ", "\ufefff()\r\n\r\ncall <f()@plt>, in f().  "],
  ["URLa/B;m()V my_Z1fv La/B;m()Void Ljava/lang/String;\n", "URLa/B;m()V my_Z1fv La/B;m()Void Ljava/lang/String;\n"],
])("filters %j", (input, output) => {
  expect(filter(input).toString()).toBe(output);
});

test("leaves every other byte alone, in lines of any length", () => {
  const junk = Buffer.from([...Array(256).keys()]).toString("latin1");
  const text = (name: string) => Buffer.from(`${junk} ${`${name} `.repeat(300_000)}${junk}`, "latin1");
  expect(filter(text("La/B;m(I)V")).equals(text("a.B.m(int)"))).toBe(true);
});

test("answers a line before the next arrives, even one that comes in pieces", async () => {
  const child = spawn(process.execPath, [cliPath, "demangle"]);
  child.stdin.write("_Z1fv\nLa/B;m(");
  expect(String(await once(child.stdout, "data"))).toBe("f()\n");
  child.stdin.end("I)V\n");
  expect(String(await once(child.stdout, "data"))).toBe("a.B.m(int)\n");
});

test.skipIf(isMissingPrerequisite("c++filt"))("agrees with c++filt on a listing", () => {
  const input = "0010 T _ZNK3geo5Shape4areaEv\n0020 W _ZN3geo3BoxIdEC2ERKS1_\n     U _Znwm@GLIBCXX_3.4\n";
  expect(filter(input).toString()).toBe(run("c++filt", [], { input }));
});
