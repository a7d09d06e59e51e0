import { hostname } from "node:os";
import { PerfloomError } from "@perfloom/bytes";
import { shapeProfile } from "@perfloom/profile";
import type { Profile } from "@perfloom/records";
import { type Server, serveComparison, serveFirefox, serveProfile } from "@perfloom/viewer/node";
import { createBinaries, getInputs, type LoadOptions, loadUntransformed } from "../../load-profile.ts";
import { logLine, print } from "../../output.ts";
import { getEmptyFilterAdvice } from "../../sample-filter.ts";
import { getSourceOptions } from "../annotate/flags.ts";
import { loadSides } from "../diff/sides.ts";
import type { ViewFlags } from "./flags.ts";
import { findBrowserCommand, openBrowser } from "./open-browser.ts";

export async function runView(inputArgs: string[], flags: ViewFlags): Promise<void> {
  const inputs = getInputs(inputArgs);
  const server = await (flags.vs ? startComparison(inputs, flags) : startViewer(inputs, flags));
  await print(`${server.url}\n`);
  const browser = flags.open ? findBrowserCommand() : undefined;
  if (browser) openBrowser(browser, server.launchUrl);
  else logLine(`From another machine, first run: ssh -L ${server.port}:127.0.0.1:${server.port} ${hostname()}`);
  logLine("Serving until Ctrl-C.");
}

async function startViewer(inputs: readonly string[], flags: ViewFlags): Promise<Server> {
  const binaries = await createBinaries(flags);
  const untransformed = await loadSamples(inputs, flags, { binaries, timeline: true });
  const profile = shapeProfile(untransformed, flags);
  const options = { port: flags.port, binaries, ...getSourceOptions(flags) };
  return flags.firefox ? serveFirefox(profile, options) : serveProfile(profile, { ...options, untransformed });
}

async function startComparison(inputs: readonly string[], flags: ViewFlags): Promise<Server> {
  const { oldSide, newSide, scale, title } = await loadSides(inputs, flags);
  // Loading has applied --event.
  return serveComparison(oldSide.runs, newSide.runs, { ...flags, event: undefined, scale, title });
}

async function loadSamples(inputs: readonly string[], flags: ViewFlags, options: LoadOptions): Promise<Profile> {
  const profile = await loadUntransformed(inputs, flags, options);
  if (profile.samples.length > 0) return profile;
  const advice = getEmptyFilterAdvice(flags) ?? "record a program that runs for longer";
  throw new PerfloomError("no-samples", `there are no samples in ${inputs.join(", ")}: ${advice}`);
}
