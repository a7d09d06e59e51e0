import { PerfloomError } from "@perfloom/bytes";
import { chooseFunctions, eventTotals, inlineChains, type Pattern } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { applyCosts } from "../costs.ts";
import type { AnnotatedFunction, Annotation } from "../types.ts";
import { Annotator, type AnnotatorOptions } from "./annotator.ts";

export interface AnnotateOptions extends AnnotatorOptions {
  /** A row of `Profile.events`. The default is the first in which the function has a cost. */
  readonly eventIndex?: number | undefined;
}

/** The source lines and instructions of the function that `pattern` names, with their costs. */
export async function annotate(profile: Profile, pattern: Pattern, options: AnnotateOptions = {}): Promise<Annotation> {
  const { eventIndex } = options;
  const events = eventTotals(profile);
  if (eventIndex !== undefined && !events[eventIndex]) {
    throw new PerfloomError("bad-option", `eventIndex is ${eventIndex}, but the profile has ${events.length} events`);
  }
  const annotator = new Annotator(profile, options);
  const listings = [];
  for (const row of chooseFunctions(profile, inlineChains(profile), pattern))
    listings.push(await annotator.listFunction(row));

  let annotation: Annotation | undefined;
  for (const event of eventIndex === undefined ? events.keys() : [eventIndex]) {
    const functions: AnnotatedFunction[] = listings.map((listing) => applyCosts(listing, profile, event));
    annotation = { event: events[event]!, functions: functions.sort((a, b) => b.total - a.total) };
    if (functions.some(({ total }) => total !== 0)) break;
  }
  return annotation!;
}
