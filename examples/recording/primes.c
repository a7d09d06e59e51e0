/* The program behind perf.data. It uses no C library, so that the recording needs no file but this one's binary. */

static inline int divides(unsigned divisor, unsigned number) {
  return number % divisor == 0;
}

static inline int is_prime(unsigned number) {
  for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
    if (divides(divisor, number)) return 0;
  return number > 1;
}

__attribute__((noinline)) unsigned count_primes(unsigned limit) {
  unsigned count = 0;
  for (unsigned number = 0; number < limit; number++) count += is_prime(number);
  return count;
}

static inline unsigned long next_in_collatz(unsigned long number) {
  return number % 2 ? 3 * number + 1 : number / 2;
}

__attribute__((noinline)) unsigned longest_collatz(unsigned limit) {
  unsigned longest = 0;
  for (unsigned start = 1; start < limit; start++) {
    unsigned steps = 0;
    for (unsigned long number = start; number != 1; number = next_in_collatz(number)) steps++;
    if (steps > longest) longest = steps;
  }
  return longest;
}

__attribute__((noinline)) int main(void) {
  unsigned primes = count_primes(3000000);
  unsigned steps = longest_collatz(1000000);
  return primes != 216816 || steps != 524;
}

void _start(void) {
  __asm__ volatile(".cfi_undefined rip"); /* the root of the stack */
  __asm__ volatile("syscall" : : "a"(60), "D"(main())); /* exit */
}
