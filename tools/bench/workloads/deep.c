/* Stacks thousands of frames deep, along paths that differ from sample to sample. */
#include <stdlib.h>
#include <time.h>

static volatile unsigned long sink;
static void right(int depth, unsigned path);

static __attribute__((noinline)) void left(int depth, unsigned path) {
  if (depth == 0)
    for (int i = 0; i < 100000; i++) sink += i;
  else
    (path >> depth / 128 & 1 ? left : right)(depth - 1, path);
  sink++;
}

static __attribute__((noinline)) void right(int depth, unsigned path) {
  left(depth, path);
  sink++;
}

int main(int argc, char **argv) {
  for (time_t end = time(NULL) + (argc > 1 ? atoi(argv[1]) : 1); time(NULL) < end;) left(1000, rand());
}
