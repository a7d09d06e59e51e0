// Usage: viewer.js WORKLOAD...
// Converts each WORKLOAD.data of the working directory to a page, and prints how fast that responds in Chromium.
import { execFileSync } from "node:child_process";
import { mkdtempDisposableSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { type Browser, chromium, type Page } from "playwright-core";

const CLI = fileURLToPath(new URL("../../../packages/cli/dist/cli.js", import.meta.url));
const CHROMIUM_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"];
const LOAD_COUNT = 3;
const FRAME_HEIGHT = 20;
/** Rows of the flame graph to zoom in on, and time ranges as fractions of the timeline's width. */
const ZOOM_ROWS = [1, 2, 3, 4, 5];
const RANGES = [
  [0.2, 0.95],
  [0.3, 0.5],
  [0.25, 0.8],
  [0.6, 0.7],
  [0.4, 0.9],
] as const;

/** In milliseconds: until the result is painted, and the main thread's CPU time until the details are filled in too. */
interface Timing {
  readonly painted: number;
  readonly cpu: number;
}

declare const probe: { paintedAt: Promise<number> };

/** Runs in the page. It resolves `probe.paintedAt` with the delay from the start, or from an input, to the next paint. */
function installProbe(): void {
  const timeNextPaint = (start: number) =>
    new Promise<number>((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start))));
  const state = {
    paintedAt: new Promise<number>((resolve) => {
      const observer = new MutationObserver(() => document.body?.ariaBusy === "false" && resolve(timeNextPaint(0)));
      observer.observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
    }),
  };
  Object.assign(window, { probe: state });
  // After the page's own listeners, so that this paint is the one that they requested.
  for (const type of ["click", "pointermove"]) {
    addEventListener(type, ({ timeStamp }) => {
      state.paintedAt = timeNextPaint(timeStamp);
    });
  }
}

async function createTimer(page: Page): Promise<(action: () => Promise<unknown>) => Promise<Timing>> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const getCpuTime = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "TaskDuration")!.value;
  };
  const waitUntilIdle = () => page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
  return async (action) => {
    await waitUntilIdle();
    const start = await getCpuTime();
    await action();
    const painted = await page.evaluate(() => probe.paintedAt);
    await waitUntilIdle();
    return { painted, cpu: (await getCpuTime()) - start };
  };
}

async function measurePage(browser: Browser, url: string): Promise<Timing[][]> {
  const [loads, zooms, ranges]: [Timing[], Timing[], Timing[]] = [[], [], []];
  for (let run = 1; run <= LOAD_COUNT; run++) {
    await using page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.addInitScript(installProbe);
    const time = await createTimer(page);
    loads.push(await time(() => page.goto(url)));
    if (run < LOAD_COUNT) continue;
    const flame = (await page.locator("#flame-canvas").boundingBox())!;
    for (const row of ZOOM_ROWS) {
      await page.mouse.move(flame.x + 2, flame.y + (row + 0.5) * FRAME_HEIGHT);
      await page.mouse.down();
      zooms.push(await time(() => page.mouse.up()));
      if (!page.url().includes("zoom=")) throw new Error(`row ${row} of ${url} has no frame to zoom in on`);
      await page.keyboard.press("Escape");
    }
    const timeline = (await page.locator("#timeline-canvas").boundingBox())!;
    for (const [from, to] of RANGES) {
      await page.mouse.move(timeline.x + from * timeline.width, timeline.y + 30);
      await page.mouse.down();
      ranges.push(await time(() => page.mouse.move(timeline.x + to * timeline.width, timeline.y + 30)));
      await page.mouse.up();
    }
  }
  return [loads, zooms, ranges];
}

function formatMedians(timings: Timing[]): string {
  const getMedian = (key: keyof Timing) =>
    timings.map((timing) => timing[key]).sort((a, b) => a - b)[timings.length >> 1]!;
  return `${getMedian("painted").toFixed(0)} (${getMedian("cpu").toFixed(0)})`;
}

using directory = mkdtempDisposableSync(join(tmpdir(), "perfloom-viewer-"));
const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
await using browser = await chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
console.log("\n| Viewer, ms until painted (CPU ms with the details) | Page | Load | Zoom | Range selection |");
console.log("| --- | ---: | ---: | ---: | ---: |");
for (const workload of process.argv.slice(2)) {
  const path = join(directory.path, `${workload}.html`);
  execFileSync(process.execPath, [CLI, "convert", `${workload}.data`, "-o", path], { stdio: "pipe" });
  const cells = (await measurePage(browser, pathToFileURL(path).href)).map(formatMedians);
  console.log(`| ${workload} | ${(statSync(path).size / 1e6).toFixed(1)} MB | ${cells.join(" | ")} |`);
}
