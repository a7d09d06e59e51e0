// The entry of a worker thread.
import { parentPort } from "node:worker_threads";
import { openDebugSections } from "@perfloom/binaries";
import { orError, PerfloomError } from "@perfloom/bytes";
import { DebugInfo } from "@perfloom/dwarf";
import { demangleNative } from "../demangle.ts";
import { encodeFrames } from "./frame-columns.ts";
import { type Job, type JobMessage, type ResultMessage, type SessionMessage, tryClaim } from "./messages.ts";

const sessions = new Map<number, { readonly debugInfo: DebugInfo; readonly mayBeSplit: boolean }>();

async function handleMessage(message: JobMessage | SessionMessage): Promise<void> {
  if (message.kind === "open") {
    const sections = orError(() => openDebugSections(message.descriptor));
    if (sections instanceof PerfloomError) return;
    const debugInfo = new DebugInfo(sections, { codeAtZero: message.codeAtZero });
    sessions.set(message.session, { debugInfo, mayBeSplit: sections.section("addr") !== undefined });
  } else if (message.kind === "close") {
    sessions.delete(message.session);
  } else if (tryClaim(message.claim)) {
    parentPort!.postMessage({ id: message.id, result: await runJob(message.job) } satisfies ResultMessage);
  }
}

/**
 * What a parse error costs, and how it is reported, depends on the order of the lookups. So DWARF with any problem is
 * left to the main thread. That includes split units, as only it can search for their files.
 */
async function runJob(job: Job): Promise<ResultMessage["result"]> {
  if (job.kind === "demangle") return demangleNative(job.names);
  const { debugInfo, mayBeSplit } = sessions.get(job.session) ?? {};
  const addresses = job.kind === "lookup" ? job.addresses : job.queries.map(([address]) => address);
  if (mayBeSplit) await debugInfo?.loadSplitUnits(addresses);
  if (!debugInfo || debugInfo.problems.length > 0) return undefined;
  const result =
    job.kind === "lookup"
      ? encodeFrames(job.addresses, (address) => debugInfo.lookup(address))
      : job.queries.map((query) => debugInfo.definesFunction(...query));
  return debugInfo.problems.length === 0 ? result : undefined;
}

parentPort!.on("message", handleMessage);
