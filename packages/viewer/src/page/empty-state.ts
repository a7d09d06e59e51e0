import { Side } from "../data/page-data.ts";
import { type Explorer, matchesThread } from "../model/explorer.ts";

/** Why the selection has no cost, or undefined if it has. */
export function explainNoSamples({ selection, profile, state, event, eventRow }: Explorer): string | undefined {
  if (selection.cost > 0) return undefined;
  const { samples, threads } = profile;
  if (samples.length === 0) return "This profile has no samples. Record a program that runs for longer.";
  const eventRows = [...samples.event.keys()].filter(
    (row) => samples.event[row] === eventRow && samples.period[row]! > 0,
  );
  if (eventRows.length === 0) return `The event ${event.name} has no cost in this profile.`;
  if (eventRows.some((row) => matchesThread(state, threads[samples.thread[row]!]!))) {
    return `The selected time range has no samples of ${event.name}.`;
  }
  const level = state.thread === undefined && state.tid === undefined ? "process" : "thread";
  return `The selected ${level} has no samples of ${event.name}.`;
}

/** Why the flame graph and the call tree have nothing to show, or undefined if they have. */
export function explainEmptyGraph(explorer: Explorer): string | undefined {
  const { graph, state, labels, selection } = explorer;
  if (graph.zoom && graph.zoom.total > 0) return undefined;
  const isRootMissing = state.root !== undefined && selection.functionCosts.total[state.root] === 0;
  return explainAbsence(explorer, isRootMissing ? labels.get(state.root!).text : "The zoomed path");
}

export function explainAbsence(explorer: Explorer, subject: string): string {
  const scope = explorer.data.comparison
    ? `the ${explorer.eventRow === Side.OLD ? "old" : "new"} run`
    : "this selection";
  return explainNoSamples(explorer) ?? `${subject} has no samples in ${scope}.`;
}
