// A summary's keys are of two kinds. Those of samples (thread, CPU) split the profile; those of code group its sites.
import { checkOption, TripleIndex } from "@perfloom/bytes";
import type { Binary, Profile, Thread } from "@perfloom/records";
import { splitByEvent } from "../event-profiles.ts";
import { type InlineChains, inlineChains } from "../inline-chains.ts";
import { numbered } from "../symbol-tables.ts";
import { pickRows } from "../tables/declaration.ts";
import { type CodeGroups, groupByAddress, groupByBinary, groupByFile, groupByFunction, groupByLine } from "./groups.ts";
import { requireCpus } from "./select-cpus.ts";
import { GROUPINGS, type Grouping, type Subject } from "./types.ts";

/** What has rows. Unlike a selection of samples, it leaves each event's totals as they are. */
export interface RowFilter {
  readonly binary?: ((binary: Binary) => boolean) | undefined;
  /** Takes a row of `Profile.functions`. */
  readonly function?: ((row: number) => boolean) | undefined;
  readonly thread?: ((thread: Thread) => boolean) | undefined;
}

export interface GroupingOptions {
  /** `function` unless given. With several, a row is a combination. `cpu` needs the timeline. */
  readonly by?: Grouping | readonly Grouping[];
  readonly only?: RowFilter;
}

/** The samples of one event that agree in the keys of samples. */
export interface Partition {
  /** Its samples are all of event 0. */
  readonly profile: Profile;
  readonly groups: CodeGroups;
  /** What its samples agree in; undefined with no key of samples. */
  readonly subject: Subject | undefined;
  /** For each site of `groups`, whether the filter passes it; undefined if all pass. */
  readonly isIncluded: Uint8Array | undefined;
}

const NAMED_GROUPERS = { function: groupByFunction, line: groupByLine, file: groupByFile, address: groupByAddress };
const LABEL_PREFIX = "label:";
/** In a combination, the field that keeps the `name` of a key. */
const NAME_FIELDS: Partial<Record<Grouping, keyof Subject>> = { function: "function", dso: "binary" };

export function isSampleKey(key: Grouping): boolean {
  return key === "comm" || key === "thread" || key === "cpu" || isLabelKey(key);
}

function isLabelKey(key: unknown): boolean {
  return typeof key === "string" && key.startsWith(LABEL_PREFIX);
}

/** Whether these options need a symbolized profile. */
export function groupingNeedsNames({ by = "function", only }: GroupingOptions): boolean {
  return only?.function !== undefined || [by].flat().some((key) => key in NAMED_GROUPERS);
}

/**
 * Returns a function that gives the partitions of an event. For `rows`, a partition's groups have no row for what the
 * filter excludes, and their subjects include the partition's. A `tree` has its own use for both.
 */
export function partitionProfile(
  profile: Profile,
  options: GroupingOptions,
  purpose: "rows" | "tree",
): (event: number) => IteratorObject<Partition> {
  const { by = "function", only = {} } = options;
  const keys = [...new Set([by].flat())];
  for (const key of keys.length > 0 ? keys : [undefined])
    if (!isLabelKey(key)) checkOption<unknown>("by", key, GROUPINGS);
  const sampleKeys = keys.filter(isSampleKey);
  const codeKeys = keys.filter((key) => !isSampleKey(key));
  if (purpose === "tree" && codeKeys.length === 0) codeKeys.push("function");
  const chains = groupingNeedsNames({ by: codeKeys, only }) ? inlineChains(profile) : undefined;
  const isCombined = purpose === "rows" && keys.length > 1;
  const allGroups = groupCode(profile, codeKeys, chains, isCombined || codeKeys.length > 1);
  const isIncluded = markIncludedSites(profile, only, chains);
  const groups = purpose === "rows" && isIncluded ? excludeSites(allGroups, isIncluded) : allGroups;

  if (sampleKeys.length === 0 && !only.thread) {
    const getEventProfile = splitByEvent(profile);
    return (event) => [{ profile: getEventProfile(event), groups, subject: undefined, isIncluded }].values();
  }
  const { splitProfile, subjects, partitionsByEvent } = splitSamples(profile, sampleKeys, only, isCombined);
  const getProfile = splitByEvent(splitProfile);
  return (event) =>
    partitionsByEvent[event]!.values().map((index) => {
      const partition = compactPartition({ profile: getProfile(index), groups, subject: subjects[index], isIncluded });
      if (purpose === "tree" || !partition.subject) return partition;
      const subject = (key: number) => {
        const own = partition.groups.subject(key);
        return own && joinSubjects([partition.subject!, own]);
      };
      return { ...partition, groups: { ...partition.groups, subject } };
    });
}

/** With no `chains`, each location is one site. With no `keys`, all code is one group. */
function groupCode(
  profile: Profile,
  keys: Grouping[],
  chains: InlineChains | undefined,
  isCombined: boolean,
): CodeGroups {
  const parts = keys.map((key): CodeGroups => {
    if (key !== "dso") return NAMED_GROUPERS[key as keyof typeof NAMED_GROUPERS](profile, chains!);
    const groups = groupByBinary(profile);
    return chains ? { ...groups, first: chains.first, key: chains.location.map((row) => groups.key[row]!) } : groups;
  });
  if (!isCombined && parts[0]) return parts[0];

  const first = chains?.first ?? new Int32Array(profile.locations.length + 1).map((_, row) => row);
  const index = new TripleIndex();
  const firstSites: number[] = [];
  const key = new Int32Array(first.at(-1)!).map((_, site) => {
    const combination = parts.reduce((prefix, part, level) => index.intern(prefix, part.key[site]!, level), 0);
    firstSites[combination] ??= site;
    return combination;
  });
  const subject = (combination: number) => {
    const subjects = parts.map((part) => part.subject(part.key[firstSites[combination]!]!));
    if (!subjects.every((subject) => subject !== undefined)) return undefined;
    const named = subjects.map((subject, level) => {
      const field = NAME_FIELDS[keys[level]!];
      return field ? { ...subject, [field]: subject.name } : subject;
    });
    // A function's file and line are those of its declaration, and yield to any other key's.
    const functionLevel = keys.indexOf("function");
    const joined = joinSubjects(named);
    const hasPosition = keys.some((key) => key !== "function" && key in NAMED_GROUPERS);
    if (functionLevel < 0 || !hasPosition) return joined;
    const others = joinSubjects(named.toSpliced(functionLevel, 1));
    return { ...joined, function: named[functionLevel]!.function, file: others.file, line: others.line };
  };
  return { count: Math.max(index.size, 1), first, key, subject };
}

function joinSubjects(subjects: readonly Subject[]): Subject {
  return Object.assign({}, ...subjects, {
    name: subjects
      .map(({ name }) => name)
      .filter(Boolean)
      .join(" "),
  });
}

function markIncludedSites({ locations, binaries }: Profile, only: RowFilter, chains: InlineChains | undefined) {
  if (!only.binary && !only.function) return undefined;
  const isBinaryIncluded = binaries.map((binary) => only.binary?.(binary) ?? true);
  return new Uint8Array(chains?.location.length ?? locations.length).map((_, site) =>
    Number(
      isBinaryIncluded[locations.binary[chains?.location[site] ?? site]!] &&
        (only.function?.(chains!.function[site]!) ?? true),
    ),
  );
}

function excludeSites({ count, first, key, subject }: CodeGroups, isIncluded: Uint8Array): CodeGroups {
  return {
    count: count + 1,
    first,
    key: key.map((value, site) => (isIncluded[site] ? value : count)),
    subject: (value) => (value === count ? undefined : subject(value)),
  };
}

/** In `splitProfile`, each partition is an event. */
function splitSamples(profile: Profile, keys: readonly Grouping[], only: RowFilter, isCombined: boolean) {
  const { threads, timeline, events } = profile;
  const byCpu = keys.includes("cpu");
  if (byCpu) requireCpus(profile);
  const samples = byCpu
    ? {
        ...pickRows("samples", profile.samples, timeline!.sample),
        count: new Float64Array(timeline!.length).fill(1),
        period: timeline!.weight,
      }
    : profile.samples;
  const numbers = new Map<string, number>();
  const threadSubjects = threads.map((thread) => describeThread(profile, thread, keys, isCombined));
  const threadKeys = threadSubjects.map((parts) => numbered(numbers, JSON.stringify(parts)));
  const isThreadIncluded = threads.map((thread) => Number(only.thread?.(thread) ?? true));

  const index = new TripleIndex();
  const subjects: (Subject | undefined)[] = [];
  const partitionsByEvent = events.map((): number[] => []);
  const event = samples.event.map((eventRow, row) => {
    const [thread, cpu] = [samples.thread[row]!, byCpu ? timeline!.cpu[row]! : 0];
    const partition = index.intern(eventRow, 2 * threadKeys[thread]! + isThreadIncluded[thread]!, cpu);
    if (partition < subjects.length) return partition;
    const parts = [
      ...(byCpu ? [cpu < 0 ? { name: "no CPU" } : { name: `CPU ${cpu}`, cpu }] : []),
      ...threadSubjects[thread]!,
    ];
    subjects.push(parts.length > 0 ? joinSubjects(parts) : undefined);
    if (isThreadIncluded[thread]) partitionsByEvent[eventRow]!.push(partition);
    return partition;
  });
  const splitProfile = { ...profile, events: subjects.map(() => events[0]!), samples: { ...samples, event } };
  return { splitProfile, subjects, partitionsByEvent };
}

function describeThread(
  { recordings }: Profile,
  thread: Thread,
  keys: readonly Grouping[],
  isCombined: boolean,
): Subject[] {
  const { name, pid, tid, recording = 0 } = thread;
  const { labels } = recordings[recording]!;
  const entries = keys
    .filter(isLabelKey)
    .map((key) => key.slice(LABEL_PREFIX.length))
    .map((key) => [key, Object.hasOwn(labels, key) ? labels[key]! : "(none)"] as const);
  const subjects: Subject[] = entries.map(([, value]) => ({ name: value, labels: Object.fromEntries(entries) }));
  if (keys.includes("comm") || keys.includes("thread")) {
    subjects.push({ name, ...(isCombined && { comm: name }), ...(keys.includes("thread") && { pid, tid }) });
  }
  return subjects;
}

/** Renumbers locations and keys, so that the work for a partition follows its own size and not the profile's. */
function compactPartition({ profile, groups, subject, isIncluded }: Partition): Partition {
  const locationRows = new Map<number, number>();
  const keyRows = new Map<number, number>();
  const first = [0];
  const sites: number[] = [];
  const location = profile.stacks.location.map((row) =>
    locationRows.getOrInsertComputed(row, () => {
      for (let site = groups.first[row]!; site < groups.first[row + 1]!; site++) sites.push(site);
      return first.push(sites.length) - 2;
    }),
  );
  const key = Int32Array.from(sites, (site) => keyRows.getOrInsert(groups.key[site]!, keyRows.size));
  const originalKeys = [...keyRows.keys()];
  return {
    profile: { ...profile, stacks: { ...profile.stacks, location } },
    groups: {
      count: keyRows.size,
      first: Int32Array.from(first),
      key,
      subject: (row) => groups.subject(originalKeys[row]!),
    },
    subject,
    isIncluded: isIncluded && Uint8Array.from(sites, (site) => isIncluded[site]!),
  };
}
