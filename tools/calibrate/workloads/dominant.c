// `hot` is 97% of the run. HOT_PERCENT and REST_PERCENT scale the work of `hot` and of the other functions.
static volatile unsigned long sink;
#define WORK(name, factor) __attribute__((noinline)) void name(long steps) { \
  unsigned long x = sink; while (steps--) x = x * factor + (x >> 33); sink = x; }
WORK(hot, 6364136223846793005UL)
WORK(parse, 2862933555777941757UL)
WORK(layout, 3202034522624059733UL)
WORK(save, 3935559000370003845UL)

int main(void) {
  for (int round = 0; round < 300; round++) {
    hot(9700 * HOT_PERCENT);
    parse(100 * REST_PERCENT);
    layout(100 * REST_PERCENT);
    save(100 * REST_PERCENT);
  }
  return 0;
}
