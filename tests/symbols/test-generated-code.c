/* The readers of HotSpot's and V8's tables, on memory that is built here, and of perf maps and jitdumps.
 * tests/bench/compare-stacks tries the former on the real runtimes. */
#include "sts-code-list.h"
#include "sts-fake-process.h"
#include "sts-test.h"

#define JAVA_CALLER "org.Shop.main org/Shop.java:332"
#define SCRIPT "/srv/my shop.mjs"
#define COMPILED_JAVASCRIPT "check " SCRIPT ":2; pay " SCRIPT ":4; serve " SCRIPT ":6; "

static void assert_stack(StsFakeProcess *process, guint64 time, guint64 now, const char *expected) {
  g_autofree char *stack = sts_fake_process_unwind(process, time, now);

  g_assert_cmpstr(stack, ==, expected);
}

static void test_jvm(gconstpointer major) {
  g_autoptr(StsFakeProcess) jvm = sts_fake_jvm_new(GPOINTER_TO_UINT(major));

  g_assert_null(sts_fake_process_open(jvm));
  assert_stack(jvm, 1, 2, "org.Shop.check org/Shop.java:320; org.Shop.pay org/Shop.java:312; " JAVA_CALLER);
  g_autofree char *name = jvm->kind->name_thread(jvm->reader, 11);
  g_assert_cmpstr(name, ==, "café-with-a-long-name");
  g_assert_cmpint(jvm->kind->find_owner(jvm->reader, 11).tid, ==, 12);
  g_assert_cmpint(jvm->kind->find_owner(jvm->reader, 12).tid, ==, 0);
}

static void test_reused_code(void) {
  g_autoptr(StsFakeProcess) jvm = sts_fake_jvm_new(17);

  g_assert_null(sts_fake_process_open(jvm));
  g_free(sts_fake_process_unwind(jvm, 1, 2));
  *FAKE_AT(guint32, jvm->compile_id) += 1;
  *FAKE_AT(char, jvm->compiled_name) = 's';
  /* Either could have been there when this stack was taken. */
  assert_stack(jvm, STS_SECOND, 2 * STS_SECOND, "[unknown]");
  assert_stack(jvm, 3 * STS_SECOND, 4 * STS_SECOND,
               "org.Shop.check org/Shop.java:320; org.Shop.say org/Shop.java:312; " JAVA_CALLER);
}

/* What was there before has never been seen. */
static void test_unloaded_class(void) {
  g_autoptr(StsFakeProcess) jvm = sts_fake_jvm_new(21);

  g_assert_null(sts_fake_process_open(jvm));
  jvm->kind->begin_round(jvm->reader);
  *FAKE_AT(guint64, jvm->n_unloads) += 1;
  assert_stack(jvm, 1, 2, "[unknown]");
  assert_stack(jvm, 3, 4, "org.Shop.check org/Shop.java:320; org.Shop.pay org/Shop.java:312; " JAVA_CALLER);
}

static void test_other_functions_code(void) {
  g_autoptr(StsFakeProcess) node = sts_fake_v8_new(4);

  g_assert_null(sts_fake_process_open(node));
  *FAKE_AT(guint64, node->optimized_slot) = node->other_function;
  assert_stack(node, 1, 2, "[unknown]; serve " SCRIPT ":6; main " SCRIPT ":7");
}

static void test_v8(void) {
  g_autoptr(StsFakeProcess) node = sts_fake_v8_new(4);

  g_assert_null(sts_fake_process_open(node));
  assert_stack(node, 1, 2, COMPILED_JAVASCRIPT "main " SCRIPT ":7");
}

static void test_moved_function(void) {
  g_autoptr(StsFakeProcess) node = sts_fake_v8_new(4);
  guint64 *slot = FAKE_AT(guint64, node->function_slot), own = *slot;

  g_assert_null(sts_fake_process_open(node));
  *slot = node->other_function;
  assert_stack(node, 1, 2, COMPILED_JAVASCRIPT "[interpreter]+0xfff");
  *slot = own;
  assert_stack(node, 3, 4, COMPILED_JAVASCRIPT "main " SCRIPT ":7");
  *slot = node->other_function;
  assert_stack(node, 5, 6, COMPILED_JAVASCRIPT "main " SCRIPT ":7");
}

static void test_unknown_versions(void) {
  g_autoptr(StsFakeProcess) jvm = sts_fake_jvm_new(19);
  g_autoptr(StsFakeProcess) node = sts_fake_v8_new(9);
  g_autofree char *of_jvm = sts_fake_process_open(jvm), *of_node = sts_fake_process_open(node);

  g_assert_true(!jvm->reader && !node->reader);
  g_assert_nonnull(strstr(of_jvm, "Java 19"));
  g_assert_true(strstr(of_node, "V8 12.9") && strstr(of_node, "--perf-basic-prof"));
}

static void print_fact(const StsCodeFact *fact, gpointer text) {
  StsCodeFrame frame;

  g_assert_true(sts_code_frames_next(fact->frames, fact->frames_size, &(gsize){0}, &frame));
  g_string_append_printf(text, "%x+%x %s|%s|%s:%u\n", (guint)fact->start, (guint)fact->size, frame.function,
                         frame.module, frame.file, frame.line);
}

static void test_perf_map(void) {
  static const char map[] =
      "10 8 JS:*pay /srv/my shop.js:12:3\n"
      "0x20 0x8 JS:~ node:fs:4:1\r\n"
      "nonsense\n"
      "\n"
      "28 0 empty\n"
      "30 8 instance class [System.Runtime]System.String [shop] Shop.Till`1[System.__Canon]::Pay(int32)[Tier1]\n"
      "40 8 void [System.Private.CoreLib] System.Threading.Thread::Sleep(int32)[PreJIT]\n"
      "50 8 TRACE_1::shop.lua:3\n"
      "60 8 unfinished";
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(StsCodeList) list = sts_code_list_new(STS_PERF_MAP, (StsCodeSink){print_fact, text});

  for (const char *at = map; *at; at++)
    sts_code_list_feed(list, (const guint8 *)at, 1);
  g_assert_cmpstr(text->str, ==,
                  "10+8 pay|JavaScript|/srv/my shop.js:12\n"
                  "20+8 (anonymous)|[Node.js]|node:fs:4\n"
                  "30+8 Shop.Till`1.Pay|.NET|:0\n"
                  "40+8 System.Threading.Thread.Sleep|[.NET]|:0\n"
                  "50+8 TRACE_1::shop.lua:3|JIT|:0\n");
}

static void add_record(GByteArray *dump, guint32 type, guint64 time, const guint64 *words, gsize size,
                       const char *text) {
  const guint32 head[] = {type, 16 + size + strlen(text) + 1};

  g_byte_array_append(dump, (const guint8 *)head, sizeof head);
  g_byte_array_append(dump, (const guint8 *)&time, sizeof time);
  g_byte_array_append(dump, (const guint8 *)words, size);
  g_byte_array_append(dump, (const guint8 *)text, strlen(text) + 1);
}

static void test_jitdump(void) {
  static const struct {
    guint64 time, address;
    const char *function;
    guint line;
  } frames[] = {{50, 0x1010, "[unknown]"},
                {150, 0x1004, "first"},
                {150, 0x1010, "first", 42},
                {250, 0x1010, "second"},
                {350, 0x2010, "second"}};
  g_autoptr(GByteArray) dump =
      g_byte_array_append(g_byte_array_new(), (const guint8 *)(guint32[10]){0x4a695444, 1, 40}, 40);
  g_autoptr(StsCapture) capture = sts_capture_new();

  add_record(dump, 2, 100, (guint64[]){0x1000, 1, 0x1008, 42}, 32, "first.jl");
  add_record(dump, 0, 100, (guint64[]){0, 0x1000, 0x1000, 0x20, 1}, 40, "first");
  add_record(dump, 0, 200, (guint64[]){0, 0x1000, 0x1000, 0x20, 2}, 40, "second");
  add_record(dump, 1, 300, (guint64[]){0, 0x2000, 0x1000, 0x2000, 0x20, 2}, 48, "");
  g_autofree char *folder =
      g_path_get_dirname(sts_test_write("jit-7.dump", (const char *)dump->data, dump->len));
  g_autoptr(StsSymbols) symbols =
      sts_symbols_new(capture, &(StsSymbolOptions){(const char *[]){folder, NULL}});
  sts_symbols_map(symbols, 7, &(StsMapping){0x9000, 0x1000, .path = "/elsewhere/jit-7.dump"});
  for (gsize i = 0; i < G_N_ELEMENTS(frames); i++) {
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(StsFrameId));
    sts_symbols_set_time(symbols, frames[i].time);
    sts_symbols_name(symbols, 7, frames[i].address, FALSE, ids);
    const StsFrame *frame =
        &g_array_index(capture->stacks.frames, StsFrame, g_array_index(ids, StsFrameId, 0));
    g_assert_cmpstr(sts_capture_string(capture, frame->function), ==, frames[i].function);
    g_assert_cmpuint(frame->line, ==, frames[i].line);
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_data_func("/generated-code/hotspot-17", GUINT_TO_POINTER(17), test_jvm);
  g_test_add_data_func("/generated-code/hotspot-21", GUINT_TO_POINTER(21), test_jvm);
  g_test_add_func("/generated-code/reused-code", test_reused_code);
  g_test_add_func("/generated-code/unloaded-class", test_unloaded_class);
  g_test_add_func("/generated-code/other-functions-code", test_other_functions_code);
  g_test_add_func("/generated-code/v8", test_v8);
  g_test_add_func("/generated-code/moved-function", test_moved_function);
  g_test_add_func("/generated-code/unknown-versions", test_unknown_versions);
  g_test_add_func("/generated-code/perf-map", test_perf_map);
  g_test_add_func("/generated-code/jitdump", test_jitdump);
  return g_test_run();
}
