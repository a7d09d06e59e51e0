import type { PageData } from "../data/page-data.ts";
import { decodeProfile } from "../data/profile-codec.ts";
import { Explorer } from "../model/explorer.ts";
import { renderComparisonResult } from "./comparison-result.ts";
import { connectDetailsPane } from "./details-pane.ts";
import { getElement } from "./dom.ts";
import { connectFunctionTable } from "./function-table.ts";
import { connectHeader } from "./header.ts";
import { connectMainPanel } from "./main-panel.ts";
import { installPolyfills } from "./polyfills.ts";
import { connectShortcuts } from "./shortcuts.ts";
import { Store } from "./store.ts";
import { TimelineView } from "./timeline-view.ts";

async function start(): Promise<void> {
  installPolyfills();
  const data: PageData = JSON.parse(getElement("data").textContent);
  const store = new Store(new Explorer(data, await decodeProfile(data.profile)));
  document.body.classList.toggle("comparison", data.comparison !== undefined);
  if (data.comparison) renderComparisonResult(store, data.comparison);
  // Views render in this order, so those that take height precede those that measure what is left.
  connectHeader(store);
  new TimelineView(store);
  connectMainPanel(store);
  connectFunctionTable(store);
  connectDetailsPane(store);
  connectShortcuts(store);
  store.render();
  document.body.ariaBusy = "false";
}

start().catch((error) => {
  getElement("view-empty").textContent = `This page could not be loaded: ${error}`;
  throw error;
});
