// All that touches the kernel. As in the kernel itself, a failure is a negative error number.
import { createRequire } from "node:module";
import { PerfloomError } from "@perfloom/bytes";

export interface SystemCalls {
  /** `perf_event_open` for one thread on any CPU. The descriptor is closed on exec. */
  open(attr: Uint8Array, thread: number, leader: number): number;
  setEnabled(descriptor: number, enabled: boolean): number;
  read(descriptor: number, into: Uint32Array): number;
  close(descriptor: number): void;
}

const PERF_EVENT_OPEN: Partial<Record<string, number>> = {
  x64: 298,
  arm64: 241,
  riscv64: 241,
  loong64: 241,
  ia32: 336,
  arm: 364,
  ppc64: 319,
};
const ANY_CPU = -1;
const CLOSE_ON_EXEC = 8;
/** `_IO('$', 0)`. POWER alone sets a bit for "no data". */
const ENABLE = process.arch === "ppc64" ? 0x20002400 : 0x2400;
const DISABLE = ENABLE + 1;

let loaded: SystemCalls | undefined;

/** Loads the native library on first use. */
export function getSystemCalls(): SystemCalls {
  loaded ??= bindSystemCalls();
  return loaded;
}

function bindSystemCalls(): SystemCalls {
  const number = PERF_EVENT_OPEN[process.arch];
  if (process.platform !== "linux" || number === undefined) {
    const machine = `${process.platform} on ${process.arch}`;
    throw new PerfloomError("unsupported-system", `cannot count on ${machine}: counters need Linux's perf_event_open`);
  }
  const koffi = loadKoffi();
  const libc = koffi.load(null);
  const syscall = libc.func("long syscall(long, const void *, long, long, long, long)");
  const ioctl = libc.func("int ioctl(int, unsigned long, long)");
  const read = libc.func("long read(int, void *, size_t)");
  const toErrno = (result: number) => (result < 0 ? -koffi.errno() : result);
  return {
    open: (attr, thread, leader) => toErrno(syscall(number, attr, thread, ANY_CPU, leader, CLOSE_ON_EXEC)),
    setEnabled: (descriptor, enabled) => toErrno(ioctl(descriptor, enabled ? ENABLE : DISABLE, 0)),
    read: (descriptor, into) => toErrno(read(descriptor, into, into.byteLength)),
    close: libc.func("int close(int)"),
  };
}

function loadKoffi(): typeof import("koffi") {
  try {
    return createRequire(import.meta.url)("koffi");
  } catch (cause) {
    const fix = "install again with optional dependencies, which hold its builds";
    throw new PerfloomError("no-koffi", `cannot count: the koffi package does not load; ${fix}`, { cause });
  }
}
