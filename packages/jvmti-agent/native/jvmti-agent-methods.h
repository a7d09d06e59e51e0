// The names, files and lines of the methods in one piece of compiled code, each queried once.
// Nothing is kept from one compilation to the next, as classes get unloaded and redefined.
#pragma once

#include <jvmti.h>

#include "jvmti-agent-buffer.h"

typedef struct {
  jmethodID id;
  bool named;
  size_t name, file; /* Offsets in `Methods.encoded`. */
  jint line_count;
  jvmtiLineNumberEntry *lines;
} Method;

typedef struct {
  jvmtiEnv *jvmti;
  Buffer list;    /* Of `Method`. */
  Buffer encoded; /* The method table of the inlining tail. */
} Methods;

static uint32_t count_methods(const Methods *methods) { return methods->list.length / sizeof(Method); }

static Method *get_method(const Methods *methods, uint32_t index) { return (Method *)methods->list.bytes + index; }

static const char *get_text(const Methods *methods, size_t offset) { return methods->encoded.bytes + offset; }

/* 0 if unknown. A negative index stands for the method's entry. The table need not be sorted. */
static uint32_t find_line(const Method *method, jint bytecode_index) {
  if (bytecode_index < 0) bytecode_index = 0;
  const jvmtiLineNumberEntry *best = NULL;
  for (jint i = 0; i < method->line_count; i++) {
    const jvmtiLineNumberEntry *entry = &method->lines[i];
    if (entry->start_location == bytecode_index) return entry->line_number;
    if (entry->start_location < bytecode_index && (!best || entry->start_location >= best->start_location)) best = entry;
  }
  return best ? best->line_number : 0;
}

static void put_java_string(Buffer *out, const char *text) { put_java_text(out, text, strlen(text)); }

/* `Ljava/util/Map$Entry;` and `Map.java` give `java/util/Map.java`. Some compilers give a whole path already. */
static void put_source_path(Buffer *out, const char *class_signature, const char *source) {
  const char *package_end = strrchr(class_signature, '/');
  if (package_end && !strchr(source, '/')) put_java_text(out, class_signature + 1, package_end - class_signature);
  put_java_string(out, source);
}

static void add_method(Methods *methods, jmethodID id) {
  jvmtiEnv *jvmti = methods->jvmti;
  Buffer *out = &methods->encoded;
  Method method = {.id = id, .name = out->length};
  char *owner = NULL, *name = NULL, *descriptor = NULL, *source = NULL;
  jclass class;

  /* JVMTI calls return 0 on success. */
  method.named = !(*jvmti)->GetMethodDeclaringClass(jvmti, id, &class) &&
                 !(*jvmti)->GetClassSignature(jvmti, class, &owner, NULL) &&
                 !(*jvmti)->GetMethodName(jvmti, id, &name, &descriptor, NULL);
  if (method.named) {
    put_java_string(out, owner);
    put_java_string(out, name);
    put_java_string(out, descriptor);
  }
  put_string(out, method.named ? "" : "[unloaded Java method]");

  method.file = out->length;
  if (method.named && !(*jvmti)->GetSourceFileName(jvmti, class, &source)) put_source_path(out, owner, source);
  put_string(out, "");

  if ((*jvmti)->GetLineNumberTable(jvmti, id, &method.line_count, &method.lines)) method.line_count = 0;
  put_u32(out, find_line(&method, 0));
  put(&methods->list, &method, sizeof method);

  char *allocated[] = {owner, name, descriptor, source};
  for (size_t i = 0; i < sizeof allocated / sizeof *allocated; i++) {
    (*jvmti)->Deallocate(jvmti, (unsigned char *)allocated[i]);
  }
}

static bool methods_failed(const Methods *methods) { return methods->list.failed || methods->encoded.failed; }

/* The method's index, adding it if it is new. If memory has run out, 0. */
static uint32_t intern_method(Methods *methods, jmethodID id) {
  uint32_t count = count_methods(methods);
  for (uint32_t index = 0; index < count; index++) {
    if (get_method(methods, index)->id == id) return index;
  }
  add_method(methods, id);
  return methods_failed(methods) ? 0 : count;
}

static void methods_free(Methods *methods) {
  for (uint32_t index = 0; index < count_methods(methods); index++) {
    (*methods->jvmti)->Deallocate(methods->jvmti, (unsigned char *)get_method(methods, index)->lines);
  }
  free(methods->list.bytes);
  free(methods->encoded.bytes);
}
