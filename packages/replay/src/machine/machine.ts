import type { Binaries, Problem } from "@perfloom/binaries";
import type { Recording } from "@perfloom/perf-format";
import type { ProfileBuilder } from "@perfloom/profile";
import { type Binary, type BinaryProblem, CpuMode, type PerfRecord } from "@perfloom/records";
import { isJitMarker, JitSpace } from "../jit/index.ts";
import { AddressSpace } from "./address-space.ts";
import { getOrigin, jitMarkerOf, type MapRecord } from "./evidence.ts";
import { restoreText } from "./huge-page-text.ts";
import { mapInKernel, mapInProcess, mapKernelSymbol } from "./map-records.ts";
import { MappedFiles } from "./mapped-files.ts";
import { ProcessTracker } from "./process-tracker.ts";

/** The recorded machine as of the latest record: its kernel, processes and threads, and their code. */
export class Machine {
  readonly kernel = new AddressSpace();
  readonly processes = new ProcessTracker<AddressSpace>({
    create: () => new AddressSpace(),
    fork: (parent, time, childPid) => parent.fork(time, childPid),
  });
  readonly files: MappedFiles;
  readonly problems: BinaryProblem[] = [];
  /** perf leaves the kernel's mapping out if it may not know the address. */
  hasKernelMapping = false;
  readonly #recording: Recording;
  readonly #binaries: Binaries;

  constructor(recording: Recording, builder: ProfileBuilder, binaries: Binaries, onBinary?: (binary: Binary) => void) {
    this.#recording = recording;
    this.#binaries = binaries;
    this.files = new MappedFiles(builder, recording.header, getOrigin(recording), onBinary);
  }

  /** Returns a promise only if a file has to be read before the next record. */
  apply(record: PerfRecord): Promise<void> | undefined {
    if (record.kind === "mmap" || record.kind === "mmap2") return this.#map(record);
    if (record.kind === "ksymbol") mapKernelSymbol(this.kernel, this.files, record);
    else this.processes.apply(record);
    return undefined;
  }

  report(binary: number, { problem: code, detail }: Problem): void {
    this.problems.push({ binary, code, detail });
  }

  #map(record: MapRecord): Promise<void> | undefined {
    if (record.cpuMode === CpuMode.KERNEL) {
      mapInKernel(this.kernel, this.files, record);
      this.hasKernelMapping = true;
    } else if (!record.data && record.cpuMode !== CpuMode.GUEST_KERNEL && record.cpuMode !== CpuMode.GUEST_USER) {
      const { space } = this.processes.getProcess(record.pid);
      if (isJitMarker(record.path)) return this.#addJitDump(space, record);
      const remapped = mapInProcess(space, this.files, record);
      if (remapped) return restoreText(space, remapped, this.#binaries);
    }
    return undefined;
  }

  async #addJitDump(space: AddressSpace, record: MapRecord): Promise<void> {
    const { binary, clock } = jitMarkerOf(record, this.#recording);
    const marker = this.files.create(binary);
    const row = this.files.use(marker);
    space.jit ??= new JitSpace();
    const problems = await space.jit.addDump(this.#binaries, marker.binary, row, clock);
    for (const problem of problems) this.report(row, problem);
  }
}
