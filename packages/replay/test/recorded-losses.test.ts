import { join } from "node:path";
import { openPerfData } from "@perfloom/perf-format/node";
import { createTemporaryDirectory, isMissingPrerequisite, run, shell } from "@perfloom/testing";
import { PERF_VERSIONS } from "@perfloom/testing/perf-versions";
import { describe, expect, test } from "vitest";
import { replay } from "../src/index.ts";
import { noBinaries } from "./support.ts";

/** Stops its parent, perf, so that the ring buffer overflows with page faults. It never uses a CPU-second. */
const OVERFLOW_C = `
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
int main(void) {
  char *pages = mmap(0, 4096 * 400, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  kill(getppid(), SIGSTOP);
  usleep(50000);
  for (int page = 0; page < 400; page++) pages[4096 * page] = 1;
  return kill(getppid(), SIGCONT);
}
`;

for (const { version, perf } of PERF_VERSIONS) {
  describe.skipIf(isMissingPrerequisite(perf, "gcc"))(`with ${version} perf`, () => {
    test("the event that lost samples has perf's count, and the other has none", async () => {
      const directory = createTemporaryDirectory({ "overflow.c": OVERFLOW_C });
      const events = "-e page-faults/period=1/ -e cpu-clock/period=1000000000/";
      shell(`gcc overflow.c -o overflow; '${perf}' record -q -N --no-bpf-event -m 1 ${events} ./overflow`, directory);
      const stats = run(perf, ["report", "--stats"], { cwd: directory });
      const expected = Number(/page-faults\S* stats:.*?LOST_SAMPLES events: +(\d+)/s.exec(stats)?.[1]);
      expect(expected).toBeGreaterThan(0);

      await using recording = await openPerfData(join(directory, "perf.data"));
      const countLost = async (event: string) =>
        (await replay(recording, { binaries: noBinaries, event })).diagnostics.lostSamples;
      expect(await countLost("page-faults")).toBe(expected);
      expect(await countLost("cpu-clock")).toBe(0);
    });
  });
}
