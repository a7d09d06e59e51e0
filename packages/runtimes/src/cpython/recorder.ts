import { basename } from "node:path";
import type { Launch, Program, RuntimeRecorder } from "../launch/runtime-recorder.ts";
import { captureOutput, isAtLeast } from "../launch/system.ts";

const QUERY_SCRIPT = `import sys, sysconfig
get = sysconfig.get_config_var
print("perfloom %d.%d %s %s" % (sys.version_info[:2] + (get("PY_HAVE_PERF_TRAMPOLINE"), get("CFLAGS"))))`;

export const cpythonRecorder: RuntimeRecorder = {
  name: "python",
  commandPattern: /^python(\d(\.\d+)?[td]?)?$/,

  async inspect(path, context) {
    const output = await captureOutput(path, ["-I", "-S", "-c", QUERY_SCRIPT], context);
    const [, version, trampoline, compilerFlags = ""] = /^perfloom (\S+) (\S+) (.*)/m.exec(output) ?? [];
    if (!version) return {};
    const framePointers = compilerFlags.includes("-fno-omit-frame-pointer");
    return { python: { version, namesFunctions: trampoline === "1", framePointers } };
  },

  // From 3.13 on, CPython writes CFI for its trampolines, and DWARF also covers its extension modules.
  hasFramePointers: ({ python }) =>
    !!python?.namesFunctions && python.framePointers && !isAtLeast(python.version, 3, 13),

  planLaunch: (launch, _jit, usesDwarf) => ({
    env: { PYTHONPERFSUPPORT: "1", ...(usesDwarf && { PYTHON_PERF_JIT_SUPPORT: "1" }) },
    command: addPerfFlag(launch, usesDwarf),
    notes: getVersionNotes(launch),
  }),

  requiredFlag: { pattern: /-X ?perf|PYTHON\w*PERF\w*=1/, flag: "-X perf", effect: "only its C code will show" },
};

/** With `-E` or `-I`, Python ignores its variables. Undefined if the command needs no change. */
function addPerfFlag({ command, python }: Launch, usesDwarf: boolean): string[] | undefined {
  const [name = "", ...args] = command;
  const isIsolated = basename(name).startsWith("python") && args.some((arg) => /^-[a-zA-Z]*[EI]/.test(arg));
  if (!isIsolated || !python?.namesFunctions) return undefined;
  return [name, "-X", usesDwarf && isAtLeast(python.version, 3, 13) ? "perf_jit" : "perf", ...args];
}

function getVersionNotes({ python }: Program): string[] {
  if (!python) return [];
  const subject = `this Python (${python.version})`;
  if (!python.namesFunctions)
    return [`${subject} has no perf trampolines, so only its C code shows; use 3.12 or later`];
  if (python.framePointers || isAtLeast(python.version, 3, 13)) return [];
  return [`${subject} has no frame pointers, so stacks end at the innermost Python function; use 3.13 or later`];
}
