import { NONE } from "@perfloom/records";
import type { TreeNode } from "../model/call-tree.ts";
import type { Explorer } from "../model/explorer.ts";
import { Matches, matchText } from "../model/matches.ts";
import { memoize } from "../model/memoize.ts";
import { formatState, parseState, type ViewState } from "../model/state.ts";
import { DARK, LIGHT, type Palette } from "./palette.ts";
import { cancelRegexSearch, searchRegex } from "./regex-search.ts";

/** What a change does to the browser's history. A `preview` leaves the URL alone, and must be followed by another mode. */
export type HistoryMode = "push" | "replace" | "preview";

export const NO_ZOOM = { zoom: undefined, invertedZoom: undefined, cursor: undefined } as const;

/** Holds the view state, keeps it in the URL, and renders the views when it changes. */
export class Store {
  readonly explorer: Explorer;
  /** Undefined if there is no search or no result. `searchStatus` then tells why. */
  matches: Matches | undefined;
  searchStatus = "";
  readonly #views: (() => void)[] = [];
  readonly #darkScheme = matchMedia("(prefers-color-scheme: dark)");
  #animationFrame = 0;

  constructor(explorer: Explorer) {
    this.explorer = explorer;
    explorer.state = parseState(location.hash);
    addEventListener("popstate", () => {
      explorer.state = parseState(location.hash);
      this.render();
    });
    this.#darkScheme.addEventListener("change", () => this.render());
  }

  get state(): ViewState {
    return this.explorer.state;
  }

  get palette(): Palette {
    return (this.state.theme ?? (this.#darkScheme.matches ? "dark" : "light")) === "dark" ? DARK : LIGHT;
  }

  subscribe(renderView: () => void): void {
    this.#views.push(renderView);
  }

  update(changes: ViewState, mode: HistoryMode = "push"): void {
    this.explorer.state = { ...this.state, ...changes };
    if (mode === "preview") {
      this.#animationFrame ||= requestAnimationFrame(() => this.render());
      return;
    }
    this.render();
    const fragment = formatState(this.state);
    if (fragment === (location.hash || "#")) return;
    if (mode === "push") history.pushState({ hasPrevious: true }, "", fragment);
    else history.replaceState(history.state, "", fragment);
  }

  /** Unlike the browser's Back, it never leaves the page. */
  goBack(): void {
    if (history.state?.hasPrevious) history.back();
  }

  selectFunction(func: number, changes: ViewState = {}, mode: HistoryMode = "push"): void {
    const details =
      func === this.explorer.state.function ? {} : { file: undefined, symbol: undefined, line: undefined };
    this.update({ function: func === NONE ? undefined : func, ...details, ...changes }, mode);
  }

  /** Shows all calls of `func` as one graph. */
  setRoot(func: number): void {
    this.selectFunction(func, {
      root: func,
      ...NO_ZOOM,
      view: this.state.view === "source" ? undefined : this.state.view,
    });
  }

  moveCursor(node: TreeNode): void {
    this.selectFunction(node.func, { cursor: this.explorer.graph.tree.createReference(node) }, "replace");
  }

  zoomTo(node: TreeNode, skip = 0): void {
    const { tree } = this.explorer.graph;
    const zoom = node === tree.top && skip === 0 ? undefined : tree.createReference(node, skip);
    const target = skip > 0 ? node.children![skip]! : node;
    this.selectFunction(target.func, {
      [tree.isInverted ? "invertedZoom" : "zoom"]: zoom,
      cursor: tree.createReference(target),
    });
  }

  render(): void {
    cancelAnimationFrame(this.#animationFrame);
    this.#animationFrame = 0;
    this.#search(this.state.search, this.state.regex);
    this.keepFocus(() => {
      for (const renderView of this.#views) renderView();
    });
  }

  /** If `change` removes or hides the focused element, the focus goes to the panel that held it, or to the current view. */
  keepFocus(change: () => void): void {
    const focused = document.activeElement as HTMLElement;
    const panel = focused.parentElement?.closest<HTMLElement>("[tabindex]");
    change();
    if (focused === document.body || focused.checkVisibility()) return;
    if (panel?.checkVisibility()) panel.focus({ preventScroll: true });
    else this.focusView();
  }

  focusView(): void {
    const targets = [...document.querySelectorAll<HTMLElement>("#views [tabindex='0'], #tabs [aria-pressed=true]")];
    targets
      .findLast((target) => target.checkVisibility() && target.id !== "assembly-lines")
      ?.focus({ preventScroll: true });
  }

  readonly #search = memoize((query: string | undefined, isRegex: boolean | undefined) => {
    const { labels } = this.explorer;
    const { calls } = this.explorer.index;
    cancelRegexSearch();
    this.matches = query && !isRegex ? new Matches(calls, matchText(labels.searchTexts, query)) : undefined;
    this.searchStatus = query && isRegex ? "Searching…" : "";
    if (!query || !isRegex) return;
    searchRegex(labels.searchTexts, query, (result) => {
      this.matches = typeof result === "string" ? undefined : new Matches(calls, result);
      this.searchStatus = typeof result === "string" ? result : "";
      queueMicrotask(() => this.render());
    });
  });
}

/** Returns a function that runs `task` once the current frame is painted, and only once however often it is called. */
export function deferUntilPainted(task: () => void): () => void {
  let [frame, timer] = [0, 0];
  return () => {
    cancelAnimationFrame(frame);
    clearTimeout(timer);
    frame = requestAnimationFrame(() => {
      timer = window.setTimeout(task);
    });
  };
}
