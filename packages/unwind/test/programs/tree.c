// Each function has one caller, which its name gives: tree_a_b is called by tree_a, and that by tree.
// So the right stack is known for any sample.
#define _GNU_SOURCE
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "snapshots.h"

#ifdef __clang__
#define FUNCTION __attribute__((noinline, disable_tail_calls)) void
#else
#define FUNCTION __attribute__((noipa, optimize("no-optimize-sibling-calls"))) void
#endif

static volatile long sink = 3;
static char *program;
static const char *volatile word = "12";

FUNCTION tree_saves_leaf(void) { sink = sink % 5 + 1; }

FUNCTION tree_saves(void) {
  long a = sink, b = sink, c = sink, d = sink, e = sink, f = sink;
  tree_saves_leaf();
  sink = (a * sink + b * sink + c * sink + d * sink + e * sink + f * sink) % 5 + 1;
}

FUNCTION tree_alloca_aligned_leaf(volatile char *a, volatile char *b) { *a = *b = 1; }

// For x86-64, gcc finds such a frame through r10 and an expression.
FUNCTION tree_alloca_aligned(void) {
  _Alignas(64) volatile char fixed[64];
  volatile char sized[sink];
  tree_alloca_aligned_leaf(fixed, sized);
}

FUNCTION tree_alloca(void) {
  volatile char *bytes = alloca(sink * 16);
  tree_alloca_aligned();
  *bytes = 1;
}

FUNCTION tree_library(void) {
  struct timespec now;
  sink = strtol(word, 0, 10) + strlen(word) - 11;
#ifdef __x86_64__
  clock_gettime(CLOCK_MONOTONIC, &now);
#endif
}

FUNCTION handler_leaf(void) {
  for (int i = 0; i < 10; i++) sink = 3;
}

FUNCTION handler(int signal) {
  start_stepping();
  handler_leaf();
}

FUNCTION tree_signal(void) {
  static int calls;
  if (calls++ % 16 == 0) syscall(SYS_tkill, syscall(SYS_gettid), SIGUSR1);
}

// The call of this is its caller's last instruction, so the return address lies in the next function.
_Noreturn FUNCTION tree(void) {
  while (wants_more_samples()) {
    start_stepping();
    tree_saves();
    tree_alloca();
    tree_library();
    tree_signal();
    stop_stepping();
  }
  finish(program);
}

static void mask_timer(int how) {
  sigset_t timer;
  sigemptyset(&timer);
  sigaddset(&timer, SIGALRM);
  pthread_sigmask(how, &timer, 0);
}

static _Alignas(4096) char other_stack[1 << 18];

FUNCTION run(void) {
  mask_timer(SIG_UNBLOCK);
  prepare_thread(other_stack + sizeof other_stack);
  tree();
}

int main(int count, char **words) {
  program = words[0];
  signal(SIGUSR1, handler);
  if (count == 1) {
    prepare_thread((char *)((size_t)program & ~7));
    tree();
  }
  mask_timer(SIG_BLOCK);
#ifdef __GLIBC__
  if (strcmp(words[1], "coroutine") == 0) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
    makecontext(&context, run, 0);
    setcontext(&context);
  }
#endif
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, other_stack, sizeof other_stack);
  pthread_create(&thread, &attributes, (void *(*)(void *))run, 0);
  return pthread_join(thread, 0);
}
