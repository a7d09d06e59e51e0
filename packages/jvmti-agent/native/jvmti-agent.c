// A JVMTI agent that writes what the JVM compiles, and the methods that it may interpret, to jit-PID.dump.
//
// Its one option is `dir=DIRECTORY` (by default the working directory), or, on attach, `stop=DIRECTORY`
// to end the dump that was started there.
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64

#include <jvmti.h>

#include "jvmti-agent-classes.h"
#include "jvmti-agent-dump.h"
#include "jvmti-agent-lines.h"
#include "jvmti-agent-methods.h"

/*
 * Each start has its own JVMTI environment and dump, so a JVM can be recorded again, or twice at
 * once. A session is never freed, since a callback may still be using it.
 */
typedef struct Session {
  struct Session *next;
  jvmtiEnv *jvmti;
  char *directory;
  Dump dump;
  bool has_layout;
  MethodLayout layout;
} Session;

/* Only starting and stopping use this list, and the JVM does those one at a time. */
static Session *running;

static const jvmtiEvent EVENTS[] = {JVMTI_EVENT_COMPILED_METHOD_LOAD, JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
                                    JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH};

static void set_events(jvmtiEnv *jvmti, jvmtiEventMode mode) {
  for (size_t i = 0; i < sizeof EVENTS / sizeof *EVENTS; i++) {
    (*jvmti)->SetEventNotificationMode(jvmti, mode, EVENTS[i], NULL);
  }
}

static Session *get_session(jvmtiEnv *jvmti) {
  void *session = NULL;
  (*jvmti)->GetEnvironmentLocalStorage(jvmti, &session);
  return session;
}

static Dump *get_dump(jvmtiEnv *jvmti) {
  Session *session = get_session(jvmti);
  return session ? &session->dump : NULL;
}

static void JNICALL on_class(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class) {
  (void)jni, (void)thread;
  Session *session = get_session(jvmti);
  if (session && session->has_layout) dump_class(&session->dump, jvmti, &session->layout, class);
}

/* The JVM does not announce the classes and methods from before its initialization or an attach. */
static void dump_existing_methods(jvmtiEnv *jvmti) {
  Session *session = get_session(jvmti);
  (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
  if (session && session->has_layout) dump_loaded_classes(&session->dump, jvmti, &session->layout);
}

static void JNICALL on_method(jvmtiEnv *jvmti, jmethodID id, jint size, const void *code, jint map_length,
                              const jvmtiAddrLocationMap *map, const void *compile_info) {
  (void)map_length, (void)map;
  Dump *dump = get_dump(jvmti);
  if (!dump || size <= 0) return;
  /* The code is running already, so the earlier the time, the fewer samples miss it. */
  uint64_t time = get_time();
  Methods methods = {.jvmti = jvmti};
  Buffer records = {0};
  add_method(&methods, id);
  if (!methods_failed(&methods)) put_debug_record(&records, time, &methods, code, size, compile_info);
  records.failed |= methods_failed(&methods);
  const char *name = records.failed ? "" : get_text(&methods, get_method(&methods, COMPILED_METHOD)->name);
  dump_load(dump, &records, time, name, code, size);
  methods_free(&methods);
}

/* The interpreter, adapters and other stubs. */
static void JNICALL on_stub(jvmtiEnv *jvmti, const char *name, const void *code, jint size) {
  Dump *dump = get_dump(jvmti);
  if (dump && size > 0) dump_load(dump, &(Buffer){0}, get_time(), name && *name ? name : "stub", code, size);
}

static void JNICALL on_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread) {
  (void)jni, (void)thread;
  dump_existing_methods(jvmti);
}

static void JNICALL on_death(jvmtiEnv *jvmti, JNIEnv *jni) {
  (void)jni;
  Dump *dump = get_dump(jvmti);
  if (dump) dump_close(dump);
}

static void stop_session(const char *directory) {
  for (Session **link = &running; *link; link = &(*link)->next) {
    Session *session = *link;
    if (strcmp(session->directory, directory) != 0) continue;
    set_events(session->jvmti, JVMTI_DISABLE);
    dump_close(&session->dump);
    *link = session->next;
    return;
  }
}

static jvmtiEnv *create_environment(JavaVM *vm) {
  jvmtiEnv *jvmti;
  if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_OK) return NULL;
  jvmtiCapabilities needed = {.can_generate_compiled_method_load_events = 1};
  if ((*jvmti)->AddCapabilities(jvmti, &needed)) return NULL;
  /* Without these there are still names. */
  (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_get_line_numbers = 1, .can_get_source_file_name = 1});
  jvmtiEventCallbacks callbacks = {.CompiledMethodLoad = on_method, .DynamicCodeGenerated = on_stub,
                                   .ClassPrepare = on_class, .VMInit = on_init, .VMDeath = on_death};
  return (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ? NULL : jvmti;
}

static jvmtiEnv *start_session(JavaVM *vm, const char *directory) {
  stop_session(directory);
  Session *session = calloc(1, sizeof *session);
  if (!session) return NULL;
  session->directory = strdup(directory);
  session->jvmti = create_environment(vm);
  if (!session->jvmti) warn("follow", "compiled code", "this JVM does not report it");
  if (!session->directory || !session->jvmti || !dump_open(&session->dump, directory)) {
    free(session->directory);
    free(session);
    return NULL;
  }
  session->has_layout = find_method_layout(session->jvmti, &session->layout);
  session->next = running;
  running = session;
  (*session->jvmti)->SetEnvironmentLocalStorage(session->jvmti, session);
  set_events(session->jvmti, JVMTI_ENABLE);
  return session->jvmti;
}

/* What follows `prefix` in `options`, or NULL. */
static const char *get_option_value(const char *options, const char *prefix) {
  return options && strncmp(options, prefix, strlen(prefix)) == 0 ? options + strlen(prefix) : NULL;
}

/* After a change of user, the JVM may be denied the directory. The marker tells readers where the dump is instead. */
static bool is_denied(const char *directory) {
  mkdir(directory, 0700);
  return faccessat(AT_FDCWD, directory, W_OK | X_OK, AT_EACCESS) != 0 && errno == EACCES;
}

static jvmtiEnv *start_with_options(JavaVM *vm, const char *options, const char *fallback_directory) {
  const char *directory = options && *options ? get_option_value(options, "dir=") : ".";
  if (directory && fallback_directory && is_denied(directory)) directory = fallback_directory;
  if (directory && *directory) return start_session(vm, directory);
  warn("use the option", options, "expected dir=DIRECTORY");
  return NULL;
}

/*
 * The kernel ends a stack dump at the first page that is not resident, and the frame of `Threads::create_vm`
 * has buffers that it never touches. Reading them keeps the stacks of the JVM's start-up complete.
 */
static void prefault_caller_frames(void) {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes)) return;
  void *base;
  size_t size;
  uintptr_t address = (uintptr_t)&attributes;
  if (!pthread_attr_getstack(&attributes, &base, &size) && address >= (uintptr_t)base) {
    for (; address < (uintptr_t)base + size; address += getpagesize()) (void)*(volatile char *)address;
  }
  pthread_attr_destroy(&attributes);
}

/* Any other result than JNI_OK would stop the JVM. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  (void)reserved;
  prefault_caller_frames();
  start_with_options(vm, options, "/tmp");
  return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved) {
  (void)reserved;
  const char *stopped = get_option_value(options, "stop=");
  if (stopped) {
    stop_session(stopped);
    return JNI_OK;
  }
  jvmtiEnv *jvmti = start_with_options(vm, options, NULL);
  if (!jvmti) return JNI_ERR;
  (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
  dump_existing_methods(jvmti);
  return JNI_OK;
}
