// The debug record of a compiled method: lines for perf, then the inlining tail (docs/jitdump-inlining.md).
#pragma once

#include <jvmti.h>
#include <jvmticmlr.h>

#include "jvmti-agent-dump.h"
#include "jvmti-agent-methods.h"

enum { TAIL_VERSION = 1, COMPILED_METHOD = 0 };

/* Ranges of code are added in order. Adjacent ranges with equal frames are merged. */
typedef struct {
  Methods *methods;
  uintptr_t code;
  uint32_t covered; /* The offset at which the next range starts. */

  Buffer entries;
  uint64_t entry_count;
  uint32_t entry_method, entry_line;

  Buffer ranges;
  uint32_t range_count;
  size_t last_range;

  Buffer frames; /* Those of the range being added, innermost first. */
} Lines;

typedef struct {
  uint32_t method, line;
} Frame;

typedef struct {
  uint32_t start, end, depth;
} RangeHeader;

static void add_entry(Lines *lines, Frame frame) {
  put_u64(&lines->entries, lines->code + lines->covered);
  put_u32(&lines->entries, frame.line);
  put_u32(&lines->entries, 0);
  put_string(&lines->entries, get_text(lines->methods, get_method(lines->methods, frame.method)->file));
  lines->entry_count++;
  lines->entry_method = frame.method;
  lines->entry_line = frame.line;
}

/* perf's entries hold one position: that of the innermost frame that has a line. */
static void add_entry_if_changed(Lines *lines, const Frame *frames, uint32_t depth) {
  const Frame *shown = frames;
  while (shown->line == 0 && shown < frames + depth - 1) shown++;
  if (lines->entry_count && shown->method == lines->entry_method && shown->line == lines->entry_line) return;
  add_entry(lines, *shown);
}

/* Gives `lines->frames` to the code from the end of the last range up to `end`. */
static void add_range(Lines *lines, uint32_t end) {
  Buffer *ranges = &lines->ranges, *frames = &lines->frames;
  ranges->failed |= frames->failed || methods_failed(lines->methods);
  if (ranges->failed) return;

  size_t last_frames = lines->last_range + sizeof(RangeHeader);
  if (lines->range_count && ranges->length - last_frames == frames->length &&
      memcmp(ranges->bytes + last_frames, frames->bytes, frames->length) == 0) {
    patch(ranges, lines->last_range + offsetof(RangeHeader, end), &end, sizeof end);
  } else {
    RangeHeader header = {lines->covered, end, frames->length / sizeof(Frame)};
    add_entry_if_changed(lines, (Frame *)frames->bytes, header.depth);
    lines->last_range = ranges->length;
    lines->range_count++;
    put(ranges, &header, sizeof header);
    put_buffer(ranges, frames);
  }
  lines->covered = end;
  frames->length = 0;
}

/* A method that can no longer be named is left out, with what was inlined into it. */
static void set_frames(Lines *lines, const PCStackInfo *stack) {
  for (jint i = 0; i < stack->numstackframes; i++) {
    bool outermost = i == stack->numstackframes - 1;
    uint32_t index = outermost ? COMPILED_METHOD : intern_method(lines->methods, stack->methods[i]);
    const Method *method = get_method(lines->methods, index);
    if (method->named || outermost) put(&lines->frames, &(Frame){index, find_line(method, stack->bcis[i])}, sizeof(Frame));
    else lines->frames.length = 0;
  }
}

/*
 * Each pc ENDS the code that it describes. HotSpot's compilers note the offset after emitting an
 * instruction, keep the last of a run with one scope (DebugInformationRecorder::end_scopes), and
 * describe a call at its return address, so the byte before that address has the call's frames.
 */
static void add_ranges(Lines *lines, uint32_t size, const jvmtiCompiledMethodLoadRecordHeader *record) {
  while (record && record->kind != JVMTI_CMLR_INLINE_INFO) record = record->next;
  const jvmtiCompiledMethodLoadInlineRecord *inlining = (const jvmtiCompiledMethodLoadInlineRecord *)record;
  for (jint i = 0; inlining && i < inlining->numpcs; i++) {
    const PCStackInfo *stack = &inlining->pcinfo[i];
    uintptr_t end = (uintptr_t)stack->pc - lines->code;
    if (end <= lines->covered || end > size || stack->numstackframes < 1) continue;
    set_frames(lines, stack);
    add_range(lines, end);
  }

  /* Stubs and handlers follow the last pc. They belong to the method, but to no line. */
  Frame no_line = {COMPILED_METHOD, 0};
  if (lines->covered < size) {
    put(&lines->frames, &no_line, sizeof no_line);
    add_range(lines, size);
  }
  /* perf ends its line table at the last entry, so the last line needs an entry after it. */
  if (lines->entry_line != 0 && !lines->ranges.failed) add_entry(lines, no_line);
}

static void put_inlining_header(Buffer *out, uint32_t method_count, uint32_t range_count) {
  put(out, "PLIN", 4);
  put_u32(out, TAIL_VERSION);
  put_u32(out, method_count);
  put_u32(out, range_count);
}

/* `methods` holds the compiled method alone, and gains those that were inlined into it. */
static void put_debug_record(Buffer *out, uint64_t time, Methods *methods, const void *code, uint32_t size,
                             const void *compile_info) {
  Lines lines = {.methods = methods, .code = (uintptr_t)code};
  add_ranges(&lines, size, compile_info);

  size_t start = begin_record(out, CODE_DEBUG_INFO, time);
  put_u64(out, lines.code);
  put_u64(out, lines.entry_count);
  put_buffer(out, &lines.entries);

  put_inlining_header(out, count_methods(methods), lines.range_count);
  put_buffer(out, &methods->encoded);
  put_buffer(out, &lines.ranges);
  end_record(out, start);

  free(lines.entries.bytes);
  free(lines.ranges.bytes);
  free(lines.frames.bytes);
}
