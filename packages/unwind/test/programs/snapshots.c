// Takes samples of itself as the kernel does for perf: registers and a stack dump.
// On x86-64 it takes one after every instruction. On AArch64, which is emulated, a fast timer drives it.
//
// Standard output gets the samples. Standard error gets a line for each piece of code: bias, start, end, file.
#define _GNU_SOURCE
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "snapshots.h"

enum { REGISTERS = 33, MOST_STACK = 16384, TIMED_SAMPLES = 2500 };

static __thread char *stack_top;
static volatile int samples;
static void *trampoline;

static void take_sample(int signal, siginfo_t *info, void *pointer) {
  mcontext_t *context = &((ucontext_t *)pointer)->uc_mcontext;
  uint64_t words[REGISTERS + 1] = {0};
#ifdef __x86_64__
  static const int in_perf_order[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_RIP};
  for (int i = 0; i < 9; i++) words[i] = context->gregs[in_perf_order[i]];
  for (int i = 0; i < 8; i++) words[12 + i] = context->gregs[REG_R8 + i];
  char *stack = (char *)context->gregs[REG_RSP];
#else
  memcpy(words, context->regs, REGISTERS * 8); // x0 to x30, sp and pc
  char *stack = (char *)context->sp;
#endif
  trampoline = __builtin_return_address(0);
  if (!stack_top) return;
  words[REGISTERS] = stack_top - stack < MOST_STACK ? stack_top - stack : MOST_STACK;
  if (write(1, words, sizeof words) < 0 || write(1, stack, words[REGISTERS]) < 0) _exit(1);
  samples++;
}

void prepare_thread(char *top) {
  static char handler_stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
  struct sigaction action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  sigfillset(&action.sa_mask);
  sigaction(SIGTRAP, &action, 0);
  sigaction(SIGALRM, &action, 0);
  stack_top = top;
}

int wants_more_samples(void) {
#ifdef __x86_64__
  return samples < 10;
#else
  if (!samples) setitimer(ITIMER_REAL, &(struct itimerval){{0, 150}, {0, 150}}, 0);
  while (!samples) continue;
  return samples < TIMED_SAMPLES;
#endif
}

static void save(const char *name, void *bytes, size_t size) {
  FILE *file = fopen(name, "w");
  fwrite(bytes, 1, size, file);
  fclose(file);
}

static int list_code(struct dl_phdr_info *object, size_t size, void *program) {
  const char *name = object->dlpi_phdr == (void *)getauxval(AT_PHDR) ? program : object->dlpi_name;
  if (object->dlpi_addr && object->dlpi_addr == getauxval(AT_SYSINFO_EHDR)) {
    Elf64_Ehdr *header = (void *)object->dlpi_addr;
    save(name = "vdso", header, header->e_shoff + header->e_shnum * header->e_shentsize);
  }
  for (const Elf64_Phdr *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
    uint64_t start = object->dlpi_addr + part->p_vaddr;
    if (part->p_flags & PF_X) fprintf(stderr, "%lu %lu %lu %s\n", object->dlpi_addr, start, start + part->p_memsz, name);
  }
  return 0;
}

void finish(char *program) {
  stack_top = 0;
  dl_iterate_phdr(list_code, program);
  // An emulator has no vdso, and keeps the code that handlers return to in a page of its own.
  save("trampoline", trampoline, 8);
  fprintf(stderr, "%lu %lu %lu trampoline\n", (uint64_t)trampoline, (uint64_t)trampoline, (uint64_t)trampoline + 8);
  _exit(0);
}
