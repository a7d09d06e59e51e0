import { describeFunction, selectSamples, summarize, summarizeCallTree } from "@perfloom/profile";
import { NONE, type Profile } from "@perfloom/records";
import { anyStacks, createProfile, listStacks, type TestStack, withTimeline } from "@perfloom/testing";
import { readPage } from "@perfloom/testing/read-page";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createPage } from "../src/index.ts";
import { listAncestors, type TreeNode } from "../src/model/call-tree.ts";
import type { Explorer } from "../src/model/explorer.ts";
import { FlameLayout } from "../src/model/flame-layout.ts";
import { Matches, matchText } from "../src/model/matches.ts";
import { formatState, parseState, type ViewState } from "../src/model/state.ts";
import { addStateBins, createTracks } from "../src/model/tracks.ts";

/** A profile with recursion, and a selection of an event, a thread and a time range. */
const anySelection = fc.record({
  // No sample has a weight of 0: the viewer lists only what has a cost.
  stacks: anyStacks.map((stacks) => stacks.map((stack) => ({ ...stack, weight: stack.weight + stack.count! }))),
  stride: fc.integer({ min: 1, max: 100 }),
  thread: fc.constantFrom(undefined, undefined, "app", "worker"),
  range: fc.option(fc.tuple(fc.nat(60_000), fc.integer({ min: 1, max: 300_000 })), { nil: undefined }),
  pick: fc.nat(),
});

/** The viewer's model in that state, and the profile that `report` would load with the same filters. */
async function select({
  stacks,
  stride,
  thread,
  range,
  pick,
}: typeof anySelection extends fc.Arbitrary<infer T> ? T : never) {
  const origin = 5_000_000_000n;
  const profile = withTimeline(createProfile(stacks), origin, stride);
  const event = pick % profile.events.length;
  const explorer = await readPage(await createPage(profile));
  const state: ViewState = { event, thread, range: range && [range[0], range[0] + range[1]] };
  explorer.state = state;
  const selected = selectSamples(profile, {
    event: ({ name }) => name === profile.events[event]!.name,
    thread: ({ name }) => (thread ?? name) === name,
    time: state.range && [{ from: origin + BigInt(state.range[0]), to: origin + BigInt(state.range[1]) }],
  });
  return { explorer, state, selected, pick };
}

function listNodes({ graph: { tree } }: Explorer): TreeNode[] {
  const nodes = [tree.top];
  for (const node of nodes) nodes.push(...tree.getChildren(node));
  return nodes.slice(1);
}

function getPath({ profile }: Explorer, node: TreeNode): string {
  return listAncestors(node)
    .slice(1)
    .map(({ func }) => profile.functions.name[func])
    .join(";");
}

function getPathTotals(explorer: Explorer): Map<string, number> {
  return new Map(listNodes(explorer).map((node) => [getPath(explorer, node), node.total]));
}

/** The cost of every prefix of the paths that `getNames` makes of the stacks. */
function sumPrefixes(stacks: TestStack[], getNames: (names: string[]) => string[]): Map<string, number> {
  const costs = new Map<string, number>();
  for (const { frames, weight } of stacks) {
    const names = getNames(frames.map(({ name }) => name));
    for (const index of names.keys()) {
      const path = names.slice(0, index + 1).join(";");
      costs.set(path, (costs.get(path) ?? 0) + weight);
    }
  }
  return costs;
}

function getReportedTree(profile: Profile, direction: "top-down" | "bottom-up") {
  const names: string[] = [];
  const { rows } = summarizeCallTree(profile, { direction }).events[0]!;
  return new Map(
    rows.map((row) => {
      names.splice(row.depth, names.length, row.name);
      return [names.join(";"), row];
    }),
  );
}

describe("for any selection, the viewer", () => {
  it("has the totals, functions, lines, callers and callees of report", async () => {
    await fc.assert(
      fc.property(anySelection, async (input) => {
        const { explorer, selected } = await select(input);
        const { selection, profile } = explorer;
        const report = summarize(selected).events[0]!;
        expect([selection.cost, selection.sampleCount]).toEqual([report.period, report.samples]);
        const { self, total } = selection.functionCosts;
        const getName = (func: number) => profile.functions.name[func]!;
        expect(new Set(explorer.sortedFunctions.map((func) => [getName(func), self[func], total[func]]))).toEqual(
          new Set(report.rows.map((row) => [row.name, row.self, row.total])),
        );
        for (const func of explorer.sortedFunctions) {
          const expected = describeFunction(selected, getName(func)).events[0]!.rows[0]!;
          const actual = selection.describeFunction(func);
          for (const key of ["callers", "callees"] as const) {
            expect(new Map(actual[key].map((row) => [getName(row.func), row.total]))).toEqual(
              new Map(expected[key].map((row) => [row.name, row.total])),
            );
          }
          expect(new Set(actual.lines.map((row) => [row.line, row.self, row.total]))).toEqual(
            new Set(expected.lines.map((row) => [row.line ?? 0, row.self, row.total])),
          );
        }
      }),
    );
  });

  it("has the call tree of report -g, in both directions", async () => {
    await fc.assert(
      fc.property(anySelection, async (input) => {
        const { explorer, state, selected } = await select(input);
        const { tree, counts } = explorer.graph;
        const topDown = getReportedTree(selected, "top-down");
        expect(
          new Map(listNodes(explorer).map((node) => [getPath(explorer, node), [tree.getSelf(node), node.total]])),
        ).toEqual(new Map(Array.from(topDown, ([path, row]) => [path, [row.self, row.total]])));
        expect(new Map(listNodes(explorer).map((node) => [getPath(explorer, node), tree.weigh(node, counts)]))).toEqual(
          sumPrefixes(
            listStacks(selected).map((stack) => ({ ...stack, weight: stack.count })),
            (names) => names,
          ),
        );
        explorer.state = { ...state, inverted: true };
        expect(getPathTotals(explorer)).toEqual(
          new Map(Array.from(getReportedTree(selected, "bottom-up"), ([path, row]) => [path, row.total])),
        );
      }),
    );
  });

  it("starts a function's graphs with the costs of its row, and keeps its recursive callers", async () => {
    await fc.assert(
      fc.property(anySelection, async (input) => {
        const { explorer, state, selected, pick } = await select(input);
        const { rows } = summarize(selected).events[0]!;
        const row = rows[pick % rows.length];
        if (!row) return;
        const stacks = listStacks(selected).filter(({ frames }) => frames.some(({ name }) => name === row.name));
        for (const inverted of [undefined, true] as const) {
          explorer.state = { ...state, inverted, root: explorer.profile.functions.name.indexOf(row.name) };
          const [root] = listNodes(explorer);
          expect([explorer.graph.tree.getSelf(root!), root!.total]).toEqual([row.self, row.total]);
          const getNames = (names: string[]) =>
            inverted
              ? names.slice(0, names.lastIndexOf(row.name) + 1).reverse()
              : names.slice(names.lastIndexOf(row.name));
          expect(getPathTotals(explorer)).toEqual(sumPrefixes(stacks, getNames));
        }
      }),
    );
  });

  it("finds a zoomed path again from its URL, and shows its samples in the other direction", async () => {
    await fc.assert(
      fc.property(anySelection, fc.boolean(), fc.boolean(), async (input, isInverted, hasRoot) => {
        const { explorer, state, pick } = await select(input);
        const root = hasRoot ? explorer.sortedFunctions[0] : undefined;
        explorer.state = { ...state, root, inverted: isInverted || undefined };
        const nodes = listNodes(explorer);
        const node = nodes[pick % nodes.length];
        if (!node) return;
        const zoom = { [isInverted ? "invertedZoom" : "zoom"]: explorer.graph.tree.createReference(node) };
        explorer.state = parseState(formatState({ ...explorer.state, ...zoom }));
        expect(getPath(explorer, explorer.graph.zoom!)).toBe(getPath(explorer, node));
        explorer.state = { ...explorer.state, inverted: !isInverted || undefined };
        expect(explorer.graph.zoom!.total).toBe(node.total);
      }),
    );
  });

  it("counts each sample that a search matches once, and knows which subtrees hold a match", async () => {
    await fc.assert(
      fc.property(anySelection, fc.boolean(), async (input, isInverted) => {
        const { explorer, state, selected } = await select(input);
        explorer.state = { ...state, inverted: isInverted || undefined };
        const { tree, periods } = explorer.graph;
        const matches = new Matches(explorer.index.calls, matchText(explorer.labels.searchTexts, "_B"));
        const matching = listStacks(selected).filter(({ frames }) => frames.some(({ name }) => name.endsWith("_b")));
        expect(matches.sumAmounts(periods)).toBe(matching.reduce((sum, { weight }) => sum + weight, 0));
        const nodes = listNodes(explorer);
        const expected = new Set(nodes.filter((node) => getPath(explorer, node).endsWith("_b")).flatMap(listAncestors));
        for (const node of nodes) expect(matches.hasMatchWithin(tree, node, periods)).toBe(expected.has(node));
      }),
    );
  });
});

it("reaches every frame of a large graph by zooming", async () => {
  const stacks = Array.from(
    { length: 6000 },
    (_, index) => `f${index % 7};g${index % 500};h;leaf${index} ${index + 1}`,
  );
  const explorer = await readPage(await createPage(createProfile([...stacks, "heavy 9000000000000"])));
  const { graph } = explorer;
  const drawn = new Set([NONE]);
  const zooms = [{ zoom: graph.tree.top, skip: 0 }];
  for (const { zoom, skip } of zooms) {
    const layout = new FlameLayout({ ...graph, skip }, zoom, 1000);
    for (let row = 0; row < layout.countRows(10); row++) {
      for (const { role, node, firstChild } of layout.getRow(row)) {
        if (role === "frame") drawn.add(node.func);
        if (role === "bundle") zooms.push({ zoom: node, skip: firstChild });
      }
    }
  }
  expect(explorer.profile.functions.name.filter((_, func) => !drawn.has(func))).toEqual([]);
});

it("gives distinct functions distinct labels", async () => {
  const anyName = fc
    .tuple(
      fc.constantFrom("f", "a::f", "a::f<int>", "a::f<long>", "std::f"),
      fc.constantFrom("", "()", "(int)", "(int, int)", "() const"),
    )
    .map((parts) => parts.join(""));
  const anyFrame = fc.record({
    name: anyName,
    file: fc.constantFrom(undefined, "/a/mod.c", "/b/mod.c"),
    binary: fc.constantFrom("/a/app", "/b/app", "/lib/libx.so"),
  });
  await fc.assert(
    fc.property(fc.array(anyFrame, { minLength: 1, maxLength: 30 }), async (frames) => {
      const { labels, sortedFunctions } = await readPage(await createPage(createProfile([{ frames, weight: 1 }])));
      const distinctCount = new Set(frames.map((frame) => JSON.stringify(frame))).size;
      expect(new Set(sortedFunctions.map((func) => labels.get(func).text)).size).toBe(distinctCount);
    }),
  );
});

it("divides thread states among the bins that they overlap", async () => {
  const threadStates = {
    length: 3,
    thread: new Int32Array(3),
    start: Float64Array.of(0, 15, 20),
    end: Float64Array.of(15, 20, 100),
    state: Int32Array.of(0, 1, 2),
  };
  const { profile } = await readPage(await createPage({ ...withTimeline(createProfile("main"), 0n), threadStates }));
  const bins = [0, 1, 2].map(() => new Float64Array(3));
  addStateBins(profile, createTracks(profile)[0]!, [0, 30], bins);
  expect(bins.map((values) => [...values])).toEqual([
    [1, 0.5, 0],
    [0, 0.5, 0],
    [0, 0, 1],
  ]);
});

it("keeps any text in the URL, and ignores what is malformed or not in the profile", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (text) => {
      expect(parseState(formatState({ search: text, process: text }))).toEqual({ search: text, process: text });
    }),
  );
  const explorer = await readPage(await createPage(createProfile("main;work 5")));
  explorer.state = parseState("#event=9&root=99&function=-4&range=1_2&view=x&zoom=1_2&invertedZoom=99_99_99&sort=");
  expect([explorer.selection.cost, explorer.graph.zoom!.total, explorer.shownFunction]).toEqual([5, 5, 1]);
});
