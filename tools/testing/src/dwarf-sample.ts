/** A program of two units with what optimizers do to functions. It needs no headers, so it builds fast and for any target. */
export const SAMPLE = {
  "include/shared.h": `
extern volatile int sink;
[[gnu::cold]] void fail(int code);
int other(int n);

namespace geometry {
struct Box {
  int width, height;
  Box(int w, int h) : width(w), height(h) { for (int i = 0; i < w; i++) sink = i; }
  int area() const { sink = width; return width * height; }
  template <class F> [[gnu::always_inline]] inline void each(F visit) const {
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++) visit(x, y);
  }
};
}

[[gnu::noinline]] inline int inBoth(int n) {
  for (int i = 0; i < n; i++) sink = sink + i;
  return sink;
}

static inline int clamp(int n) { if (n > 99) { sink = n; return 99; } return n; }
`,
  "main.cpp": `
#include "include/shared.h"
volatile int sink;

static int scramble(int n) { sink = n; return n * 7 + clamp(sink); }

namespace {
[[gnu::noinline]] int walk(int n) {
  int sum = 0;
  geometry::Box box(n, n + 1);
  box.each([&](int x, int y) { sum += scramble(x) ^ y; });
  if (sum == 77) { fail(sum); fail(box.area()); }
  return sum + box.area();
}
}

int neverCalled(int n) {
#define TEN(x) x x x x x x x x x x
  #ifdef LONG
  TEN(TEN(TEN(sink = sink + n;)))
#endif
  return sink;
}

int main() {
  auto apart = [](int n) __attribute__((noinline)) { sink = n; return clamp(sink); };
  return walk(sink) + other(sink) + inBoth(sink) + apart(sink);
}
`,
  "lib/other.cpp": `
#include "../include/shared.h"

[[gnu::noinline]] void fail(int code) { sink = code; }

static int twice(int n) { sink = n; return 2 * clamp(sink); }

int other(int n) {
  geometry::Box box(n, twice(n));
  box.each([](int x, int y) { sink = twice(x) + y; });
  return inBoth(n) + box.area();
}
`,
};

export const SAMPLE_SOURCES = "main.cpp lib/other.cpp";
