// What to use in place of perf's commands and flags. This is loaded at every start, so it imports no package.

/** Each key lists alternatives, separated by spaces. */
type Equivalents = Record<string, string>;

const RECORD_TRACEPOINTS = "record its tracepoints with `perfloom record -e`, then use `perfloom report`";

const COMMANDS: Equivalents = {
  archive: "use `perfloom convert -o run.perfloom --embed-source`, which needs no binaries afterwards",
  "buildid-list": "use `perfloom buildid`",
  "buildid-cache": "use --debug-dir or --binary to add files, and `perfloom cache` for perfloom's own cache",
  data: "use `perfloom convert`, or `perfloom dump` for JSON",
  evlist: "use `perfloom info`",
  flamegraph: "use `perfloom convert -f html`",
  kallsyms: "use `perfloom report --kallsyms FILE`",
  "sched timechart": "use `perfloom record --wall`, then `perfloom report` or `perfloom timeline`",
  "lock kwork": "use `perfloom record --wall` to see where threads wait",
  "trace ftrace kmem": RECORD_TRACEPOINTS,
  "list probe": "run it with perf itself; `perfloom record -e` and `perfloom stat -e` take the same event names",
  test: "use `perfloom doctor --system`",
  version: "use `perfloom --version`",
  "bench c2c config daemon iostat kvm mem": "perfloom has no equivalent; run it with perf itself",
};

const COMMON_FLAGS: Equivalents = {
  "-f --force": "leave it out; the owner of an input is not checked",
  "-v --verbose": "`perfloom doctor` explains what is missing",
  "-q --quiet": "use --json for output without headings",
  "-k": "use --vmlinux",
  "-m --modules --ignore-vmlinux": "use --vmlinux, --kallsyms or --debug-dir",
  "--tui --gtk --stdio2": "use `perfloom view`",
  "--stdio --stdio-color --no-pager": "leave it out; the output is always plain text",
  "--header --header-only -I --show-info --stats --mmaps --tasks": "use `perfloom info`",
  "-D --dump-raw-trace": "use `perfloom dump`",
  "--inline --demangle --demangle-kernel": "leave it out; that is the default",
  "--no-inline": "use --fold-inlined, as in `perfloom report --fold-inlined`",
  "--no-demangle": "`perfloom convert -f pprof` keeps linkage names",
  "-c --comms": "use --comm",
  "-C --cpu": "use `perfloom report --cpu`",
  "-d --dsos": "use `perfloom report --dsos`",
  "-S --symbols --symbol-filter": "use --focus, or `perfloom report --symbols`",
  "-b --branch-stack --branch-history --total-cycles": "use `perfloom branches`",
  "-t --field-separator -F --fields -w --column-widths --show-total-period": "use --json",
  "--objdump --addr2line": "leave it out; no binutils are needed",
  "--prefix --prefix-strip": "use `perfloom annotate --source-prefix FROM=TO`",
  "--group": "leave it out; each event has its own table, and --event chooses one",
};

const FLAGS: Record<string, Equivalents> = {
  report: {
    "--show-nr-samples": "leave it out; sample counts are always shown",
    "-G --inverted": "use -g caller",
    "-T --threads": "use --by thread",
    "-p --parent -x --exclude-other": "use --focus",
    "--ignore-callees": "use -g with --symbols, which starts the tree at that function",
    "-U --hide-unresolved": "use --hide",
    "--max-stack": "use -g with a min percentage, as in -g caller,2",
    "--percentage":
      "--comm, --pid and --focus give relative percentages, and --comms, --dsos and --symbols absolute ones",
    "--full-source-path": "use --json, which has whole paths",
    "--show-cpu-utilization": "use --by dso",
    "--time-quantum --samples": "use `perfloom timeline`",
    "-H --hierarchy": "use -g with --by, as in -g --by comm,dso",
    "--source --asm-raw -M --disassembler-style": "use `perfloom annotate`",
  },
  annotate: {
    "-s --symbol": "give the function as an argument: `perfloom annotate FUNCTION`",
    "-d --dsos": "leave it out; each binary that has the function is shown",
    "--source -l --print-line -n --show-nr-samples": "leave it out; that is the default",
    "--no-source": "use --layout assembly",
    "--disassembler-style": "use --syntax",
    "--percent-type": "use --percent event or --percent function",
    "-P --full-paths": "use --json, which has whole paths",
  },
  diff: {
    "-c --compute -o --order -s --sort -p --period -F --formula -b --baseline-only":
      "use --json, which has both costs of each function",
  },
  stat: {
    "-a --all-cpus -C --cpu -A --no-aggr -G --cgroup": "only processes are counted; give a command or -p PID",
    "-t --tid": "use -p PID",
    "-d --detailed -M --metrics --topdown": "name the events with -e",
    "-j --json-output": "use --json",
    "--log-fd --append": "use -o FILE",
    "--timeout --interval-count": "use -p PID -- sleep SECONDS",
    "-B --big-num --no-big-num": "use -x , for plain numbers",
  },
  top: {
    "-a --all-cpus -C --cpu -u --uid": "only processes are sampled; give a command or -p PID",
    "-t --tid": "use -p PID",
    "-z --zero": "leave it out; each table covers one interval",
  },
};

/** A clause to add to commander's message about an unknown command or flag, if perf has one of that name. */
function findPerfEquivalent(message: string, commandName: string): string | undefined {
  const [, kind, name = ""] = /unknown (command|option) '([^'=]*)/.exec(message) ?? [];
  // A short flag may have its value attached.
  const word = /^-[^-]/.test(name) ? name.slice(0, 2) : name;
  const tables = kind === "command" ? [COMMANDS] : [FLAGS[commandName] ?? {}, COMMON_FLAGS];
  return tables.flatMap(Object.entries).find(([names]) => names.split(" ").includes(word))?.[1];
}

/** Commander's error message, with the equivalent in place of its guess at a typo. */
export function formatUsageError(message: string, commandName: string): string {
  const text = message.replace(/^error:/, "perfloom:");
  const equivalent = findPerfEquivalent(message, commandName);
  return equivalent ? `${text.split("\n")[0]} (from perf); ${equivalent}\n` : text;
}
