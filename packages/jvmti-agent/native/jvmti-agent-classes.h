// The method table of a class, by which readers name interpreted frames (docs/jitdump-inlining.md).
#pragma once

#include <jvmti.h>

#include "jvmti-agent-dump.h"
#include "jvmti-agent-hotspot.h"
#include "jvmti-agent-lines.h"
#include "jvmti-agent-methods.h"

enum { METHOD_TABLE_VERSION = 1 };

static void put_method_entry(Buffer *out, jvmtiEnv *jvmti, const MethodLayout *layout, jmethodID id) {
  char *name, *descriptor;
  if ((*jvmti)->GetMethodName(jvmti, id, &name, &descriptor, NULL)) return;
  jint line_count = 0;
  jvmtiLineNumberEntry *lines = NULL;
  if ((*jvmti)->GetLineNumberTable(jvmti, id, &line_count, &lines)) line_count = 0;

  MethodAddresses addresses = get_method_addresses(layout, id);
  put_u64(out, addresses.method);
  put_u64(out, addresses.bytecode);
  put_u32(out, addresses.bytecode_size);
  put_u32(out, line_count);
  for (jint i = 0; i < line_count; i++) {
    uint16_t row[] = {lines[i].start_location, lines[i].line_number};
    put(out, row, sizeof row);
  }
  put_java_string(out, name);
  put_java_string(out, descriptor);
  put_string(out, "");

  (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
  (*jvmti)->Deallocate(jvmti, (unsigned char *)descriptor);
  (*jvmti)->Deallocate(jvmti, (unsigned char *)lines);
}

/* Writes nothing for a class that has no methods, or is not prepared yet. */
static void dump_class(Dump *dump, jvmtiEnv *jvmti, const MethodLayout *layout, jclass class) {
  jint method_count;
  jmethodID *ids;
  if ((*jvmti)->GetClassMethods(jvmti, class, &method_count, &ids)) return;
  char *signature = NULL, *source = NULL;
  if (method_count > 0 && !(*jvmti)->GetClassSignature(jvmti, class, &signature, NULL)) {
    /* A debug record for address 0 with no entries, which perf ignores. */
    Buffer record = {0};
    size_t start = begin_record(&record, CODE_DEBUG_INFO, get_time());
    put_u64(&record, 0);
    put_u64(&record, 0);
    put_inlining_header(&record, 0, 0);

    put(&record, "PLMT", 4);
    put_u32(&record, METHOD_TABLE_VERSION);
    put_java_string(&record, signature);
    put_string(&record, "");
    if (!(*jvmti)->GetSourceFileName(jvmti, class, &source)) put_source_path(&record, signature, source);
    put_string(&record, "");
    for (jint i = 0; i < method_count; i++) put_method_entry(&record, jvmti, layout, ids[i]);
    end_record(&record, start);

    pthread_mutex_lock(&dump->lock);
    append(dump, &record);
    pthread_mutex_unlock(&dump->lock);
  }
  (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
  (*jvmti)->Deallocate(jvmti, (unsigned char *)source);
  (*jvmti)->Deallocate(jvmti, (unsigned char *)ids);
}

/* The local references to the classes are released when the calling JVMTI callback returns. */
static void dump_loaded_classes(Dump *dump, jvmtiEnv *jvmti, const MethodLayout *layout) {
  jint class_count;
  jclass *classes;
  if ((*jvmti)->GetLoadedClasses(jvmti, &class_count, &classes)) return;
  for (jint i = 0; i < class_count; i++) dump_class(dump, jvmti, layout, classes[i]);
  (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
}
