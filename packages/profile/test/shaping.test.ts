import { anyStacks, createProfile, listStacks, type TestStack } from "@perfloom/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type ShapeOptions, shapeProfile, shapeProfiles, shortName, summarize } from "../src/index.ts";

/** The cost and samples of each distinct event, thread and list of names and lines. */
function plainly(stacks: TestStack[]): Map<string, number[]> {
  const sums = new Map<string, number[]>();
  for (const { event, thread, frames, weight, count } of stacks) {
    const key = [event, thread, ...frames.map(({ name, line }) => `${name}:${line}`)].join(";");
    const [cost = 0, samples = 0] = sums.get(key) ?? [];
    sums.set(key, [cost + weight, samples + count!]);
  }
  return sums;
}

const namesLeft = (stacks: string[], options: ShapeOptions) =>
  listStacks(shapeProfile(createProfile(stacks), options)).map(({ frames }) =>
    frames.map(({ name }) => name).join(";"),
  );

describe("shapeProfile", () => {
  test("returns its input when nothing is asked", () => {
    const profile = createProfile("a;b");
    expect(shapeProfile(profile)).toBe(profile);
    expect(shapeProfile(profile, { focus: [], foldInlined: false, drop: undefined })).toBe(profile);
  });

  test("does to a profile what a plain filter does to its stacks, and leaves the input alone", async () => {
    const anyChoice = fc.option(fc.nat(), { nil: undefined, freq: 2 });
    const anyOptions = fc.tuple(anyChoice, anyChoice, fc.boolean(), fc.boolean());
    await fc.assert(
      fc.property(anyStacks, anyOptions, (stacks, [focusIndex, dropIndex, foldInlined, splitThreads]) => {
        const names = stacks.flatMap(({ frames }) => frames.map(({ name }) => name));
        const [focus, drop] = [focusIndex, dropIndex].map((index) => names[index! % names.length]);
        const threads = [...new Set(stacks.map((stack) => stack.thread))];
        const holds = ({ frames }: TestStack, name?: string) => frames.some((frame) => frame.name === name);
        const expected = stacks
          .filter((stack) => (!focus || holds(stack, focus)) && !holds(stack, drop))
          .map((stack) => {
            const root = { name: `${stack.thread} (tid ${100 + threads.indexOf(stack.thread)})`, line: 0 };
            const frames = stack.frames.filter((frame) => !(foldInlined && frame.inlined));
            return { ...stack, frames: splitThreads ? [root, ...frames] : frames };
          });

        const profile = createProfile(stacks);
        const shaped = shapeProfile(profile, { focus, drop, foldInlined, splitThreads });
        expect(plainly(listStacks(shaped))).toEqual(plainly(expected));
        expect(shaped.stacks.parent.every((parent, row) => parent < row)).toBe(true);
        expect(new Set([-1, ...shaped.stacks.parent, ...shaped.samples.stack]).size).toBe(shaped.stacks.length + 1);
        expect(profile).toEqual(createProfile(stacks));
      }),
    );
  });

  test("hiding takes a function out of the stacks and loses no cost", async () => {
    await fc.assert(
      fc.property(anyStacks, (generated) => {
        const hide = generated[0]!.frames.at(-1)!.name;
        const stacks = generated.map((stack) => ({ ...stack, frames: [{ name: "main", line: 0 }, ...stack.frames] }));
        const expected = stacks.map((stack) => ({
          ...stack,
          frames: stack.frames.filter(({ name }) => name !== hide),
        }));
        expect(plainly(listStacks(shapeProfile(createProfile(stacks), { hide })))).toEqual(plainly(expected));
      }),
    );
    expect(namesLeft(["a;b", "b;b"], { hide: "b" })).toEqual(["a", "b"]);
  });

  test("leaves branches and ranges pointing at the same code", () => {
    const one = Float64Array.of(1);
    const [from, to] = [Int32Array.of(0), Int32Array.of(2)];
    const profile = {
      ...createProfile("main;a;+x\nmain;b"),
      branches: { length: 1, from, to, kind: Int32Array.of(0), count: one, mispredicted: one, predicted: one },
      ranges: { length: 1, first: to, last: to, count: one, cycles: one, timedCount: one },
    };
    const shaped = shapeProfile(profile, {
      drop: "b",
      hide: "x",
      foldInlined: true,
      splitThreads: true,
      shortNames: true,
    });
    expect([shaped.branches, shaped.ranges]).toEqual([profile.branches, profile.ranges]);
    expect(shaped.locations.offset.slice(0, 3)).toEqual(profile.locations.offset);
    expect(shaped.functions.name[shaped.frames.function[shaped.locations.frame[2]!]!]).toBe("b");
  });

  test("short names join a template's instances, and spare a script's functions", () => {
    const profile = createProfile("void f<int>(int)@a.h 2\nvoid f<char>(char)@a.h 3\n/jit-1.dump!on(click) 1");
    expect(summarize(shapeProfile(profile, { shortNames: true })).events[0]!.rows).toMatchObject([
      { name: "f", self: 5 },
      { name: "on(click)" },
    ]);
  });
});

describe("patterns", () => {
  const NAMES = [
    "read",
    "start_thread",
    "Table::operator[](unsigned long)",
    "Table::operator()(int) const",
    "Table::operator+(Table const&)",
    "void ns::sort<int>(int*, int*)",
    "ns::sorted(char)",
    "<app::Id as core::fmt::Debug>::fmt",
  ];

  test.each([
    ["read", [0]],
    [" read\r", [0]],
    ["thre", [1]],
    ["operator[]", [2]],
    ["operator()", [3]],
    ["operator+(Table const&)", [4]],
    ["void ns::sort<int>(int*, int*)", [5]],
    ["sort", [5]],
    ["ns::sor", [5, 6]],
    ["<app::Id as core::fmt::Debug>::fmt", [7]],
    ["^(read|start)", [0, 1]],
    ["^ns::", [5, 6]],
    ["Table::.*", [2, 3, 4]],
    ["*_thr*", [1]],
  ])("%j", (focus, rows) => {
    expect(namesLeft(NAMES, { focus })).toEqual(rows.map((row) => NAMES[row]));
  });

  test("any of several may match", () => {
    expect(namesLeft(["a", "b", "c"], { drop: ["a", "c"] })).toEqual(["b"]);
  });

  test.each([
    ["write", 'no sampled function matches "write"'],
    ["operator|", "no sampled function matches"],
    ["sorted()", "no sampled function matches"],
    ["(read", "not a valid regular expression (unterminated group)"],
    ["  ", "a pattern is empty"],
  ])("%j is rejected", (drop, message) => {
    expect(() => namesLeft(NAMES, { drop })).toThrow(message);
  });

  test("among several profiles, a pattern has one meaning and need only match in one", () => {
    const shaped = shapeProfiles([createProfile("start_thread"), createProfile("read\nstart_thread")], {
      focus: "read",
    });
    expect(shaped.map(({ samples }) => samples.length)).toEqual([0, 1]);
  });
});

describe("shortName", () => {
  test.each([
    ["std::vector<int, std::allocator<int> >::push_back(int const&)", "std::vector::push_back"],
    ["std::pair<a, b> const& ns::get<1ul, (x>2)>(int (*)(char)) const &&", "ns::get"],
    ["(anonymous namespace)::Parser::~Parser()", "(anonymous namespace)::Parser::~Parser"],
    ["int ns::(anonymous namespace)::f<int>(int)", "ns::(anonymous namespace)::f"],
    ["std::ostream& operator<< <char>(std::ostream&, char)", "operator<<"],
    ["bool operator< <A>(A, A)", "operator<"],
    ["bool operator<<A>(A, A)", "operator<"],
    ["A<int>::operator>>=(int)", "A::operator>>="],
    ["A::operator<=>(A const&) const", "A::operator<=>"],
    ["A<B>::operator->() const", "A::operator->"],
    ["A::operator()(int)", "A::operator()"],
    ["operator new[](unsigned long)", "operator new[]"],
    ["A<int>::operator unsigned long() const", "A::operator unsigned long"],
    ["my_operator<int>(int)", "my_operator"],
    ["Call<&A::operator<>::run()", "Call::run"],
    ["f(int)::{lambda(A<int>&, auto:1)#2}::operator()(A<int>&) const", "f::{lambda#2}::operator()"],
    ["main::$_0::operator()(int) const", "main::$_0::operator()"],
    ["f()::'lambda'(int)::operator()(int) const", "f::'lambda'::operator()"],
    ["name[abi:cxx11](int) [clone .isra.0]", "name"],
    ["f(int) (.cold)", "f"],
    ["decltype ({parm#1}->x) get<A>(A*)", "get"],
    ["void (*handler<int>(int))(char)", "handler"],
    ["non-virtual thunk to A<int>::f()", "non-virtual thunk to A::f"],
    ["A::f(int)@plt", "A::f@plt"],
    ["<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop", "<alloc::vec::Vec as Drop>::drop"],
    ["<&mut [u8] as a::Read<fn(u8) -> u8>>::read::{{closure}}", "<&mut [u8] as Read>::read::{{closure}}"],
    ["<a::Map<<I as b::It>::Item> as b::It>::next", "<a::Map as It>::next"],
    ["<alloc::vec::Vec<u8>>::push", "alloc::vec::Vec::push"],
    ["core::ptr::drop_in_place::<(a::B, [u8; 4])>", "core::ptr::drop_in_place"],
    ["core::slice::<impl [T]>::sort::h0123456789abcdef", "core::slice::<impl [T]>::sort"],
    ["a::<impl b::From<u8> for c::D<T>>::from", "a::<impl b::From for c::D>::from"],
  ])("%s", (name, short) => {
    expect(shortName(name)).toBe(short);
    expect(shortName(short)).toBe(short);
  });

  test.each([
    "memcpy",
    "libc.so.6+0x1234",
    "java.lang.String.equals(java.lang.Object)",
    "java.util.ArrayList.<init>()",
    "main.(*Server).serve.func1",
    "slices.Sort[go.shape.int]",
    "(anonymous app.js:10:5)",
    "RegExp: (a|b)<c>",
    "py::<module>:/tmp/x.py",
    "-[NSObject init]",
    "[unknown]",
    "worker (tid 7)",
    "broken<int(",
  ])("leaves %s alone", (name) => {
    expect(shortName(name)).toBe(name);
  });

  test("gives some name for any text", async () => {
    const piece = fc.constantFrom(..."<>()[]{} *&,a", "::", "operator", " as ", "impl ", "decltype", "->");
    await fc.assert(
      fc.property(fc.string({ unit: piece, minLength: 1, maxLength: 30 }), (name) => shortName(name) !== ""),
      { numRuns: 5000 },
    );
    expect(shortName(`${"<".repeat(20_000)}a${">".repeat(20_000)}::f`)).toMatch(/::f$/);
  });
});
