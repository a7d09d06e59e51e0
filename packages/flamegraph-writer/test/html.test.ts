import { createProfile } from "@perfloom/testing";
import { readPage } from "@perfloom/testing/read-page";
import { expect, it } from "vitest";
import { toDiffHtml, toHtml } from "../src/index.ts";

const profile = createProfile("main;parse 700\nmain;emit 300\nevent=page-faults main;emit 40");

it("opens the viewer on the requested event, with the given title and warnings", async () => {
  const warnings = [{ summary: "Cause", advice: "Fix" }];
  const { data, selection } = await readPage(await toHtml(profile, { event: 1, title: "Title", warnings }));
  expect([data.title, data.warningScopes, selection.cost]).toEqual(["Title", [{ warnings }], 40]);
});

it("rejects an event that the profile lacks", async () => {
  await expect(toHtml(profile, { event: 2 })).rejects.toMatchObject({ code: "no-such-event" });
});

it("takes the options of a diff", async () => {
  const { data, sides } = await readPage(await toDiffHtml(profile, profile, { scale: 2, focus: "emit" }));
  expect([data.comparison!.scale, ...sides.map(({ cost }) => cost)]).toEqual([2, 300, 300]);
});
