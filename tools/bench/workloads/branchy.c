/* A branchy program for profile-guided optimization: a tokenizer and a small stack machine, whose usual paths
 * the compiler cannot guess. */
#include <stdio.h>
#include <stdlib.h>

enum { NUMBER, ADD, MULTIPLY, SWAP, DUPLICATE, DROP, NEGATE, MIX, END };
enum { TEXT_SIZE = 1 << 12, STACK_SIZE = 64 };

static char text[TEXT_SIZE + 1];
static unsigned stack[STACK_SIZE];
static int depth;
static unsigned errors;

static void complain(const char *what) {
  if (errors++ == 1u << 31) fprintf(stderr, "%s at depth %d\n", what, depth);
}

static void push(unsigned value) {
  if (depth == STACK_SIZE) {
    complain("overflow");
    for (int i = 1; i < STACK_SIZE / 2; i++) stack[i] = stack[2 * i] + stack[2 * i + 1];
    depth = STACK_SIZE / 2;
  }
  stack[depth++] = value;
}

static unsigned pop(void) {
  if (depth == 0) {
    complain("underflow");
    for (; depth < STACK_SIZE / 2; depth++) stack[depth] = errors * depth;
  }
  return stack[--depth];
}

int next_token(const char **at, unsigned *value) {
  while (**at == ' ' || **at == '\t' || **at == '\n') ++*at;
  char first = *(*at)++;
  if (first == '#') {
    while (**at && **at != '\n') ++*at;
    return next_token(at, value);
  }
  if (first == '~') return MIX;
  if (first == '!') return NEGATE;
  if (first == 's') return SWAP;
  if (first == 'd') return DUPLICATE;
  if (first == 'x') return DROP;
  if (first == '*') return MULTIPLY;
  if (first == '+') return ADD;
  if (first < '0' || first > '9') return END;
  for (*value = first - '0'; **at >= '0' && **at <= '9'; ++*at) *value = 10 * *value + **at - '0';
  return NUMBER;
}

unsigned evaluate(const char *at) {
  for (unsigned value, other;;) {
    switch (next_token(&at, &value)) {
      case NUMBER: push(value); break;
      case ADD: push(pop() + pop()); break;
      case MULTIPLY: push(pop() * pop() | 1); break;
      case SWAP: value = pop(), other = pop(), push(value), push(other); break;
      case DUPLICATE: value = pop(), push(value), push(value); break;
      case DROP: pop(); break;
      case NEGATE: push(-pop()); break;
      case MIX: value = pop(), push(value ^ value >> 7); break;
      default: return pop();
    }
  }
}

int main(int argc, char **argv) {
  unsigned seed = argc > 2 ? atoi(argv[2]) : 1, total = 0;
  for (int length = 0; length < TEXT_SIZE - 16;) {
    seed = seed * 1103515245 + 12345;
    const char *operation = seed >> 24 < 200 ? "+" : seed >> 24 < 245 ? "*" : "s+~";
    length += sprintf(text + length, "%u %s", (seed >> 8) % 90 + 10, operation);
  }
  for (long round = argc > 1 ? atol(argv[1]) : 1; round > 0; round--) push(total), total += evaluate(text);
  printf("%u\n", total);
}
