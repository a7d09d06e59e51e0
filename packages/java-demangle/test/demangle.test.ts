import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { demangleJava, parseJavaMethod } from "../src/index.ts";

describe("demangleJava", () => {
  test.each([
    ["Ljava/lang/StringLatin1;equals([B[B)Z", "boolean", "java.lang.StringLatin1.equals(byte[], byte[])"],
    ["LA;m(BCDFIJSZ)[[J", "long[][]", "A.m(byte, char, double, float, int, long, short, boolean)"],
    ["Ljava/util/Map$Entry;getKey()Ljava/lang/Object;", "java.lang.Object", "java.util.Map$Entry.getKey()"],
    ["LA;<clinit>()V", "void", "A.<clinit>()"],
    ["LA;lambda$main$0(LL;LI;)LV;", "V", "A.lambda$main$0(L, I)"],
    ["Lp/T$$Lambda.0x0000000047040210;run()V", "void", "p.T$$Lambda.0x0000000047040210.run()"],
    ["Lgröße/数据;𝒳(Lé;)V", "void", "größe.数据.𝒳(é)"],
    ["LSpec;adds (in place)(I)V", "void", "Spec.adds (in place)(int)"],
    // perf 6.1 gets these four wrong: it drops the dot, or loses or moves the brackets.
    ["Ljava/lang/Object;<init>()V", "void", "java.lang.Object.<init>()"],
    ["LA;_x()V", "void", "A._x()"],
    ["LA;m([Ljava/lang/String;)V", "void", "A.m(java.lang.String[])"],
    ["LA;m([Ljava/lang/String;I)V", "void", "A.m(java.lang.String[], int)"],
  ])("%s", (signature, result, call) => {
    expect(demangleJava(signature)).toBe(call);
    expect(demangleJava(signature, { returnType: true })).toBe(`${result} ${call}`);
  });

  test.each([
    "",
    "Interpreter",
    "LazyCompile:*main /app/a.js:1",
    "_ZN1a1bEv",
    "Ljava/lang/String;",
    "L;m()V",
    "La//b;m()V",
    "LA;()V",
    "LA;m()",
    "LA;m(V)V",
    "LA;m()[V",
    "LA;m([)V",
    "LA;m(LB)V",
    "LA;m(Q)V",
    "LA;m()VV",
    "LA;m()V\n",
    "LA;<m>()V",
    "LA;a/b()V",
    `LA;m(${"[".repeat(256)}I)V`,
  ])("leaves %j alone", (name) => {
    expect(parseJavaMethod(name)).toBeUndefined();
    expect(demangleJava(name, { returnType: true })).toBe(name);
  });

  test.each(["(L", "a/", "(", "[", ";"])("gets through a long run of %j", (piece) => {
    for (const name of [`LA;m${piece.repeat(90_000)}`, `L${piece.repeat(90_000)}`, `LA;m(L${piece.repeat(5e6)}`]) {
      expect(demangleJava(name)).toBe(name);
    }
  });
});

test("parseJavaMethod gives back the parts that a signature was made of", async () => {
  const identifier = fc.string({ unit: fc.constantFrom(..."LVIBa$_0é数"), minLength: 1 });
  const classType = fc.array(identifier, { minLength: 1 }).map((parts) => [parts.join("."), `L${parts.join("/")};`]);
  const element = fc.oneof(classType, fc.constantFrom(["long", "J"], ["boolean", "Z"], ["byte", "B"]));
  const type = fc.tuple(element, fc.nat(3)).map(([[name, code], dimensions]) => ({
    parsed: { name, dimensions },
    code: "[".repeat(dimensions) + code,
  }));
  await fc.assert(
    fc.property(classType, identifier, fc.array(type), type, ([className, owner], methodName, parameters, result) => {
      const signature = `${owner}${methodName}(${parameters.map(({ code }) => code).join("")})${result.code}`;
      expect(parseJavaMethod(signature)).toEqual({
        className,
        methodName,
        parameters: parameters.map(({ parsed }) => parsed),
        returnType: result.parsed,
      });
    }),
  );
});
