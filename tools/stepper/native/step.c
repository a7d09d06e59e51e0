/* step TRACE PROGRAM: runs an x86-64 program one instruction at a time, and writes the address of each to TRACE
 * as 8 bytes. The program's memory map goes to standard output. */
#include <err.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

static void print_maps(pid_t child) {
  char path[32];
  snprintf(path, sizeof path, "/proc/%d/maps", child);
  FILE *maps = fopen(path, "r");
  if (!maps) err(1, "%s", path);
  for (int byte; (byte = getc(maps)) != EOF;) putchar(byte);
}

int main(int argc, char **argv) {
  if (argc != 3) errx(2, "usage: step TRACE PROGRAM");
  FILE *trace = fopen(argv[1], "we");
  if (!trace) err(1, "%s", argv[1]);
  pid_t child = fork();
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, 0, 0) == 0) execv(argv[2], argv + 2);
    err(1, "%s", argv[2]);
  }

  int status;
  if (waitpid(child, &status, 0) < 0 || !WIFSTOPPED(status)) return 1;
  ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_EXITKILL);
  print_maps(child);
  while (WIFSTOPPED(status)) {
    if (WSTOPSIG(status) != SIGTRAP) errx(1, "%s got signal %d", argv[2], WSTOPSIG(status));
    long address = ptrace(PTRACE_PEEKUSER, child, offsetof(struct user_regs_struct, rip), 0);
    fwrite(&address, sizeof address, 1, trace);
    if (ptrace(PTRACE_SINGLESTEP, child, 0, 0) < 0 || waitpid(child, &status, 0) < 0) err(1, "step");
  }
  return fclose(trace) != 0;
}
