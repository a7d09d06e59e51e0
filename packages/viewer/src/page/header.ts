import { formatPercent } from "@perfloom/bytes";
import { Side, type WarningScope } from "../data/page-data.ts";
import type { Explorer } from "../model/explorer.ts";
import { memoize } from "../model/memoize.ts";
import type { ViewState } from "../model/state.ts";
import { listThreadChoices, type ThreadChoice } from "../model/thread-choices.ts";
import { createElement, createSpan, getElement, setPressed } from "./dom.ts";
import { formatCost, formatPlural, formatRatio } from "./format.ts";
import { DARK } from "./palette.ts";
import { deferUntilPainted, type Store } from "./store.ts";

/** A longer menu is filled after the graph is painted, as the browser lays out every option. */
const MAX_IMMEDIATE_CHOICES = 200;

/** The title, the menus, the search box and the warnings. */
export function connectHeader(store: Store): void {
  const { explorer } = store;
  document.title = `${explorer.data.title} · perfloom`;
  getElement("title").textContent = explorer.data.title;
  getElement("theme").onclick = () => store.update({ theme: store.palette === DARK ? "light" : "dark" }, "replace");
  getElement("show-help").onclick = () => getElement<HTMLDialogElement>("help").showModal();
  const renderChangedWarnings = memoize(renderWarnings);
  store.subscribe(() => {
    document.documentElement.dataset.theme = store.state.theme ?? "";
    getElement("summary").textContent = describeSelection(explorer);
    renderChangedWarnings(explorer, store.state.process, store.state.pid);
  });
  connectEventMenu(store);
  connectThreadMenu(store, "process");
  connectThreadMenu(store, "thread");
  connectSearch(store);
}

function describeSelection({ selection, event }: Explorer): string {
  if (!event.name) return "";
  const sampleCount = event.lacksSampleCounts ? "" : ` · ${formatPlural(selection.sampleCount, "sample")}`;
  return `${formatCost(selection.cost, event)} of ${event.name}${sampleCount}`;
}

function connectEventMenu(store: Store): void {
  const { explorer } = store;
  const menu = getElement<HTMLSelectElement>("event");
  const { events } = explorer.profile;
  const getSideName = (row: number) => (row === Side.OLD ? "Widths of the old run" : "Widths of the new run");
  menu.append(...events.map(({ name }, row) => new Option(explorer.data.comparison ? getSideName(row) : name)));
  menu.hidden = events.length < 2;
  menu.onchange = () => store.update({ event: menu.selectedIndex });
  store.subscribe(() => {
    menu.selectedIndex = explorer.eventRow;
  });
}

/** The thread menu offers the threads of the selected process only. */
function connectThreadMenu(store: Store, level: "process" | "thread"): void {
  const menu = getElement<HTMLSelectElement>(level);
  const plural = level === "process" ? "processes" : "threads";
  const formatChoice = ({ name, id, memberCount, fraction }: ThreadChoice) =>
    `${name} ${id ?? `(${formatPlural(memberCount, level, plural)})`} · ${formatPercent(fraction)}`;
  const listChoices = memoize((event: number, process?: string, pid?: number) =>
    listThreadChoices(store.explorer.profile, event, level, { process, pid }),
  );
  const renderOptions = memoize((list: readonly ThreadChoice[]) => {
    menu.replaceChildren(new Option(`All ${plural}`));
    for (const choice of list) menu.append(new Option(formatChoice(choice)));
  });
  let choices: ThreadChoice[] = [];
  let selectedIndex = 0;
  const renderMenu = () => {
    renderOptions(choices);
    menu.selectedIndex = selectedIndex;
    menu.ariaBusy = "false";
  };
  const scheduleMenu = deferUntilPainted(renderMenu);
  menu.onchange = () => {
    const { name, id } = choices[menu.selectedIndex - 1] ?? {};
    const changes: ViewState =
      level === "process" ? { process: name, pid: id, thread: undefined, tid: undefined } : { thread: name, tid: id };
    store.update(changes);
  };
  store.subscribe(() => {
    const { process, pid, thread, tid } = store.state;
    const [name, id] = level === "process" ? [process, pid] : [thread, tid];
    choices =
      level === "process" ? listChoices(store.explorer.eventRow) : listChoices(store.explorer.eventRow, process, pid);
    const isSet = name !== undefined || id !== undefined;
    const index = choices.findIndex((choice) => choice.id === id && (name ?? choice.name) === choice.name);
    // With a filter that is none of the choices, the menu is blank, so that choosing "All" is a change.
    selectedIndex = !isSet ? 0 : index < 0 ? -1 : index + 1;
    menu.hidden = choices.length < 2 && !isSet;
    menu.ariaBusy = "true";
    (choices.length > MAX_IMMEDIATE_CHOICES ? scheduleMenu : renderMenu)();
  });
}

function connectSearch(store: Store): void {
  const input = getElement<HTMLInputElement>("search");
  // One history entry for a search, not one for each character.
  input.oninput = () =>
    store.update({ search: input.value || undefined }, store.state.search && input.value ? "replace" : "push");
  getElement("regex").onclick = () => store.update({ regex: store.state.regex ? undefined : true });
  store.subscribe(() => {
    const { search = "", regex = false } = store.state;
    const { selection } = store.explorer;
    if (input.value !== search) input.value = search;
    setPressed("regex", regex);
    const cost = store.matches?.sumAmounts(selection.profile.samples.period);
    getElement("matched").textContent =
      cost === undefined ? store.searchStatus : cost > 0 ? `${formatRatio(cost, selection.cost)} matched` : "No match";
  });
}

function renderWarnings({ data, profile }: Explorer, process: string | undefined, pid: number | undefined): void {
  const isWithin = (scope: WarningScope) => (scope.process ?? process) === process && (scope.pid ?? pid) === pid;
  const scope = data.warningScopes.findLast(isWithin)!;
  const hasOthers = profile.threads.some(
    (thread) =>
      thread.processName !== "" &&
      (scope.process ?? thread.processName) === thread.processName &&
      (scope.pid ?? thread.pid) === thread.pid &&
      ((process ?? thread.processName) !== thread.processName || (pid ?? thread.pid) !== thread.pid),
  );
  const samples = hasOthers
    ? `the samples of all ${scope.process === undefined ? "" : `${scope.process} `}processes`
    : "samples";
  const elements = scope.warnings.map(({ summary, advice, share }) => {
    const affected = createSpan("affected", share ? ` ${formatPercent(share)} of ${samples}` : "");
    return createElement(
      "details",
      {},
      createElement("summary", {}, summary, affected),
      createElement("p", {}, advice),
    );
  });
  getElement("warnings").replaceChildren(...elements);
}
