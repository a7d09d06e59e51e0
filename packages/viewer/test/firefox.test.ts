import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createTemporaryDirectory, findProgram, isMissingPrerequisite } from "@perfloom/testing";
import { type DrawnFrame, FRAME_HEIGHT, recordDrawing } from "@perfloom/testing/browser";
import { launch } from "puppeteer-core";
import { expect, it } from "vitest";
import { createPage } from "../src/index.ts";
import { CODE, PROFILE } from "./profiles.ts";

declare const drawnFrames: DrawnFrame[];

// Playwright drives only its own build of Firefox.
it.skipIf(isMissingPrerequisite("firefox-esr"))(
  "the page leads from the timeline to a source line in Firefox",
  async () => {
    const directory = createTemporaryDirectory({ "page.html": await createPage(PROFILE, { code: CODE }) });
    await using browser = await launch({
      browser: "firefox",
      executablePath: findProgram("firefox-esr"),
      timeout: 120_000,
    });
    const page = await browser.newPage();
    const errors: unknown[] = [];
    page.on("pageerror", (error) => errors.push(error));
    await page.setViewport({ width: 1400, height: 800 });
    await page.evaluateOnNewDocument(recordDrawing, FRAME_HEIGHT);
    await page.goto(pathToFileURL(join(directory, "page.html")).href);

    const poll = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 60_000 });
    const getLabels = () => page.evaluate(() => drawnFrames.map(({ label }) => label).join(" "));
    const getTexts = (selector: string) =>
      page.$$eval(selector, (elements) => elements.map(({ textContent }) => textContent));
    const getBounds = async (selector: string) => (await (await page.$(selector))!.boundingBox())!;
    await poll(getLabels).toBe("all main run parse emit render peek memcpy sys_write memcpy");

    // The samples of `parse` are the first half.
    const timeline = await getBounds("#timeline-canvas");
    await page.mouse.move(timeline.x + 300, timeline.y + 30);
    await page.mouse.down();
    await page.mouse.move(timeline.x + 700, timeline.y + 30);
    await page.mouse.up();
    await poll(getLabels).toBe("all main parse peek memcpy");
    await page.keyboard.press("Escape");

    const flame = await getBounds("#flame-canvas");
    await page.mouse.click(flame.x + 20, flame.y + 2.5 * FRAME_HEIGHT);
    await poll(getLabels).toBe("all main parse peek memcpy");
    await page.click("#regex");
    await page.type("#search", "MEMCPY|^parse");
    await poll(() => getTexts("#matched")).toEqual(["60.0% matched"]);

    await page.click("#tab-tree");
    await poll(() => getTexts("#tree .own")).toEqual(["parse", "peek", "memcpy"]);
    await page.click("#tab-source");
    await page.reload();
    await poll(() => getTexts("#source-lines-1 span")).toEqual(["", "30.0%", "2", "    peek();"]);
    expect(errors).toEqual([]);
  },
);
