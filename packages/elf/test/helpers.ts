import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ElfFile } from "@perfloom/elf";
import { run } from "@perfloom/testing";

export function open(directory: string, name: string): ElfFile {
  return new ElfFile(readFileSync(join(directory, name)));
}

/** The address and size of each symbol, as `llvm-nm` sees them. */
export function listSymbols(path: string, ...flags: string[]): Map<string, { address: number; size: number }> {
  const lines = run("llvm-nm", ["--defined-only", "--format=posix", ...flags, path]).trim();
  return new Map(
    lines.split("\n").map((line) => {
      const [name, , address, size] = line.split(" ");
      return [name!, { address: Number.parseInt(address!, 16), size: Number.parseInt(size ?? "0", 16) }];
    }),
  );
}

export const CALLS_LIBC = `
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int plain(void) { return 1; }
static void *pick(void) { return plain; }
static int chosen(void) __attribute__((ifunc("pick")));
__attribute__((noinline)) static int hidden(int x) { return x * 3 + atoi(getenv("X")); }
int main(int argc, char **argv) {
  void (*volatile taken)(void *) = free;
  taken(0);
  free(strdup(argv[0]));
  puts(argv[0]);
  return hidden(argc) + strlen(argv[0]) + chosen();
}
`;
