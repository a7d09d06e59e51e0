// A growing run of bytes. Running out of memory marks it as failed, which is checked once, before writing.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  char *bytes;
  size_t length, capacity;
  bool failed;
} Buffer;

static void put(Buffer *buffer, const void *bytes, size_t length) {
  if (buffer->failed || length == 0) return;
  if (length > buffer->capacity - buffer->length) {
    size_t capacity = 2 * (buffer->length + length) + 1024;
    char *grown = realloc(buffer->bytes, capacity);
    if (!grown) {
      buffer->failed = true;
      return;
    }
    buffer->bytes = grown;
    buffer->capacity = capacity;
  }
  memcpy(buffer->bytes + buffer->length, bytes, length);
  buffer->length += length;
}

static void put_u32(Buffer *buffer, uint32_t value) { put(buffer, &value, sizeof value); }

static void put_u64(Buffer *buffer, uint64_t value) { put(buffer, &value, sizeof value); }

/* With its NUL. */
static void put_string(Buffer *buffer, const char *text) { put(buffer, text, strlen(text) + 1); }

static void put_buffer(Buffer *buffer, const Buffer *other) {
  buffer->failed |= other->failed;
  put(buffer, other->bytes, other->length);
}

/* Fills in a field that was put before its value was known. */
static void patch(Buffer *buffer, size_t offset, const void *bytes, size_t length) {
  if (!buffer->failed) memcpy(buffer->bytes + offset, bytes, length);
}

/* The UTF-16 surrogate whose three bytes are at `at`, or 0. */
static unsigned decode_surrogate(const unsigned char *at, const unsigned char *end) {
  if (end - at < 3 || at[0] != 0xed || at[1] < 0xa0) return 0;
  return 0xd000 | (at[1] & 0x3f) << 6 | (at[2] & 0x3f);
}

/*
 * Puts the JVM's modified UTF-8 as UTF-8. They differ in characters above U+FFFF, which the JVM
 * writes as two surrogates, and in NUL. A NUL or a lone surrogate becomes U+FFFD.
 */
static void put_java_text(Buffer *buffer, const char *text, size_t length) {
  const unsigned char *plain = (const unsigned char *)text, *at = plain, *end = at + length;
  while (at < end) {
    unsigned high = decode_surrogate(at, end);
    if (!high && !(*at == 0xc0 && end - at >= 2)) {
      at++;
      continue;
    }
    put(buffer, plain, at - plain);
    at += high ? 3 : 2;
    unsigned low = high && high < 0xdc00 ? decode_surrogate(at, end) : 0;
    if (low >= 0xdc00) {
      unsigned code = 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
      unsigned char utf8[] = {0xf0 | code >> 18, 0x80 | (code >> 12 & 0x3f), 0x80 | (code >> 6 & 0x3f),
                              0x80 | (code & 0x3f)};
      put(buffer, utf8, sizeof utf8);
      at += 3;
    } else {
      put(buffer, "\xef\xbf\xbd", 3);
    }
    plain = at;
  }
  put(buffer, plain, end - plain);
}
