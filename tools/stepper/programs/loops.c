/* Inlined calls, unrolled and vectorized loops, a jump table, indirect calls and recursion, with no C library.
 * Build it with -nostdlib -static-pie, and -DROUNDS=N for a longer or shorter run. */
#ifndef ROUNDS
#define ROUNDS 40
#endif
#define NOINLINE __attribute__((noinline))

static unsigned state = 1;
static unsigned numbers[100];
static volatile unsigned sink;

static inline unsigned next_random(void) {
  state = state * 1103515245 + 12345;
  return state >> 16;
}

static inline unsigned digits(unsigned number) {
  unsigned count = 1;
  while (number >= 10) {
    number /= 10;
    count++;
  }
  return count;
}

static inline unsigned width(unsigned number) {
  if (number & 1) sink++;
  return digits(number) + 1;
}

NOINLINE void fill(unsigned count) {
  for (unsigned i = 0; i < count; i++) numbers[i] = next_random();
}

NOINLINE unsigned sum(unsigned count) {
  unsigned total = 0;
  for (unsigned i = 0; i < count; i++) total += numbers[i];
  return total;
}

NOINLINE unsigned measure(unsigned count) {
  unsigned total = 0;
  for (unsigned i = 0; i < count; i += 4) total += width(numbers[i]);
  return total;
}

NOINLINE unsigned fibonacci(unsigned n) {
  if (n < 2) return n;
  unsigned result = fibonacci(n - 1);
  sink = result;
  return result ^ fibonacci(n - 2) * 3;
}

NOINLINE void dispatch(unsigned code) {
  switch (code % 6) {
    case 0: sink += 3; break;
    case 1: sink *= 5; break;
    case 2: sink ^= code; break;
    case 3: sink >>= 1; break;
    case 4: sink = digits(code); break;
  }
  if (code == -1u) sink = fibonacci(code);
}

NOINLINE int main(void) {
  for (unsigned round = 0; round < ROUNDS; round++) {
    unsigned count = 40 + next_random() % 60;
    fill(count);
    unsigned (*volatile pass)(unsigned) = round % 3 ? measure : sum;
    sink = pass(count);
    for (unsigned i = 0; i < 8; i++) dispatch(numbers[i]);
    sink = fibonacci(5);
  }
  return 0;
}

__attribute__((force_align_arg_pointer)) void _start(void) {
  __asm__ volatile("syscall" : : "a"(60), "D"(main())); /* exit */
}
