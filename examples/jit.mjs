// A JIT of your own, for x86-64, that tells profilers about its code. It needs koffi, to map and call that code.
//   perf record -k mono -g node jit.mjs && perfloom report --by line
import { JitDumpWriter } from "@perfloom/jitdump/node";
import koffi from "koffi";

const [READ, WRITE, EXECUTE] = [1, 2, 4];
const [PRIVATE, ANONYMOUS] = [0x2, 0x20];
const PAGE = 4096;
const libc = koffi.load("libc.so.6");
const mmap = libc.func("void *mmap(void *at, size_t length, int protection, int flags, int descriptor, long offset)");
const memcpy = libc.func("void *memcpy(void *to, const void *from, size_t length)");

const dump = new JitDumpWriter({ mapMarker: (descriptor) => mmap(null, PAGE, READ | EXECUTE, PRIVATE, descriptor, 0) });

// What our compiler made of the three lines of countdown.toy.
const lines = [
  [0x55, 0x48, 0x89, 0xe5], // push %rbp; mov %rsp, %rbp
  [0x48, 0xff, 0xcf, 0x75, 0xfb], // 1: dec %rdi; jnz 1b
  [0x5d, 0xc3], // pop %rbp; ret
];
const code = Uint8Array.from(lines.flat());
const memory = mmap(null, PAGE, READ | WRITE | EXECUTE, PRIVATE | ANONYMOUS, -1, 0);
memcpy(memory, code, code.length);
dump.load({
  name: "countdown",
  address: koffi.address(memory),
  code,
  lines: lines.map((_, index) => ({
    offset: lines.slice(0, index).flat().length,
    file: "countdown.toy",
    line: index + 1,
  })),
});

koffi.call(memory, koffi.proto("void countdown(int64_t from)"), 2e9);
dump.close();
