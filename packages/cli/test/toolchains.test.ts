import { createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, perfloom, shell } from "@perfloom/testing";
import { expect, test } from "vitest";

const SORT_PROGRAM = `#include <stdlib.h>
static int numbers[100000];
static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
int main(void) {
  for (int round = 0; round < 3; round++) {
    for (int index = 0; index < 100000; index++) numbers[index] = index * 7919 % 10007;
    qsort(numbers, 100000, sizeof *numbers, compare);
  }
}
`;
/** Lays generated code over a huge page of its own text, and lists it in a perf map. */
const OVERLAY_PROGRAM = String.raw`#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
__asm__(".pushsection .text.z, \"ax\"; .balign 2 << 20; .globl overlaid; overlaid: .skip 2 << 20; .skip 4096; .popsection");
extern char overlaid[];
int main(void) {
  mmap(overlaid, 2 << 20, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  memcpy(overlaid, "\x48\xff\xcf\x75\xfb\xc3", 6); /* 1: dec %rdi; jnz 1b; ret */
  char path[32];
  sprintf(path, "perf-%d.map", getpid());
  fprintf(fopen(path, "w"), "%lx 6 generated_loop\n", (long)overlaid);
  ((void (*)(long))overlaid)(300000000);
}
`;

/** The fraction of the samples in `cwd`'s recording whose folded stack matches `pattern`. */
function getMatchingFraction(cwd: string, pattern: RegExp): number {
  const lines = perfloom(["convert", "-f", "folded", "-o", "-"], { cwd }).stdout.trimEnd().split("\n");
  const sumWeights = (stacks: string[]) => stacks.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
  return sumWeights(lines.filter((line) => pattern.test(line))) / sumWeights(lines);
}

test.skipIf(isMissingPrerequisite("perf", "musl-gcc"))("stacks are unwound through musl", { timeout: 60_000 }, () => {
  const cwd = createTemporaryDirectory({ "app.c": SORT_PROGRAM });
  shell(`musl-gcc -O2 -static app.c -o app && ${PERF_RECORD} --call-graph dwarf -o perf.data ./app`, cwd);
  expect(getMatchingFraction(cwd, /;main;.*qsort/)).toBeGreaterThan(0.9);
});

test.skipIf(isMissingPrerequisite("perf", "gcc"))(
  "JIT code over a file mapping keeps its name",
  { timeout: 60_000 },
  () => {
    const cwd = createTemporaryDirectory({ "app.c": OVERLAY_PROGRAM });
    shell(`gcc -no-pie app.c -o app && ${PERF_RECORD} -o perf.data ./app`, cwd);
    expect(getMatchingFraction(cwd, /generated_loop/)).toBeGreaterThan(0.8);
  },
);
