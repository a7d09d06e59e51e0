// One jitdump file. Nothing is buffered, so a JVM that is killed leaves all that it had compiled.
// Any failure ends the dump with one line on standard error, and the JVM runs on.
#pragma once

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "jvmti-agent-buffer.h"

#if defined(__x86_64__)
#define ELF_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define ELF_MACHINE EM_AARCH64
#elif defined(__i386__)
#define ELF_MACHINE EM_386
#elif defined(__arm__)
#define ELF_MACHINE EM_ARM
#elif defined(__powerpc64__)
#define ELF_MACHINE EM_PPC64
#elif defined(__s390x__)
#define ELF_MACHINE EM_S390
#elif defined(__riscv)
#define ELF_MACHINE EM_RISCV
#else
#define ELF_MACHINE EM_NONE
#endif

enum { JITDUMP_MAGIC = 0x4a695444, JITDUMP_VERSION = 1, JITDUMP_HEADER_SIZE = 40 };
enum { CODE_LOAD = 0, CODE_DEBUG_INFO = 2, CODE_CLOSE = 3 };
enum { RECORD_SIZE_OFFSET = 4 };

typedef struct {
  pthread_mutex_t lock;
  int file; /* -1 once the dump has ended. */
  void *marker;
  off_t size;
  uint64_t load_count;
  char path[PATH_MAX];
} Dump;

/*
 * Writes everything, or returns the error. A file size limit or a closed pipe raises a signal,
 * which would kill a JVM that has not yet set up its handlers, so those are blocked and discarded.
 */
static int write_all(int file, const char *bytes, size_t length) {
  sigset_t fatal, previous_mask;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGXFSZ);
  sigaddset(&fatal, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &fatal, &previous_mask);
  int error = 0;
  for (size_t done = 0; done < length && !error;) {
    ssize_t written = write(file, bytes + done, length - done);
    if (written > 0) done += written;
    else if (written == 0) error = ENOSPC;
    else if (errno != EINTR) error = errno;
  }
  if (error == EFBIG || error == EPIPE) sigtimedwait(&fatal, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &previous_mask, NULL);
  return error;
}

static void warn(const char *action, const char *subject, const char *cause) {
  char line[PATH_MAX + 256];
  snprintf(line, sizeof line, "perfloom agent: cannot %s %.*s: %s; the JVM runs on\n", action, PATH_MAX, subject, cause);
  write_all(STDERR_FILENO, line, strlen(line));
}

/* On the clock of `perf record -k mono`. */
static uint64_t get_time(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (uint64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Returns the record's offset, for `end_record`. */
static size_t begin_record(Buffer *out, uint32_t kind, uint64_t time) {
  size_t start = out->length;
  put_u32(out, kind);
  put_u32(out, 0);
  put_u64(out, time);
  return start;
}

static void end_record(Buffer *out, size_t start) {
  uint32_t size = out->length - start;
  patch(out, start + RECORD_SIZE_OFFSET, &size, sizeof size);
}

/* Appends whole records, and frees them. The caller holds the lock. */
static void append(Dump *dump, Buffer *records) {
  if (dump->file >= 0) {
    int error = records->failed ? ENOMEM : write_all(dump->file, records->bytes, records->length);
    if (error) {
      /* Readers cope with a truncated record, so a failure here is ignored. */
      (void)!(dump->size ? ftruncate(dump->file, dump->size) : unlink(dump->path));
      close(dump->file);
      dump->file = -1;
      warn("write", dump->path, strerror(error));
    }
    dump->size += records->length;
  }
  free(records->bytes);
}

/* perf records executable mappings, and that is how readers learn of the dump. This one is never touched. */
static void *map_marker(int file) {
  return mmap(NULL, JITDUMP_HEADER_SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
}

/* For a dump on a noexec file system: an empty file in memory with its name, by which perfloom can find it. */
static void *map_placeholder(const char *name) {
  int file = syscall(SYS_memfd_create, name, 0);
  if (file < 0) return MAP_FAILED;
  void *marker = map_marker(file);
  close(file);
  return marker;
}

/* Creates DIRECTORY/jit-PID.dump, readable by its owner only. */
static bool dump_open(Dump *dump, const char *directory) {
  *dump = (Dump){.lock = PTHREAD_MUTEX_INITIALIZER, .file = -1, .marker = MAP_FAILED};
  errno = ENAMETOOLONG;
  if (snprintf(dump->path, PATH_MAX, "%s/jit-%d.dump", directory, getpid()) < PATH_MAX) {
    mkdir(directory, 0700);
    /* Whatever has this name is replaced, never written through: O_EXCL follows no link. */
    unlink(dump->path);
    dump->file = open(dump->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  }
  if (dump->file < 0) {
    warn("create", dump->path, strerror(errno));
    return false;
  }

  Buffer header = {0};
  uint32_t words[] = {JITDUMP_MAGIC, JITDUMP_VERSION, JITDUMP_HEADER_SIZE, ELF_MACHINE, 0, getpid()};
  put(&header, words, sizeof words);
  put_u64(&header, get_time());
  put_u64(&header, 0);
  append(dump, &header);
  if (dump->file < 0) return false;

  dump->marker = map_marker(dump->file);
  if (dump->marker == MAP_FAILED) dump->marker = map_placeholder(strrchr(dump->path, '/'));
  if (dump->marker == MAP_FAILED) warn("tell perf of", dump->path, "its file system may be mounted noexec");
  return true;
}

/*
 * Appends a load after `records`, which is empty or holds its debug record, and frees them.
 * perf gives a debug record to the next load unchecked, so the two go out in one write.
 */
static void dump_load(Dump *dump, Buffer *records, uint64_t time, const char *name, const void *code, size_t size) {
  pthread_mutex_lock(&dump->lock);
  size_t start = begin_record(records, CODE_LOAD, time);
  put_u32(records, getpid());
  put_u32(records, syscall(SYS_gettid));
  put_u64(records, (uintptr_t)code);
  put_u64(records, (uintptr_t)code);
  put_u64(records, size);
  put_u64(records, dump->load_count++);
  put_string(records, name);
  put(records, code, size);
  end_record(records, start);
  append(dump, records);
  pthread_mutex_unlock(&dump->lock);
}

/* Loads that other threads are still preparing are dropped. */
static void dump_close(Dump *dump) {
  Buffer record = {0};
  end_record(&record, begin_record(&record, CODE_CLOSE, get_time()));
  pthread_mutex_lock(&dump->lock);
  append(dump, &record);
  if (dump->file >= 0) close(dump->file);
  if (dump->marker != MAP_FAILED) munmap(dump->marker, JITDUMP_HEADER_SIZE);
  dump->file = -1;
  dump->marker = MAP_FAILED;
  pthread_mutex_unlock(&dump->lock);
}
