import { createTemporaryDirectory, isMissingPrerequisite, PERF_RECORD, perfloom, run, shell } from "@perfloom/testing";
import { describe, expect, it } from "vitest";

const PRELUDE = `
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#define KEEP __attribute__((noipa))
static volatile long sink;
KEEP static void spin(void) {
  for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;) for (int i = 0; i < 500000; i++) sink++;
}
`;
const CC = "gcc -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls -pthread";
const START = "_start;__libc_start_main;__libc_start_call_main;main";

/** Builds `a` and records it. Each file starts with the prelude. */
function record(sources: Record<string, string>, build = `${CC} a.c -o a`, size = 8192): string {
  const directory = createTemporaryDirectory(
    Object.fromEntries(Object.entries(sources).map(([name, text]) => [name, PRELUDE + text])),
  );
  shell(`${build}\n${PERF_RECORD} --call-graph dwarf,${size} -o perf.data ./a`, directory);
  return directory;
}

/** Samples by stack, outermost first, with the command's name in front. */
function readStacks(cwd: string): Map<string, number> {
  const { status, stdout, stderr } = perfloom(["convert", "-f", "folded", "--fold-inlined", "-o", "-"], { cwd });
  expect(status, stderr).toBe(0);
  const period = 1e9 / 999;
  const lines = stdout
    .trim()
    .split("\n")
    .map((line) => /^(.*) (\d+)$/.exec(line)!);
  return new Map(lines.map(([, stack, weight]) => [stack!, Math.round(Number(weight) / period)]));
}

/** The distinct ways to `spin`. */
function getPathsToSpin(cwd: string): string[] {
  const paths = [...readStacks(cwd).keys()].flatMap((stack) => /^(.*);spin\b/.exec(stack)?.[1] ?? []);
  return [...new Set(paths)].sort();
}

describe.skipIf(process.arch !== "x64" || isMissingPrerequisite("gcc", "perf"))(
  "stacks from --call-graph dwarf",
  () => {
    const NESTED = "KEEP void inner(void) { spin(); } KEEP void outer(void) { inner(); } int main() { outer(); }";

    it.each(["-static", "-static-pie", "-no-pie", "-Wl,--no-eh-frame-hdr", "-fno-asynchronous-unwind-tables"])(
      "%s",
      (flag) => {
        const paths = getPathsToSpin(record({ "a.c": NESTED }, `${CC} ${flag} a.c -o a`));
        expect(paths).toEqual([
          expect.stringMatching(/^a;_start;__libc_start_main\w*;__libc_start_call_main;main;outer;inner$/),
        ]);
      },
    );

    it("with link-time optimization", () => {
      const sources = {
        "a.c": "void other(void); int main() { other(); }",
        "b.c": "KEEP static void kept(void) { spin(); } void other(void) { kept(); }",
      };
      expect(getPathsToSpin(record(sources, `${CC} -flto a.c b.c -o a`))).toEqual([`a;${START};kept`]);
    });

    it("through nested signal handlers", () => {
      const source = `
      static volatile int done;
      KEEP void second(int signal) { spin(); done = 1; }
      KEEP void first(int signal) { ualarm(9000, 0); while (!done); }
      KEEP void interrupted(void) { while (!done); }
      int main() {
        signal(SIGALRM, second);
        signal(SIGUSR1, first);
        timer_t timer;
        timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGUSR1}, &timer);
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 50000000}, 0);
        interrupted();
      }`;
      // A signal frame holds the vector registers, which take up to 11 kB.
      expect(getPathsToSpin(record({ "a.c": source }, undefined, 32768))).toEqual([
        expect.stringMatching(new RegExp(`^a;${START};interrupted;[^;]+;first;(ualarm;[^;]+;)?[^;]+;second$`)),
      ]);
    });

    it("across exec, with both programs at the same addresses", () => {
      const sources = {
        "a.c": `KEEP void before(void) { spin(); } int main() { before(); execl("./b", "b", NULL); }`,
        "b.c": "KEEP void after(void) { volatile char buffer[200]; buffer[0] = 1; spin(); } int main() { after(); }",
      };
      const paths = getPathsToSpin(record(sources, `${CC} -no-pie a.c -o a; ${CC} -no-pie b.c -o b`));
      expect(paths).toEqual([`a;${START};before`, `b;${START};after`]);
    });

    it("in libraries that are loaded in turn at one address, and in their constructors", () => {
      const sources = {
        "a.c": `
        KEEP void use(char *path, char *name) {
          void *library = dlopen(path, RTLD_NOW);
          ((void (*)(void))dlsym(library, name))();
          dlclose(library);
        }
        int main() { use("./b.so", "first"); use("./c.so", "second"); }`,
        "b.c": "void first(void) { spin(); }",
        "c.c": `
        void second(void) { volatile char buffer[200]; buffer[0] = 1; spin(); }
        __attribute__((constructor)) static void set_up(void) { spin(); }`,
      };
      const build = `${CC} a.c -o a; for name in b c; do ${CC} -shared -fPIC $name.c -o $name.so; done`;
      expect(getPathsToSpin(record(sources, build))).toEqual([
        expect.stringMatching(new RegExp(`^a;${START};use;\\w*dlopen.*;set_up$`)),
        `a;${START};use;first`,
        `a;${START};use;second`,
      ]);
    });

    it("up to the dynamic loader's entry point, which has no CFI", () => {
      const sources = {
        "a.c": "int main() {}",
        "b.c": "__attribute__((constructor)) static void early(void) { spin(); }",
      };
      const build = `${CC} -shared -fPIC b.c -o b.so; ${CC} a.c -Wl,--no-as-needed ./b.so -o a`;
      expect(getPathsToSpin(record(sources, build))).toEqual([expect.stringMatching(/^a;[^[;]+;.*early$/)]);
    });

    it("past calls that never return", () => {
      const source = `
      KEEP _Noreturn void last(void) { spin(); _exit(0); }
      KEEP _Noreturn void doomed(void) { last(); }
      KEEP void neighbour(void) { sink = 1; }
      int main() { neighbour(); doomed(); }`;
      const build = `${CC} -fno-align-functions -fno-toplevel-reorder -fno-reorder-functions a.c -o a`;
      expect(getPathsToSpin(record({ "a.c": source }, build))).toEqual([`a;${START};doomed;last`]);
    });

    it("in threads and forked children", () => {
      const source = `
      KEEP void *worker(void *unused) { spin(); return 0; }
      KEEP void child(void) { spin(); _exit(0); }
      int wait(int *);
      int main() { pthread_t t; pthread_create(&t, 0, worker, 0); pthread_join(t, 0); if (!fork()) child(); wait(0); }`;
      expect(getPathsToSpin(record({ "a.c": source }))).toEqual([
        `a;${START};child`,
        expect.stringMatching(/^a;_*clone3?;start_thread;worker$/),
      ]);
    });

    it("are rooted at a marker when the stack dump is short, and are complete with a longer one", () => {
      const source = "KEEP void dive(int n) { if (n) dive(n - 1); else spin(); } int main() { dive(999); }";
      expect(getPathsToSpin(record({ "a.c": source }))).toSatisfy(
        (paths: string[]) =>
          paths.length > 0 && paths.every((path) => /^a;\[cut: stack copy too short\](;dive){400,}$/.test(path)),
      );
      expect(getPathsToSpin(record({ "a.c": source }, undefined, 20000))).toEqual([
        `a;${START}${";dive".repeat(1000)}`,
      ]);
    });

    it("are rooted at a marker when a binary is missing", () => {
      const sources = {
        "a.c": "void relay(void (*)(void)); KEEP void back(void) { spin(); } int main() { relay(back); }",
        "b.c": "void relay(void (*to)(void)) { to(); }",
      };
      const directory = record(sources, `${CC} -shared -fPIC b.c -o b.so; ${CC} a.c ./b.so -o a`);
      shell("rm b.so", directory);
      expect(getPathsToSpin(directory)).toEqual([expect.stringMatching(/^a;\[cut: binary missing\];b\.so[^;]*;back$/)]);
    });

    const PUSH_AND_JUMP = "lea 1f(%rip), %rax; push %rax; jmp *%rsi; 1: mov (%rsp), %rsp; ret";
    it.each([
      ["inside a trampoline", `enter: ${PUSH_AND_JUMP}`],
      ["inside a trampoline with false CFI", `enter: .cfi_startproc; ${PUSH_AND_JUMP}; .cfi_endproc`],
      [
        "at a trampoline that follows a function with CFI",
        `jump: .cfi_startproc; lea enter(%rip), %rax; push %rax; jmp *%rsi; .cfi_endproc
       .type enter, @function; enter: mov (%rsp), %rsp; ret`,
      ],
    ])("are complete in a fiber whose return address is %s", (_, trampoline) => {
      const directory = createTemporaryDirectory({
        "a.c": `${PRELUDE}
        void run_on_stack(void *top, void (*entry)(void));
        static _Alignas(16) char stack[40000];
        KEEP void fiber(void) { spin(); }
        int main() { for (int i = 0; i < sizeof stack; i++) stack[i] = sink; run_on_stack(stack + 20000, fiber); }`,
        "b.s": `.globl run_on_stack; run_on_stack: mov %rsp, -16(%rdi); lea -16(%rdi), %rsp
        .type enter, @function; ${trampoline}
        .section .note.GNU-stack, "", @progbits\n`,
      });
      shell(`${CC} a.c b.s -o a; ${PERF_RECORD} --call-graph dwarf -o perf.data ./a`, directory);
      expect(getPathsToSpin(directory)).toEqual(["a;enter;fiber"]);
    });

    it("have the frames that perf script finds, or more", () => {
      const source = `
      KEEP int order(const void *a, const void *b) { return *(int *)a % 1009 - *(int *)b % 1009; }
      KEEP void sort(int n) { int values[n]; for (int i = 0; i < n; i++) values[i] = rand(); qsort(values, n, 4, order); }
      KEEP void walk(int n) { if (n < 2) sort(200); else { walk(n - 1); walk(n - 2); } }
      int main() { while (clock() < CLOCKS_PER_SEC * 0.8) walk(12); }`;
      const cwd = record({ "a.c": source });
      // The two choose differently among a library function's aliases, so such frames are only counted.
      const shape = (names: string[]) =>
        names.map((name) => (/^(main|walk|sort|order)$/.test(name) ? name : "?")).join(";");
      const fromMain = (stack: string) => stack.slice(stack.indexOf("main"));
      const actual = new Map<string, number>();
      for (const [stack, count] of readStacks(cwd)) {
        const key = fromMain(shape(stack.split(";")));
        actual.set(key, (actual.get(key) ?? 0) + count);
      }
      const samples = run("perf", ["script", "--no-inline", "-F", "ip,sym"], { cwd }).trim().split("\n\n");
      const expected = samples.map((lines) =>
        shape(
          lines
            .trim()
            .split("\n")
            .map((line) => line.trim().split(" ")[1]!)
            .reverse(),
        ),
      );
      const whole = expected.filter((stack) => stack.includes("main")).map(fromMain);
      const matched = whole.filter((stack) => actual.set(stack, (actual.get(stack) ?? 0) - 1).get(stack)! >= 0);
      expect(whole.length).toBeGreaterThan(400);
      expect(matched.length / whole.length).toBeGreaterThanOrEqual(0.995);
    });
  },
);

describe.skipIf(process.arch !== "x64" || isMissingPrerequisite("go", "perf"))("a goroutine's stack", () => {
  const source = `package main
    import "time"
    //go:noinline
    func spin() (sum int) { for i := 0; i < 1e6; i++ { sum += i }; return }
    //go:noinline
    func work(done chan int) { for start := time.Now(); time.Since(start) < 3e8; { spin() }; done <- 1 }
    func main() { done := make(chan int); go func() { work(done) }(); <-done }`;

  it.each([
    ["by .debug_frame", ""],
    ["by frame pointers", "-ldflags=-w"],
  ])("is complete %s", (_, flag) => {
    const directory = createTemporaryDirectory({ "a.go": source });
    shell(`go build ${flag} a.go; ${PERF_RECORD} --call-graph dwarf -o perf.data ./a`, directory);
    const stacks = [...readStacks(directory).keys()].filter((stack) => stack.endsWith(";main.spin"));
    expect(stacks).toEqual([expect.stringMatching(/^a;runtime.goexit[.\w]*;main.main.func1;main.work;main.spin$/)]);
  });
});

const GO_COMPILERS = ["go", process.env.NEWEST_GO ?? "$NEWEST_GO"];

describe.skipIf(process.arch !== "x64" || isMissingPrerequisite("perf", ...GO_COMPILERS))("Go's stack switches", () => {
  const source = `package main
    import "runtime"
    // The initial thread's system stack holds stale return addresses from startup.
    func init() { runtime.LockOSThread() }
    //go:noinline
    func grow(n int) int { var a [128]int; a[n%128] = n; if n == 0 { return 0 }; return grow(n-1) + a[n%100] }
    func repeat(count int, f func()) { for i := 0; i < count; i++ { f() } }
    func main() {
      var addresses [64]uintptr
      done := make(chan int)
      repeat(500000, func() { runtime.Callers(0, addresses[:]) })
      go func() { repeat(500000, func() { runtime.Gosched() }); done <- 1 }()
      <-done
      repeat(10000, func() { go func() { done <- grow(50) }(); <-done })
    }`;

  describe.each(GO_COMPILERS)("%s", (go) => {
    it.each(["dwarf", "fp"])("have no false caller with --call-graph %s", (mode) => {
      const directory = createTemporaryDirectory({ "a.go": source });
      shell(`CGO_ENABLED=0 ${go} build a.go; ${PERF_RECORD} --call-graph ${mode} -o perf.data ./a`, directory);
      const stacks = [...readStacks(directory).keys()];
      const getCallers = (path: string) => {
        const pattern = new RegExp(`([^;]+);${RegExp.escape(path)};`);
        return [...new Set(stacks.flatMap((stack) => pattern.exec(stack)?.[1] ?? []))];
      };
      // "a" is the command's name: current Go clears the frame pointer, which ends the chain.
      const expectCallers = (path: string, caller: string) => {
        expect(getCallers(path)).not.toEqual([]);
        expect([caller, mode === "fp" ? "a" : "[cut: on another stack]"]).toEqual(
          expect.arrayContaining(getCallers(path)),
        );
      };
      expectCallers("runtime.systemstack;runtime.callers.func1", "runtime.callers");
      expectCallers("runtime.morestack;runtime.newstack", "[unknown]");
      if (mode === "dwarf") expectCallers("runtime.mcall;runtime.gosched_m", "runtime.Gosched");
      else expect(getCallers("runtime.systemstack;runtime.callers.func1")).toEqual(["runtime.callers"]);
    });
  });
});
