// Every other job, with a warm cache, against its peers.
import { CLI, createPeerRun, createPerfloomRun, GO, getProgram, LATEST_PERF } from "./commands.ts";
import type { Candidate } from "./measure.ts";

export interface Job {
  /** Its first word is its group. */
  readonly name: string;
  /** The recordings that it needs, as `workloads/record` names them. */
  readonly workloads: readonly string[];
  /** Run once, before the candidates. */
  readonly setUp?: string;
  readonly ours: Candidate;
  readonly peers: readonly Candidate[];
}

function createJob(name: string, workload: string, args: string, ...peers: Candidate[]): Job {
  return { name, workloads: [workload], ours: createPerfloomRun(args), peers };
}

const convertToCallgrind = (workload: string) =>
  createPerfloomRun(`convert ${workload}.data -f callgrind -o out`, "convert to callgrind");
const importWithSamply = (workload: string) =>
  createPeerRun("samply import", `samply import ${workload}.data --save-only -o out.json.gz`);
const ANNOTATED = "'v8::internal::Scavenger::ScavengeObject<v8::internal::FullHeapObjectSlot>'";
const FLAT_REPORT = "report --stdio --no-children -g none";

export const JOBS: readonly Job[] = [
  ...["large", "dwarf"].map((workload) =>
    createJob(
      `report --no-children ${workload}`,
      workload,
      `report --no-children ${workload}.data`,
      createPeerRun(`perf ${FLAT_REPORT}`, `perf ${FLAT_REPORT} -i ${workload}.data`),
      createPeerRun("the same, new perf", `${LATEST_PERF} ${FLAT_REPORT} -i ${workload}.data`),
    ),
  ),
  ...["large", "jit"].map((workload) => ({
    ...createJob(
      `saved ${workload}, report`,
      workload,
      `report ${workload}.perfloom`,
      createPerfloomRun(`report ${workload}.data`, "report on the recording"),
    ),
    setUp: `${CLI} convert ${workload}.data -o ${workload}.perfloom`,
  })),
  createJob(
    "saved pprof from Go, report",
    "go-pprof",
    "report go-pprof.data",
    createPeerRun("go tool pprof -top", `${GO} tool pprof -top go-pprof.data`),
  ),
  ...["large", "dwarf"].map((workload) =>
    createJob(
      `script ${workload}`,
      workload,
      `script ${workload}.data`,
      createPeerRun("new perf script --inline", `${LATEST_PERF} script --inline -i ${workload}.data`),
    ),
  ),
  ...["large", "jit"].map((workload) =>
    createJob(
      `firefox ${workload}`,
      workload,
      `convert ${workload}.data -f firefox -o out.json.gz`,
      importWithSamply(workload),
    ),
  ),
  ...["large", "dwarf", "jit"].map((workload) => ({
    name: `export ${workload}`,
    workloads: [workload],
    ours: { ...createPerfloomRun(`export ${workload}.data --dataset exported`), prepare: "rm -rf exported" },
    peers: [convertToCallgrind(workload)],
  })),
  createJob(
    "annotate a function of node",
    "node-flat",
    `annotate ${ANNOTATED} -i node-flat.data`,
    createPeerRun("new perf annotate", `${LATEST_PERF} annotate --stdio -i node-flat.data ${ANNOTATED}`),
  ),
  createJob(
    "stripped Go",
    "go",
    "convert go.data -f callgrind -o out",
    createPeerRun("new perf script, no names", `${LATEST_PERF} script --no-inline -i go.data`),
  ),
  ...["pprof", "folded", "html"].map((format) =>
    createJob(
      `writer ${format}, large`,
      "large",
      `convert large.data -f ${format} -o out`,
      convertToCallgrind("large"),
    ),
  ),
  {
    ...createJob("length 10 × large", "large-x10", "convert large-x10.data -f callgrind -o out", {
      ...convertToCallgrind("large"),
      name: "large",
    }),
    workloads: ["large", "large-x10"],
  },
  ...["cursor", "records"].map((api) => ({
    name: `parse large, ${api}`,
    workloads: ["large"],
    ours: createPeerRun("perfloom", `${getProgram("visit-samples")} ${api} large.data`),
    peers: [createPeerRun("perf script -F tid,time,ip", "perf script -F tid,time,ip -i large.data")],
  })),
  {
    name: "inject jit",
    workloads: ["jit"],
    ours: { ...createPerfloomRun("inject jit.data -o injected.data"), prepare: "rm -rf injected.data*" },
    peers: [
      {
        name: "perf inject --jit",
        command: "HOME=$PWD/home perf inject --jit -i jit.data -o injected.data",
        prepare: "find . -maxdepth 1 -name 'jitted-*.so' -delete; rm -rf home injected.data; mkdir home",
      },
    ],
  },
  createJob(
    "llvm branches",
    "branches",
    "convert branches.data -f llvm --binary loops -o out",
    createPeerRun(
      "perf script, llvm-profgen",
      `perf script -i branches.data --show-mmap-events -F ip,brstack >script.txt &&
        llvm-profgen-14 --binary=loops --perfscript=script.txt --format=text --output=out && rm script.txt`,
    ),
  ),
  {
    // On other input than it was trained on.
    name: "guided rebuild of branchy",
    workloads: ["branchy"],
    ours: createPeerRun("guided", "./branchy-guided 100000 2"),
    peers: [createPeerRun("clang -O2", "./branchy 100000 2")],
  },
  createJob(
    "merge 10 × small",
    "small",
    `convert ${"small.data ".repeat(10)} -o out`,
    createPeerRun("10 runs", `for _ in {1..10}; do ${convertToCallgrind("small").command}; done`),
  ),
  {
    name: "help",
    workloads: [],
    ours: createPerfloomRun("--help"),
    peers: [createPeerRun("empty script", "node -e ''")],
  },
];
