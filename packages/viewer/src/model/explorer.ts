import { maskSamples } from "@perfloom/profile";
import { NONE, type Profile, type ProfileEvent, type Thread } from "@perfloom/records";
import { type PageData, Side } from "../data/page-data.ts";
import { CallTree, type TreeNode } from "./call-tree.ts";
import { Labels } from "./labels.ts";
import { memoize } from "./memoize.ts";
import { ProfileIndex } from "./profile-index.ts";
import { Selection } from "./selection.ts";
import type { PathReference, TimeRange, ViewState } from "./state.ts";
import { TreeShape } from "./tree-shape.ts";

export type ThreadFilter = Pick<ViewState, "process" | "pid" | "thread" | "tid">;

/** The call tree of a state, with the samples that it was built from. */
export interface Graph {
  readonly tree: CallTree;
  /** Undefined if the zoomed path has no samples. */
  readonly zoom: TreeNode | undefined;
  /** How many of the heaviest children of `zoom` are left out. */
  readonly skip: number;
  /** By row of `samples`. */
  readonly periods: Float64Array;
  readonly counts: Float64Array;
  /** Of a comparison: the unscaled periods of each `Side`. */
  readonly periodsBySide: readonly Float64Array[];
}

export function matchesThread({ process, pid, thread, tid }: ThreadFilter, entry: Thread): boolean {
  return (
    (process ?? entry.processName) === entry.processName &&
    (pid ?? entry.pid) === entry.pid &&
    (thread ?? entry.name) === entry.name &&
    (tid ?? entry.tid) === entry.tid
  );
}

/** Everything that the page shows, as a function of `state`. It has no DOM, and recomputes only what a change affects. */
export class Explorer {
  readonly data: PageData;
  readonly profile: Profile;
  readonly index: ProfileIndex;
  readonly labels: Labels;
  #state: ViewState = {};

  constructor(data: PageData, profile: Profile) {
    this.data = data;
    this.profile = profile;
    this.index = new ProfileIndex(profile);
    this.labels = new Labels(profile);
  }

  get state(): ViewState {
    return this.#state;
  }

  /** Drops what this profile does not have, as in a URL that was written for another. */
  set state(state: ViewState) {
    const { functions, events, timeline } = this.profile;
    const checkFunction = (func = NONE) => (functions.name[func] ? func : undefined);
    const range = timeline && state.range;
    const event = events[state.event ?? NONE] && state.event;
    this.#state = { ...state, event, range, root: checkFunction(state.root), function: checkFunction(state.function) };
  }

  get eventRow(): number {
    return this.state.event ?? this.data.event;
  }

  get event(): ProfileEvent {
    return this.profile.events[this.eventRow] ?? { name: "", unit: "count" };
  }

  get selection(): Selection {
    const { process, pid, thread, tid, range } = this.state;
    return this.#select(this.eventRow, process, pid, thread, tid, range);
  }

  /** Of a comparison: by `Side`. */
  get sides(): Selection[] {
    return this.#selectSides();
  }

  get graph(): Graph {
    const { inverted = false, zoom, invertedZoom } = this.state;
    const [own, other] = inverted ? [invertedZoom, zoom] : [zoom, invertedZoom];
    return this.#zoomTree(this.#createTree(this.selection, this.shape, inverted, other), own);
  }

  get shape(): TreeShape {
    return this.#createShape(this.state.root ?? NONE);
  }

  /** The node of the keyboard's cursor, or undefined if the graph has no such path. */
  get cursor(): TreeNode | undefined {
    return this.#findCursor(this.graph.tree, this.state.cursor);
  }

  /** The functions that have a cost, in the order of the table. */
  get sortedFunctions(): readonly number[] {
    return this.#sortFunctions(this.selection, this.state.sort);
  }

  /** The selected function, or else the first of the table. */
  get shownFunction(): number | undefined {
    return this.state.function ?? this.sortedFunctions[0];
  }

  #createSelection(event: number, filter: ThreadFilter, range?: TimeRange): Selection {
    const masked = maskSamples(this.profile, {
      event: (entry) => entry === this.profile.events[event],
      thread: (entry) => matchesThread(filter, entry),
      time: range && [{ from: BigInt(range[0]), to: BigInt(range[1]) }],
    });
    return new Selection(this.index, masked, event);
  }

  readonly #select = memoize(
    (event: number, process?: string, pid?: number, thread?: string, tid?: number, range?: TimeRange) =>
      this.sides[event] ?? this.#createSelection(event, { process, pid, thread, tid }, range),
  );

  readonly #selectSides = memoize(() =>
    this.data.comparison ? [Side.OLD, Side.NEW].map((side) => this.#createSelection(side, {})) : [],
  );

  readonly #createShape = memoize((root: number) => new TreeShape(this.index.calls, this.index.ranges, root));

  readonly #createTree = memoize(
    (selection: Selection, shape: TreeShape, isInverted: boolean, filter: PathReference | undefined) => {
      const path = filter ? shape.resolvePath(filter, !isInverted) : [];
      const isSelected = path.length > 0 || shape.root !== NONE ? shape.selectSamples(path, !isInverted) : undefined;
      const restrict = (amounts: Float64Array) =>
        isSelected ? amounts.map((amount, row) => amount * isSelected[row]!) : amounts;
      const { period, count } = selection.profile.samples;
      const periods = restrict(period);
      const included = this.data.comparison ? restrict(this.profile.samples.period) : periods;
      return {
        tree: new CallTree(shape, isInverted, this.profile.functions.length, periods, included),
        periods,
        counts: restrict(count),
        periodsBySide: this.sides.map(({ profile }) => restrict(profile.samples.period)),
      };
    },
  );

  readonly #zoomTree = memoize((base: Omit<Graph, "zoom" | "skip">, reference: PathReference | undefined): Graph => {
    const { tree } = base;
    const zoom = reference ? this.#findNode(tree, reference) : tree.top;
    const skip = zoom && reference && reference[2] < tree.getChildren(zoom).length ? reference[2] : 0;
    return { ...base, zoom, skip };
  });

  readonly #findCursor = memoize(
    (tree: CallTree, reference: PathReference | undefined) => reference && this.#findNode(tree, reference),
  );

  #findNode(tree: CallTree, reference: PathReference): TreeNode | undefined {
    return tree.findNode(tree.shape.resolvePath(reference, tree.isInverted));
  }

  readonly #sortFunctions = memoize((selection: Selection, sort: ViewState["sort"]): number[] => {
    const compareLabels = (a: number, b: number) => (this.labels.get(a).text < this.labels.get(b).text ? -1 : 1);
    const rows = this.data.comparison?.rows;
    if (rows) {
      // The order of `perfloom diff`, unless one is chosen. Noise never precedes a real change in the sorted cost.
      const functions = [...rows.keys()];
      if (sort === undefined || sort === "name") return sort ? functions.sort(compareLabels) : functions;
      const getTier = (func: number) =>
        rows[func]![sort].verdict !== "noise" ? 0 : rows[func]!.verdict !== "noise" ? 1 : 2;
      const getSize = (func: number) => Math.abs(rows[func]![sort].new - rows[func]![sort].old);
      return functions.sort((a, b) => getTier(a) - getTier(b) || getSize(b) - getSize(a));
    }
    const { self, total } = selection.functionCosts;
    const functions = [...total.keys()].filter((func) => total[func]! > 0);
    if (sort === "name") return functions.sort(compareLabels);
    const [primary, secondary] = sort === "total" ? [total, self] : [self, total];
    return functions.sort((a, b) => primary[b]! - primary[a]! || secondary[b]! - secondary[a]!);
  });
}
