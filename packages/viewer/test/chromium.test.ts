import { ProfileBuilder } from "@perfloom/profile";
import { ThreadState } from "@perfloom/records";
import { createProfile, isMissingPrerequisite } from "@perfloom/testing";
import { useBrowser, type ViewerPage } from "@perfloom/testing/browser";
import { describe, expect, it } from "vitest";
import { createComparisonPage, createPage } from "../src/index.ts";
import { LIGHT } from "../src/page/palette.ts";
import { CODE, FLAME_ROWS, PROFILE } from "./profiles.ts";

const PARSE_ROWS = ["all 100%", "main 100%", "parse 100%", "peek 60%, memcpy 40%"];

function getFocus({ page }: ViewerPage): Promise<{ id: string; isVisible: boolean }> {
  return page.evaluate(() => {
    const focused = document.activeElement!;
    return { id: focused.id || focused.tagName, isVisible: getComputedStyle(focused).outlineStyle !== "none" };
  });
}

function getOptions({ page }: ViewerPage, id: string): Promise<string[]> {
  return page.locator(`#${id} option`).allTextContents();
}

describe.skipIf(isMissingPrerequisite("chromium"))("the page in Chromium", () => {
  const open = useBrowser();
  const openStacks = async (...args: Parameters<typeof createProfile>) =>
    open(await createPage(createProfile(...args)));

  it("leads from the timeline to a source line", async () => {
    const viewer = await open(await createPage(PROFILE, { code: CODE }));
    expect(await viewer.getFlameRows()).toEqual(FLAME_ROWS);
    expect(await viewer.getText("#summary")).toBe("1 µs of cpu-clock · 1,000 samples");
    expect((await viewer.getRows()).slice(0, 3)).toEqual([
      "peek 30.0% 30.0%",
      "memcpy 30.0% 30.0%",
      "render 25.0% 25.0%",
    ]);

    // The samples of `parse` are the first 500, 1 ms apart.
    const [from, to] = await viewer.selectRange(0.1, 0.4);
    const sampleCount = Math.floor(to! / 1e6) - Math.ceil(from! / 1e6) + 1;
    expect(await viewer.getText("#summary")).toBe(`${sampleCount} ns of cpu-clock · ${sampleCount} samples`);
    expect((await viewer.getFlameRows()).slice(0, 3)).toEqual(["all 100%", "main 100%", "parse 100%"]);
    expect(await viewer.getRows()).toContain("parse 0.0% 100.0%");
    await viewer.pressKeys("Escape");

    await viewer.actOnFrame("click", "parse");
    expect(await viewer.getFlameRows()).toEqual(["all 100%", "main 100%", "parse 100%", "peek 60%, memcpy 40%"]);
    await viewer.clickButton("Regular expression");
    expect(await viewer.search("MEMCPY|^parse")).toBe("60.0% matched");
    expect(await viewer.getRows()).toEqual(["memcpy 30.0% 30.0%", "parse 0.0% 50.0%"]);

    await viewer.clickButton("Call tree");
    expect(await viewer.getRows("#tree")).toEqual(["50.0% 0.0% parse", "30.0% 30.0% peek", "20.0% 20.0% memcpy"]);
    await viewer.clickButton("Source");
    const source = ["1 void parse(void) {", "30.0% 2 peek();", "20.0% 3 memcpy(a, b, n);", "4 }"];
    expect(await viewer.getRows("#source-lines")).toEqual(source);
    await viewer.page.reload();
    expect(await viewer.getRows("#source-lines")).toEqual(source);
  });

  describe("state", () => {
    it("survives a reload and a shared URL, and Back undoes each step", async () => {
      const viewer = await open(await createPage(PROFILE));
      await viewer.page.locator("#thread").selectOption("app 100 · 75.0%");
      await viewer.actOnFrame("click", "parse");
      await viewer.search("p");
      await viewer.search("peek");
      await viewer.page.reload();
      for (const copy of [await open(await viewer.getUrl()), viewer]) {
        expect(await copy.getFlameRows()).toEqual(PARSE_ROWS);
        expect(await copy.page.getByLabel("Search functions").inputValue()).toBe("peek");
        expect(await copy.getText("#matched")).toBe("40.0% matched");
        expect(await copy.page.locator("#thread").inputValue()).toBe("app 100 · 75.0%");
      }
      await viewer.page.goBack();
      expect([await viewer.getText("#matched"), await viewer.getFlameRows()]).toEqual(["", PARSE_ROWS]);
      await viewer.page.goBack();
      expect((await viewer.getFlameRows())[2]).toBe("parse 67%, emit 33%");
      await viewer.page.goBack();
      await viewer.page.locator("#flame").press("Backspace");
      expect(await viewer.getFlameRows()).toEqual(FLAME_ROWS);
    });

    it("keeps the zoom across directions, views and events", async () => {
      const viewer = await open(await createPage(PROFILE));
      await viewer.actOnFrame("click", "emit");
      const zoomed = await viewer.getFlameRows();
      await viewer.clickButton("Callees first");
      expect((await viewer.getFlameRows()).slice(1, 3)).toEqual(["sys_write 60%, memcpy 40%", "emit 60%, emit 40%"]);
      await viewer.clickButton("Call tree");
      expect(await viewer.getRows("#tree")).toEqual(["25.0% 0.0% all", "15.0% 15.0% sys_write", "10.0% 10.0% memcpy"]);
      await viewer.pressKeys("v", "3", "1");
      expect(await viewer.getFlameRows()).toEqual(zoomed);
      await viewer.page.locator("#event").selectOption("page-faults");
      expect(await viewer.getFlameRows()).toEqual(["all 100%", "main 100%", "emit 100%"]);
    });
  });

  describe("names", () => {
    it("keep the function's own name when long, and can be copied whole", async () => {
      const name = `std::vector<int> ${"very_long_namespace::".repeat(12)}Table<std::map<int, long> >::grow(unsigned long)`;
      const html = await createPage(createProfile([`a;${name} 94`, `b;${name} 6`]));
      const viewer = await open(html, { permissions: ["clipboard-read", "clipboard-write"] });
      expect((await viewer.getFlameRows())[2]).toMatch(/^…very_long\S+::Table::grow 94%, …grow 6%$/);
      const ownName = viewer.page.locator("#functions .own").first();
      const isWhole = await ownName.evaluate((span) => {
        const fits = span.getBoundingClientRect().right <= span.parentElement!.getBoundingClientRect().right + 1;
        return fits && span.scrollWidth <= span.clientWidth;
      });
      expect([await ownName.textContent(), isWhole]).toEqual(["grow", true]);
      await viewer.clickButton("Copy name");
      await viewer.page.getByText("Copied").waitFor();
      expect(await viewer.page.evaluate(() => navigator.clipboard.readText())).toBe(name);
      expect(await viewer.getText("#full-name")).toBe(name);
    });

    it("differ between overloads, and between namesakes in other files and binaries", async () => {
      const viewer = await openStacks([
        "f(int) 6",
        "f(double) 5",
        "g@/x/a.c 4",
        "g@/x/b.c 3",
        "/liba.so!h 2",
        "/libb.so!h 2",
      ]);
      const labels = ["f ‹int›", "f ‹double›", "g ‹a.c:1›", "g ‹b.c:1›", "h ‹liba.so›", "h ‹libb.so›"];
      expect((await viewer.getFrames()).slice(1).map(({ label }) => label)).toEqual(labels);
      expect((await viewer.getRows()).map((row) => row.replace(/ \S+% \S+%$/, ""))).toEqual(labels);
    });

    it("stay text, whatever markup or control characters they have", async () => {
      const text = "</script><!--<img src=x>$&\n\x1b[2J\u202e";
      const shown = "</script><!--<img src=x>$&\\x0a\\x1b[2J\\u202e";
      const frames = [{ name: text, file: text, line: 1, binary: "/x/<b>.dump" }];
      const profile = createProfile([
        { frames, weight: 9, thread: text, event: text },
        { frames, weight: 1, event: text },
        "other",
      ]);
      const code = {
        readSource: async () => ({ text: "</script><img src=x>" }),
        disassemble: async () => ({ problem: text }),
      };
      const viewer = await open(
        await createPage(profile, { title: text, warnings: [{ summary: text, advice: text }], code }),
      );
      expect(await viewer.getTooltip(shown)).toContain(`${shown} JIT · <b>.dump · ${shown}:1`);
      for (const part of ["h1", "#warnings", "#event", "#thread", "#full-name"]) {
        expect(await viewer.page.locator(part).textContent()).toContain(shown);
      }
      await viewer.pressKeys("3");
      expect(await viewer.getRows("#source-lines")).toEqual(["100.0% 100.0% 1 </script><img src=x>"]);
      expect(await viewer.page.locator("img, b").count()).toBe(0);
    });
  });

  describe("costs", () => {
    it("of a recursive function are the same in its row and its graphs, with its recursive callers", async () => {
      const viewer = await openStacks("main;ping 1\nmain;ping;pong;ping 59\nmain;ping;pong;ping;pong 20\nmain 20");
      expect((await viewer.getRows())[0]).toBe("ping 60.0% 80.0%");
      await viewer.page.locator("#functions-0").dblclick();
      expect(await viewer.getTooltip("ping")).toMatch(
        /This path Total 80.0% .* Self 60.0% .* all paths Total 80.0% .* Self 60.0%/,
      );
      expect(await viewer.getRows("[aria-label=Callers]")).toEqual(["main 80.0%", "pong 79.0%"]);
      await viewer.pressKeys("v");
      expect(await viewer.getFlameRows()).toEqual(["all 100%", "ping 100%", "pong 99%", "ping 99%", "main 99%"]);
    });

    it("of lines are self and total, with the hottest line first", async () => {
      const callSites = Array.from({ length: 9 }, (_, index) => `f@f.c:${index + 1};g 10`);
      const viewer = await openStacks([...callSites, "f@f.c:50 8", "f@f.c:60 2"]);
      await viewer.actOnFrame("click", "f");
      expect(await viewer.getText("[aria-label=Lines] h3")).toBe("Lines Self Total");
      expect((await viewer.getRows("[aria-label=Lines]")).slice(0, 3)).toEqual([
        "f.c:50 8.0% 8.0%",
        "f.c:60 2.0% 2.0%",
        "f.c:1 0.0% 10.0%",
      ]);
      await viewer.clickButton("Show 5 more rows");
      expect(await viewer.getRows("[aria-label=Lines]")).toHaveLength(11);
    });
  });

  describe("search", () => {
    it("takes text literally, and survives an expression that is invalid or never ends", async () => {
      const viewer = await openStacks([
        "main;[unknown] 5",
        "main;A::operator()(int) 25",
        `main;A::operator<(A);${"a".repeat(60)}b 70`,
      ]);
      expect(await viewer.search("[unknown]")).toBe("5.0% matched");
      expect(await viewer.search("operator()")).toBe("25.0% matched");
      await viewer.clickButton("Regular expression");
      expect(await viewer.search("(")).toMatch(/^Invalid regular expression/);
      expect(await viewer.search("^(a+)+\\1$")).toMatch(/timed out/);
      expect(await viewer.search("^a+b$")).toBe("70.0% matched");
    });

    it("marks narrow frames that hide a match, and zooming reaches it", async () => {
      const viewer = await openStacks([
        "main;heavy 9000000000",
        "main;tiny;deep;needle 1",
        "other;heavy 5000000000",
        "other;tiny 1",
      ]);
      await viewer.search("needle");
      const marked = (await viewer.getFrames()).filter(({ color }) => color === LIGHT.match);
      expect(new Set(marked.map(({ y }) => y))).toEqual(new Set([40]));
      expect(marked.every(({ x }) => x < 0.66 * 950)).toBe(true);
      await viewer.actOnFrame("click", marked[0]!);
      expect((await viewer.findFrame("needle")).color).toBe(LIGHT.match);
    });
  });

  describe("comparison", () => {
    const createRun = (costs: Record<string, number>, binary: string) =>
      createProfile(Object.entries(costs).map(([name, cost]) => `${binary}!main;${binary}!${name} ${cost}`));
    const before = createRun(
      { a: 80_000, b: 80_000, c: 80_000, d: 80_000, slow: 2000, quick: 30_000, gone: 8000 },
      "/old/app",
    );
    const after = createRun({ a: 83_000, b: 77_000, c: 80_000, d: 80_000, slow: 4000, quick: 18_000 }, "/new/app");
    const options = { noise: 0.03, scale: 1 };

    it("states its result, and sorts real changes above larger noise", async () => {
      const viewer = await open(await createComparisonPage(before, after, options));
      expect(await viewer.getText("#result h2")).toBe("1 function slower, 2 faster, 5 within noise");
      const changes = ["quick faster −40.0% −40.0%", "gone faster gone gone", "slow slower +100% +100%"];
      expect((await viewer.getRows()).slice(0, 3)).toEqual(changes);
      for (const column of ["Self", "Total"]) {
        await viewer.clickButton(column);
        expect((await viewer.getRows()).slice(0, 3)).toEqual(changes);
      }
      expect((await viewer.findFrame("a")).color).toBe(LIGHT.neutral);
      expect((await viewer.findFrame("quick")).color).not.toBe(LIGHT.neutral);
      await viewer.page.locator("#result").getByText("gone").first().click();
      expect(await viewer.getText("#view-empty")).toBe("gone has no samples in the new run.");
      await viewer.pressKeys("r");
      expect(await viewer.getTooltip("gone")).toContain("Change gone · 8 µs → 0 ns");

      const same = await open(await createComparisonPage(before, before));
      expect(await same.getText("#result h2")).toBe("No function changed beyond the noise");
      const short = await open(await createComparisonPage(createProfile("main 9"), createProfile("main 9")));
      expect(await short.getText("#result")).toMatch(/^Inconclusive .* the old side has 9 samples/);
    });

    it("gives a verdict to functions only, never to a path", async () => {
      const moved = [createProfile("x;f 9000\ny;f 1000"), createProfile("x;f 6000\ny;f 4000")] as const;
      const viewer = await open(await createComparisonPage(...moved, options));
      const [path, func] = (await viewer.getTooltip("f")).split("The function");
      expect(path).toMatch(/Change −33.3% · 9 µs → 6 µs · not tested $/);
      expect(func).toContain("Self 0% · 10 µs → 10 µs · within noise");
    });
  });

  describe("input", () => {
    it("by touch shows the details first, and zooms on the second tap", async () => {
      const viewer = await open(await createPage(PROFILE), { hasTouch: true, viewport: { width: 380, height: 700 } });
      expect(await viewer.page.evaluate(() => document.documentElement.scrollWidth)).toBe(380);
      await viewer.actOnFrame("tap", "parse");
      expect(await viewer.page.locator("#tooltip").isVisible()).toBe(true);
      expect(await viewer.getText("#tooltip")).toMatch(/^parse Native · app · \/src\/parse.c:1 This path Total 50.0%/);
      expect((await viewer.getFlameRows())[1]).toBe(FLAME_ROWS[1]);
      await viewer.actOnFrame("tap", "parse");
      expect(await viewer.getFlameRows()).toEqual(PARSE_ROWS);
    });

    it("by keys alone works, with a focus that is visible and never lost", async () => {
      const viewer = await open(await createPage(PROFILE));
      await viewer.pressKeys("ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight");
      expect(await viewer.getText("#tooltip")).toMatch(/^emit /);
      await viewer.pressKeys("Enter");
      expect((await viewer.getFlameRows()).slice(2)).toEqual(["emit 100%", "sys_write 60%, memcpy 40%"]);
      expect(await getFocus(viewer)).toEqual({ id: "flame", isVisible: true });
      await viewer.pressKeys("2", "ArrowLeft");
      expect(await viewer.getRows("#tree")).toEqual(["25.0% 0.0% emit"]);
      expect(await getFocus(viewer)).toEqual({ id: "tree", isVisible: true });
      // The chip of the zoom removes itself, and a caller's button replaces its list.
      await viewer.pressKeys("Shift+Tab", "Enter");
      expect(await getFocus(viewer)).toEqual({ id: "tree", isVisible: true });
      await viewer.page.locator("[aria-label=Callers] button").press("Enter");
      expect(await viewer.getText("#details-label")).toBe("main");
      expect(await getFocus(viewer)).toEqual({ id: "details", isVisible: true });
      await viewer.pressKeys("/", "m", "e", "Enter", "ArrowDown", "Enter", "1");
      expect(await viewer.getFlameRows()).toEqual(["all 100%", "memcpy 100%"]);
      expect(await getFocus(viewer)).toEqual({ id: "functions", isVisible: true });
      await viewer.page.locator("#timeline").press("ArrowRight");
      expect(await viewer.getText("#summary")).toMatch(/ 52 samples$/);
    });

    it("of a sort order or a search scrolls the table to its top", async () => {
      const viewer = await openStacks(Array.from({ length: 500 }, (_, index) => `main;f${index} ${index + 1}`));
      const table = viewer.page.locator("#functions");
      for (const change of [() => viewer.clickButton("Total"), () => viewer.search("f")]) {
        expect(await table.evaluate((element) => Object.assign(element, { scrollTop: 3000 }).scrollTop)).toBe(3000);
        await change();
        expect(await table.evaluate(({ scrollTop }) => scrollTop)).toBe(0);
      }
    });
  });

  it("shows each thread's states on the timeline, and selects a thread by its name", async () => {
    const threadStates = {
      length: 3,
      thread: Int32Array.of(1, 1, 1),
      start: Float64Array.of(0, 5e8, 6e8),
      end: Float64Array.of(5e8, 6e8, 2e9),
      state: Int32Array.of(ThreadState.BLOCKED, ThreadState.RUNNABLE, ThreadState.RUNNING),
    };
    const viewer = await open(await createPage({ ...PROFILE, threadStates }));
    const secondTrack = { position: { x: 20, y: 78 } };
    await viewer.page.locator("#timeline-canvas").hover(secondTrack);
    expect(await viewer.getText("#tooltip")).toBe(
      "worker 101 Process app 100 Running 70.0% · 1.4 s Runnable 5.0% · 100 ms Blocked 25.0% · 500 ms",
    );
    await viewer.page.locator("#timeline-canvas").click(secondTrack);
    expect(await viewer.getFlameRows()).toEqual(["all 100%", "run 100%", "render 100%"]);
    const [, end] = await viewer.selectRange(0, 0.45);
    await viewer.clickButton("Zoom to range");
    expect((await viewer.selectRange(0.1, 0.5))[1]! / end!).toBeCloseTo(0.5);
  });

  it("gives the reason for each empty state", async () => {
    const viewer = await open(await createPage(PROFILE));
    await viewer.search("absent");
    expect(await viewer.getText("#functions-empty")).toBe("No function of this selection matches “absent”.");
    await viewer.pressKeys("Escape", "3");
    expect(await viewer.getText("#source-problem")).toContain("--embed-source");
    await viewer.pressKeys("1");
    await viewer.actOnFrame("click", "run");
    await viewer.selectRange(0.1, 0.4);
    expect(await viewer.getText("#view-empty")).toBe("The zoomed path has no samples in this selection.");
    await viewer.page.locator("#thread").selectOption("worker 101 · 25.0%");
    expect(await viewer.getText("#view-empty")).toBe("The selected time range has no samples of cpu-clock.");
    await viewer.page.locator("#event").selectOption("page-faults");
    for (const id of ["#view-empty", "#functions-empty"]) {
      expect(await viewer.getText(id)).toBe("The selected thread has no samples of page-faults.");
    }
    const empty = await open(await createPage(new ProfileBuilder().finish()));
    expect(await empty.getText("#view-empty")).toMatch(/^This profile has no samples/);
  });

  it("offers the threads, and shows the warnings, of the selected process only", async () => {
    const stacks = [
      "thread=a /bin/client!f 1000",
      "thread=b /bin/client!f 1000",
      "thread=c /bin/server!g 1000",
      "thread=d /bin/server!g 1000",
    ];
    const profile = createProfile(stacks, { binaries: [{ binary: 1, code: "missing", detail: "no file was found" }] });
    const threads = profile.threads.map((thread, row) => ({
      ...thread,
      pid: 1 + (row >> 1),
      processName: row < 2 ? "client" : "server",
    }));
    const viewer = await open(await createPage({ ...profile, threads }));
    expect(await getOptions(viewer, "thread")).toHaveLength(5);
    expect(await viewer.getText("#warnings")).toMatch(/server.* 50.0% of samples$/);
    await viewer.page.locator("#process").selectOption("client 1 · 50.0%");
    expect(await getOptions(viewer, "thread")).toEqual(["All threads", "a 100 · 50.0%", "b 101 · 50.0%"]);
    expect(await viewer.getText("#warnings")).toBe("");
    await viewer.page.locator("#process").selectOption("server 2 · 50.0%");
    expect(await viewer.getText("#warnings")).toMatch(/server.* 100.0% of samples$/);
  });

  it("offers each of hundreds of threads", async () => {
    const viewer = await openStacks(Array.from({ length: 250 }, (_, index) => `thread=t${index} f${index} 4`));
    await viewer.page.locator("#thread").selectOption("t249 349 · 0.4%");
    expect(await viewer.getRows()).toEqual(["f249 100.0% 100.0%"]);
    expect(await getOptions(viewer, "thread")).toHaveLength(251);
    expect(await viewer.page.locator("#thread").inputValue()).toBe("t249 349 · 0.4%");
  });

  it("colours the kinds of code apart, in light and in dark", async () => {
    const viewer = await openStacks("f;+f;[kernel.kallsyms]!f;//anon!f");
    const getColors = async () => (await viewer.getFrames()).slice(1).map(({ color }) => color);
    const light = await getColors();
    await viewer.pressKeys("t");
    expect(new Set([...light, ...(await getColors())]).size).toBe(8);
  });

  it("scrolls through a stack that is 100,000 frames deep", async () => {
    const viewer = await openStacks([`${"ping;pong;".repeat(50_000)}leaf`]);
    expect(await viewer.getRows()).toEqual(["leaf 100.0% 100.0%", "ping 0.0% 100.0%", "pong 0.0% 100.0%"]);
    await viewer.page.locator("#flame").evaluate((element) => element.scrollTo(0, 400));
    await viewer.actOnFrame("click", "ping");
    expect((await viewer.getFlameRows()).slice(0, 2)).toEqual(["all 100%", "⋯ 18 frames 100%"]);
  });
});
