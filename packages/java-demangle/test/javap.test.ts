import { readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTemporaryDirectory, findProgram, isMissingPrerequisite, run } from "@perfloom/testing";
import { expect, test } from "vitest";
import { demangleJava } from "../src/index.ts";

const MODIFIERS = /^(?:(?:public|protected|private|static|final|native|abstract|default|synchronized|strictfp) )*/;

/** The classes of java.base. Their Signature attributes are renamed, so that javap shows the erased types. */
function extractClasses(directory: string): string[] {
  const home = join(realpathSync(findProgram("javap")!), "../..");
  run(join(home, "bin/jimage"), [
    "extract",
    "--dir",
    directory,
    "--include",
    "regex:/java.base/.*",
    `${home}/lib/modules`,
  ]);
  const files = readdirSync(join(directory, "java.base"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".class") && name !== "module-info.class")
    .map((name) => join("java.base", name));
  for (const file of files) {
    const bytes = readFileSync(join(directory, file), "latin1");
    writeFileSync(join(directory, file), bytes.replace("\x01\x00\x09Signature", "\x01\x00\x09Signatur_"), "latin1");
  }
  return files;
}

/** Each method as an agent would name it, and as javap declares it. */
function* methodsIn(listing: string): Generator<{ signature: string; expected: string }> {
  let className = "";
  let declaration = "";
  for (const line of listing.split("\n")) {
    className = /^(?:\w+ )*?(?:class|interface) (\S+).*\{$/.exec(line)?.[1] ?? className;
    const descriptor = /^ {4}descriptor: (\(.*)/.exec(line)?.[1];
    if (descriptor) {
      const plain = declaration.replace("static {}", "void <clinit>()").replace(MODIFIERS, "").replace("...", "[]");
      const [, result, name, parameters] = /^(?:(\S+) )?([^ (]+)(\(.*\))/.exec(plain)!;
      const method = result ? name : "<init>";
      yield {
        signature: `L${className.replaceAll(".", "/")};${method}${descriptor}`,
        expected: `${result ?? "void"} ${className}.${method}${parameters}`,
      };
    }
    declaration = line.trim();
  }
}

test.skipIf(isMissingPrerequisite("javap"))("every method of java.base agrees with javap", () => {
  const cwd = createTemporaryDirectory();
  const listing = run("javap", ["-J-XX:TieredStopAtLevel=1", "-p", "-s", ...extractClasses(cwd)], { cwd });
  const methods = [...methodsIn(listing)];
  expect(methods.length).toBeGreaterThan(50_000);
  expect(methods).toHaveLength(listing.match(/descriptor: \(/g)!.length);
  const wrong = methods.filter(({ signature, expected }) => demangleJava(signature, { returnType: true }) !== expected);
  expect(wrong).toEqual([]);
});
