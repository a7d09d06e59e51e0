import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { findProgram } from "./requirements.ts";
import { createTemporaryDirectory } from "./temporary-directory.ts";

const OFFLINE_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
];
export const FRAME_HEIGHT = 20;

/** A rectangle that the flame graph drew, with the text that it drew on it. */
export interface DrawnFrame {
  x: number;
  y: number;
  width: number;
  color: string;
  label: string;
}

declare const drawnFrames: DrawnFrame[];

/** Runs in the page. A canvas has no elements, so this records what is drawn on it. */
export function recordDrawing(frameHeight: number): void {
  const frames: DrawnFrame[] = [];
  Object.assign(window, { drawnFrames: frames });
  const { prototype } = CanvasRenderingContext2D;
  const { scale, fillRect, fillText } = prototype;
  const isFlame = ({ canvas }: CanvasRenderingContext2D) => canvas.id === "flame-canvas";
  prototype.scale = function (...args) {
    if (isFlame(this)) frames.length = 0;
    scale.apply(this, args);
  };
  prototype.fillRect = function (x, y, width, height) {
    if (isFlame(this) && height === frameHeight - 1)
      frames.push({ x, y, width, color: String(this.fillStyle), label: "" });
    fillRect.call(this, x, y, width, height);
  };
  prototype.fillText = function (text, x, y) {
    if (isFlame(this)) frames.at(-1)!.label = text;
    fillText.call(this, text, x, y);
  };
}

/**
 * Starts Chromium once for the tests of a `describe`, and returns a function that opens a page's text or a URL. A test
 * fails if its page met an error, or made a request to anywhere but its own server.
 */
export function useBrowser() {
  let browser: Browser;
  const problems: string[] = [];
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findProgram("chromium"), args: OFFLINE_FLAGS });
  });
  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
    expect(problems.splice(0)).toEqual([]);
  });
  afterAll(() => browser.close());

  return async (htmlOrUrl: string, options?: BrowserContextOptions): Promise<ViewerPage> => {
    const url = htmlOrUrl.startsWith("<")
      ? pathToFileURL(join(createTemporaryDirectory({ "page.html": htmlOrUrl }), "page.html")).href
      : htmlOrUrl;
    const page = await browser.newPage({
      viewport: { width: 1400, height: 800 },
      ...options,
    });
    page.setDefaultTimeout(60_000);
    page.on("request", (request) => {
      const isOwn = request.url().startsWith(url.split("#")[0]!) || /^(blob|data):/.test(request.url());
      if (!isOwn) problems.push(`request for ${request.url()}`);
    });
    page.on("pageerror", (error) => problems.push(error.message));
    // What the Content-Security-Policy rejects is reported here.
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("dialog", (dialog) => problems.push(`dialog: ${dialog.message()}`));
    await page.addInitScript(recordDrawing, FRAME_HEIGHT);
    await page.goto(url);
    const viewer = new ViewerPage(page);
    await viewer.waitUntilIdle();
    return viewer;
  };
}

/** The viewer as a reader sees it. Every query first waits for pending updates. */
export class ViewerPage {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  async waitUntilIdle(): Promise<void> {
    await this.page.evaluate(async () => {
      do await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      while (
        document.querySelector("[aria-busy=true]") ||
        document.getElementById("matched")!.textContent === "Searching…"
      );
    });
  }

  async getFrames(): Promise<DrawnFrame[]> {
    await this.waitUntilIdle();
    return this.page.evaluate(() => drawnFrames);
  }

  /** For each row of the flame graph, its labelled frames from the left as `label width%`. */
  async getFlameRows(): Promise<string[]> {
    const frames = (await this.getFrames()).filter(({ label }) => label);
    const format = ({ label, width }: DrawnFrame) =>
      `${label} ${Math.round((100 * (width + 1)) / (frames[0]!.width + 1))}%`;
    return [...Map.groupBy(frames, ({ y }) => y).values()].map((row) => row.map(format).join(", "));
  }

  /** The topmost frame with this label. */
  async findFrame(label: string): Promise<DrawnFrame> {
    const frames = await this.getFrames();
    expect(frames.map((frame) => frame.label)).toContain(label);
    return frames.find((frame) => frame.label === label)!;
  }

  async actOnFrame(action: "click" | "hover" | "tap", frame: string | DrawnFrame): Promise<void> {
    const { x, y, width } = typeof frame === "string" ? await this.findFrame(frame) : frame;
    await this.page.locator("#flame-canvas")[action]({ position: { x: x + width / 2, y: y + FRAME_HEIGHT / 2 } });
  }

  async getTooltip(label: string): Promise<string> {
    await this.actOnFrame("hover", label);
    return this.getText("#tooltip");
  }

  /** The rows of a list that are in the document, with spaces between their cells. */
  async getRows(selector = "#functions"): Promise<string[]> {
    await this.waitUntilIdle();
    return this.page.locator(`${selector} .row:not(.heading, h3)`).evaluateAll((rows) =>
      rows.map((row) =>
        Array.from(row.children, (cell) => cell.textContent)
          .join(" ")
          .replace(/\s+/g, " ")
          .trim(),
      ),
    );
  }

  async getText(selector: string): Promise<string> {
    await this.waitUntilIdle();
    return (await this.page.locator(selector).innerText()).replace(/\s+/g, " ").trim();
  }

  async clickButton(name: string): Promise<void> {
    await this.page.getByRole("button", { name, exact: true }).click();
  }

  async pressKeys(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async search(query: string): Promise<string> {
    await this.page.getByLabel("Search functions").fill(query);
    return this.getText("#matched");
  }

  /** Drags across the timeline, between two fractions of its time span. Returns the range that the URL then has. */
  async selectRange(from: number, to: number): Promise<number[]> {
    const { x, y, width } = (await this.page.locator("#timeline-canvas").boundingBox())!;
    const labelWidth = 160;
    const moveTo = (fraction: number) =>
      this.page.mouse.move(x + labelWidth + fraction * (width - labelWidth - 1), y + 30);
    await moveTo(from);
    await this.page.mouse.down();
    await moveTo(to);
    await this.page.mouse.up();
    await this.waitUntilIdle();
    return /range=(\d+)_(\d+)/
      .exec(await this.getUrl())!
      .slice(1)
      .map(Number);
  }

  getUrl(): Promise<string> {
    return this.page.evaluate(() => location.href);
  }
}
