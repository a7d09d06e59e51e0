// Takes a known number of page faults: `faults PAGES LOCATIONS`, where LOCATIONS has a letter for each location to take them in.
// m: the main thread, t: a thread, c: a child, g: a grandchild that has exec'd. With w it first waits, in a thread.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static long pages;

static void *touch(void *unused) {
  long size = pages * getpagesize();
  volatile char *memory = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise((void *)memory, size, MADV_NOHUGEPAGE);
  for (long at = 0; at < size; at += getpagesize()) memory[at] = 1;
  return 0;
}

static void *wait_then_touch(void *unused) {
  puts("ready");
  fflush(stdout);
  getchar();
  return touch(0);
}

static void in_thread(void *(*work)(void *)) {
  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
  pthread_join(thread, 0);
}

int main(int count, char **words) {
  pages = atol(words[1]);
  for (char *location = words[2]; *location; location++) {
    if (*location == 'm') touch(0);
    else if (*location == 't') in_thread(touch);
    else if (*location == 'w') in_thread(wait_then_touch);
    else if (fork()) wait(0);
    else if (*location == 'c') _exit(!!touch(0));
    else if (fork()) _exit(wait(0) < 0);
    else execl(words[0], words[0], words[1], "m", NULL);
  }
}
