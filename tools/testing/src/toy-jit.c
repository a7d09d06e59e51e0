/* A JIT for x86-64 with known answers. Each phase spins for 150 ms in generated code, called from
   a function named for the phase. Arguments: memfd, cycles, map (a perf map instead of a dump). */
#define _GNU_SOURCE
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LOAD = 0, MOVE = 1, DEBUG_INFO = 2, UNWINDING_INFO = 4, PAGE = 4096, LOOP_START = 4, LOOP_END = 9 };

/* It has no frame pointer and clobbers that register, so only its CFI leads to its caller.
   push %rbp; xor %ebp,%ebp; nop; 1: dec %rdi; jnz 1b; pop %rbp; ret */
static const uint8_t code[] = {0x55, 0x31, 0xed, 0x90, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0x5d, 0xc3};

/* As if it lay 16 bytes after the code's start. */
static const uint8_t rules[] = {
    /* CIE: the CFA is rsp+8, and the return address lies below it. */
    20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1, 0, 0,
    /* FDE: from byte 1 to byte 10, rbp is pushed. */
    24, 0, 0, 0, 28, 0, 0, 0, -48, -1, -1, -1, sizeof code, 0, 0, 0, 0, 0x41, 0x0e, 16, 0x86, 2, 0x49, 0x0e, 8, 0, 0, 0,
    0, 0, 0, 0,
    /* .eh_frame_hdr */
    1, 0x1b, 3, 0x3b, -60, -1, -1, -1, 1, 0, 0, 0, -72, -1, -1, -1, -32, -1, -1, -1};

static FILE *dump, *map;
static int use_cycles;

static uint64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static void u32(uint32_t value) { fwrite(&value, 4, 1, dump); }
static void u64(uint64_t value) { fwrite(&value, 8, 1, dump); }
static void text(const char *value) { fwrite(value, strlen(value) + 1, 1, dump); }
/* Its cycles are made up, as not every kernel tells how real ones relate to time: 4 a nanosecond, from second 1 on. */
static void stamp(void) {
    uint64_t now = read_clock(CLOCK_MONOTONIC);
    u64(use_cycles ? 4 * (now - 1000000000) : now);
}

static void begin(uint32_t type, uint32_t payload_size) { u32(type), u32(16 + payload_size), stamp(); }

/* Making the page executable again gives the recording a new mapping over the code. */
static void protect(uint8_t *page, int protection) {
    if (mprotect(page, PAGE, protection)) err(1, "mprotect");
}

static void load(uint8_t *at, const char *name, uint64_t index) {
    protect(at, PROT_READ | PROT_WRITE);
    memcpy(at, code, sizeof code);
    memcpy(at + 16, rules, sizeof rules);
    if (map) fprintf(map, "%lx %zx %s\n", (uintptr_t)at, sizeof code, name);
    if (dump) {
        begin(DEBUG_INFO, 16 + 3 * (16 + sizeof "toy.src")), u64((uintptr_t)at), u64(3);
        const int starts[] = {0, LOOP_START, LOOP_END};
        for (int i = 0; i < 3; i++) u64((uintptr_t)at + starts[i]), u32(10 * index + i), u32(0), text("toy.src");
        begin(UNWINDING_INFO, 24 + sizeof rules), u64(sizeof rules), u64(20), u64(sizeof rules);
        fwrite(rules, sizeof rules, 1, dump);
        begin(LOAD, 40 + strlen(name) + 1 + sizeof code), u32(getpid()), u32(getpid());
        u64((uintptr_t)at), u64((uintptr_t)at), u64(sizeof code), u64(index), text(name);
        fwrite(code, sizeof code, 1, dump);
    }
    fflush(NULL);
    protect(at, PROT_READ | PROT_EXEC);
}

static void move(uint8_t *from, uint8_t *to, uint64_t index) {
    protect(to, PROT_READ | PROT_WRITE);
    memcpy(to, from, PAGE);
    if (dump) {
        begin(MOVE, 48), u32(getpid()), u32(getpid());
        u64((uintptr_t)to), u64((uintptr_t)from), u64((uintptr_t)to), u64(sizeof code), u64(index);
    }
    protect(to, PROT_READ | PROT_EXEC);
}

#define PHASE(name)                                                              \
    static __attribute__((noipa)) void name(uint8_t *at) {                       \
        uint64_t end = read_clock(CLOCK_THREAD_CPUTIME_ID) + 150000000;          \
        while (read_clock(CLOCK_THREAD_CPUTIME_ID) < end) ((void (*)(long))at)(1000000); \
    }

PHASE(phase_first)
PHASE(phase_child)
PHASE(phase_reused)
PHASE(phase_alone)
PHASE(phase_moved)

static FILE *create(const char *pattern) {
    char path[64];
    snprintf(path, sizeof path, pattern, getpid());
    FILE *file = fopen(path, "w+");
    if (!file) err(1, "%s", path);
    return file;
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    use_cycles = !strcmp(mode, "cycles");
    if (!strcmp(mode, "map")) map = create("/tmp/perf-%d.map");
    else {
        dump = create("jit-%d.dump");
        u32(0x4a695444), u32(1), u32(40), u32(EM_X86_64), u32(0), u32(getpid()), stamp(), u64(use_cycles);
        if (mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED) err(1, "mmap");
    }
    int memory = strcmp(mode, "memfd") ? -1 : memfd_create("code", 0);
    if (memory >= 0 && ftruncate(memory, 4 * PAGE)) err(1, "ftruncate");
    uint8_t *heap = mmap(NULL, 4 * PAGE, PROT_NONE, MAP_PRIVATE | (memory < 0 ? MAP_ANONYMOUS : 0), memory, 0);
    if (heap == MAP_FAILED) err(1, "mmap");

    load(heap, "first", 1);
    load(heap + 3 * PAGE, "never_run", 9);
    phase_first(heap);
    if (fork() == 0) {
        phase_child(heap);
        _exit(0);
    }
    load(heap, "second", 2);
    phase_reused(heap);
    load(heap + PAGE, "third", 3);
    phase_alone(heap + PAGE);
    move(heap + PAGE, heap + 2 * PAGE, 3);
    phase_moved(heap + 2 * PAGE);
    wait(NULL);
    printf("%d", getpid());
    return 0;
}
