// Reads a method's addresses from HotSpot's own structures, which JVMTI does not expose.
#pragma once

#include <dlfcn.h>
#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* In these versions a jmethodID points to a `Method*`. From JDK 26 it is an index, and must not be dereferenced. */
enum { MIN_JDK_VERSION = 11, MAX_JDK_VERSION = 25 };

typedef struct {
  uint64_t const_method_offset; /* Of `Method::_constMethod`. */
  uint64_t code_size_offset;    /* Of `ConstMethod::_code_size`. */
  uint64_t const_method_size;   /* The bytecode follows the `ConstMethod`. */
} MethodLayout;

typedef struct {
  uint64_t method, bytecode;
  uint32_t bytecode_size;
} MethodAddresses;

/* The symbols that describe one of the tables that libjvm exports for debuggers. */
typedef struct {
  const char *entries, *stride, *type_name, *field_name, *value;
} TableSymbols;

static const TableSymbols FIELD_TABLE = {"gHotSpotVMStructs", "gHotSpotVMStructEntryArrayStride",
                                         "gHotSpotVMStructEntryTypeNameOffset", "gHotSpotVMStructEntryFieldNameOffset",
                                         "gHotSpotVMStructEntryOffsetOffset"};
static const TableSymbols TYPE_TABLE = {"gHotSpotVMTypes", "gHotSpotVMTypeEntryArrayStride",
                                        "gHotSpotVMTypeEntryTypeNameOffset", "gHotSpotVMTypeEntryTypeNameOffset",
                                        "gHotSpotVMTypeEntrySizeOffset"};

/* Sets `result` to the value of the entry for `type` and `field`. In `TYPE_TABLE`, `field` repeats `type`. */
static bool find_table_value(void *libjvm, const TableSymbols *table, const char *type, const char *field,
                             uint64_t *result) {
  const char **entries = dlsym(libjvm, table->entries);
  const uint64_t *stride = dlsym(libjvm, table->stride), *type_offset = dlsym(libjvm, table->type_name),
                 *field_offset = dlsym(libjvm, table->field_name), *value_offset = dlsym(libjvm, table->value);
  if (!entries || !*entries || !stride || !*stride || !type_offset || !field_offset || !value_offset) return false;
  for (const char *entry = *entries;; entry += *stride) {
    const char *entry_type = *(const char **)(entry + *type_offset);
    const char *entry_field = *(const char **)(entry + *field_offset);
    if (!entry_type || !entry_field) return false;
    if (strcmp(entry_type, type) != 0 || strcmp(entry_field, field) != 0) continue;
    *result = *(const uint64_t *)(entry + *value_offset);
    return true;
  }
}

/* Returns false unless the JVM is a HotSpot whose method and interpreter frame layouts are known. */
static bool find_method_layout(jvmtiEnv *jvmti, MethodLayout *layout) {
#if !defined(__x86_64__)
  return false;
#endif
  jint version;
  if ((*jvmti)->GetVersionNumber(jvmti, &version)) return false;
  jint major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
  if (major < MIN_JDK_VERSION || major > MAX_JDK_VERSION) return false;

  /* A program that embeds the JVM need not load it with RTLD_GLOBAL. */
  Dl_info library;
  if (!dladdr((void *)(*jvmti)->GetVersionNumber, &library)) return false;
  void *libjvm = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (!libjvm) return false;
  bool is_known = find_table_value(libjvm, &FIELD_TABLE, "Method", "_constMethod", &layout->const_method_offset) &&
                  find_table_value(libjvm, &FIELD_TABLE, "ConstMethod", "_code_size", &layout->code_size_offset) &&
                  find_table_value(libjvm, &TYPE_TABLE, "ConstMethod", "ConstMethod", &layout->const_method_size);
  dlclose(libjvm);
  return is_known;
}

/* The caller holds a reference to the class of `id`, so that it cannot be unloaded. */
static MethodAddresses get_method_addresses(const MethodLayout *layout, jmethodID id) {
  const char *method = id ? *(const char **)id : NULL;
  const char *const_method = method ? *(const char **)(method + layout->const_method_offset) : NULL;
  if (!const_method) return (MethodAddresses){0};
  return (MethodAddresses){(uintptr_t)method, (uintptr_t)const_method + layout->const_method_size,
                           *(const uint16_t *)(const_method + layout->code_size_offset)};
}
