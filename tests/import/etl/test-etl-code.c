/* Stacks, the names of their frames, and the kinds of threads that follow from those. */
#include <glib/gstdio.h>

#include "sts-etl-events.h"

#define DEBUG_ID "0123456789ABCDEF0123456789ABCDEF2A"

static StsEtlWriter *begin(void) {
  StsEtlWriter *writer = sts_etl_writer_new((StsEtlOptions){0});

  sts_etl_begin_game(writer);
  return writer;
}

static void check_samples(StsEtlWriter *writer, const char *stacks) {
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_SAMPLES, "stack"), ==, stacks);
}

/* The thread's own frames come once for both samples, later and on another core. */
static void test_pieces(void) {
  g_autoptr(StsEtlWriter) writer = begin();

  sts_etl_sample(sts_etl_at(writer, 100, 0, MAIN), 0xffff800080000010);
  sts_etl_stack(writer, 100, MAIN, "p:0xffff800080000010");
  sts_etl_sample(sts_etl_at(writer, 200, 0, MAIN), 0xffff800080000020);
  sts_etl_stack(writer, 200, MAIN, "p:0xffff800080000020");
  sts_etl_stack(sts_etl_at(writer, 300, 1, MAIN), 100, MAIN, "p:0x401010 p:0x900000");
  sts_etl_sample(sts_etl_at(writer, 400, 0, MAIN), 0x401234);
  check_samples(writer,
                "ntoskrnl.exe+0x10;game.exe+0x1010;[unknown]|ntoskrnl.exe+0x20;game.exe+0x1010;[unknown]|"
                "game.exe+0x1234");
}

static void sample_by_key(StsEtlWriter *writer, guint time) {
  sts_etl_sample(sts_etl_at(writer, time, 0, MAIN), 0x401000);
  sts_etl_write_perfinfo(writer, 0x1826, 2, "t:%u 4:100 4:%d p:7", time, MAIN);
}

static void test_keys(void) {
  g_autoptr(StsEtlWriter) writer = begin();

  sample_by_key(writer, 100);
  sample_by_key(writer, 200);
  sts_etl_write_perfinfo(sts_etl_at(writer, 250, 1, 0), 0x1823, 2, "p:7 p:0x401001 p:0x401002");
  sample_by_key(writer, 300);
  sts_etl_write_perfinfo(sts_etl_at(writer, 350, 1, 0), 0x1824, 2, "p:7 p:0x401003");
  sample_by_key(writer, 400);
  g_autoptr(StsCapture) capture = sts_etl_open(sts_etl_save(writer, "capture"));

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_SAMPLES, "function"), ==,
                  "game.exe+0x1001|game.exe+0x1001|game.exe+0x1003|game.exe+0x1000");
  g_assert_true(sts_test_has_warning(capture, "1 stack lacks frames"));
}

static void test_images_in_turn(void) {
  g_autoptr(StsEtlWriter) writer = begin();

  sts_etl_image(sts_etl_at(writer, 50, 0, MAIN), IMAGE_LOAD, 0x500000, "\\old.dll");
  sts_etl_image(sts_etl_at(writer, 150, 0, MAIN), IMAGE_UNLOAD, 0x500000, "\\old.dll");
  sts_etl_image(sts_etl_at(writer, 250, 0, MAIN), IMAGE_LOAD, 0x500000, "\\new.dll");
  for (guint time = 100; time <= 300; time += 100)
    sts_etl_sample(sts_etl_at(writer, time, 1, MAIN), 0x500010);
  sts_etl_sample(sts_etl_at(writer, 400, 1, MAIN), 0x600010);
  sts_etl_image(sts_etl_at(writer, 500, 0, MAIN), IMAGE_AT_END, 0x600000, "\\listed.dll");
  check_samples(writer, "old.dll+0x10|[unknown]|new.dll+0x10|listed.dll+0x10");
}

static void test_managed_methods(void) {
  static const char rundown[] = "a669021c-c450-4609-a035-5af59af4df18";
  g_autoptr(StsEtlWriter) writer = begin();

  sts_etl_write_event(sts_etl_at(writer, 50, 0, MAIN), (StsEtlHeader){STS_ETL_CLR, 143, 1},
                      "8:1 8:9 8:0x700000 4:0x40 z:8 w:Game.World w:Step w:'void ()' 2:0");
  sts_etl_sample(sts_etl_at(writer, 100, 0, MAIN), 0x700010);
  sts_etl_stack(writer, 100, MAIN, "p:0x700010 p:0x710020 p:0x700041");
  sts_etl_write_event(sts_etl_at(writer, 500, 0, MAIN), (StsEtlHeader){rundown, 144, 1},
                      "8:2 8:9 8:0x710000 4:0x20 z:8 w:Game.Program w:Main w:'void ()' 2:0");
  check_samples(writer, "Game.World.Step;Game.Program.Main;[unknown]");
}

static const char *write_symbols(const char *name, const char *debug_id, const char *code_id) {
  g_autofree char *path = g_build_filename(g_get_home_dir(), name, NULL);
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *text = g_strdup_printf("MODULE windows x86_64 %s engine.pdb\r\n"
                                          "INFO CODE_ID %s game.exe\r\n"
                                          "FILE 3 c:\\src\\the game.cpp\r\n"
                                          "FUNC 1000 40 0 main(int, char**)\r\n"
                                          "1000 10 12 3\r\n"
                                          "1010 30 14 3\r\n"
                                          "FUNC m 1040 80 8 Queue<void (*)(int)>::operator()(int) const\r\n"
                                          "1040 80 30 3\r\n"
                                          "FUNC oops\r\n"
                                          "PUBLIC 2000 0 load_levels \r\n",
                                          debug_id, code_id);

  g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
  return sts_test_write(name, text, -1);
}

/* The return address 0x401040 follows main's last instruction. */
static void check_symbols(gboolean is_merged, const char *symbols, gboolean matches) {
  g_autoptr(StsEtlWriter) writer = begin();

  if (is_merged)
    sts_etl_write_classic(
        writer, "b3e675d7-2554-4f18-830b-2762732560de", 36,
        "p:0x400000 4:100 g:01234567-89ab-cdef-0123-456789abcdef 4:42 a:'d:\\out\\engine.pdb'");
  sts_etl_sample(sts_etl_at(writer, 100, 0, MAIN), 0x401040);
  sts_etl_stack(writer, 100, MAIN, "p:0x401040 p:0x401040 p:0x401800 p:0x402010");
  g_autoptr(StsCapture) capture = sts_etl_load(writer);
  const StsFrame *caller =
      sts_stacks_top(&capture->stacks, capture->stacks.parent[capture->samples.stack[0]]);

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_SAMPLES, "stack"), ==,
                  matches ? "Queue<void (*)(int)>::operator();main;game.exe+0x1800;load_levels"
                          : "game.exe+0x1040;game.exe+0x1040;game.exe+0x1800;game.exe+0x2010");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "start_function"), ==,
                  matches ? "main|load_levels" : "game.exe+0x1000|game.exe+0x2000");
  g_assert_cmpstr(sts_capture_string(capture, caller->file), ==, matches ? "c:\\src\\the game.cpp" : "");
  g_assert_cmpuint(caller->line, ==, matches ? 14 : 0);
  g_assert_cmpint(g_remove(symbols), ==, 0);
}

static void test_breakpad(void) {
  check_symbols(TRUE, write_symbols("engine.pdb/" DEBUG_ID "/engine.sym", DEBUG_ID, "0"), TRUE);
  check_symbols(TRUE, write_symbols("engine.sym", DEBUG_ID, "0"), TRUE);
  check_symbols(TRUE, write_symbols("engine.sym", DEBUG_ID "0", "5F00000010000"), FALSE);
  check_symbols(FALSE, write_symbols("game.pdb/" DEBUG_ID "/game.sym", DEBUG_ID, "5F00000010000"), TRUE);
  check_symbols(FALSE, write_symbols("game.sym", DEBUG_ID, "5F00000110000"), FALSE);
}

static void check_third_thread(StsEtlWriter *writer, const char *kind) {
  g_autoptr(StsCapture) capture = sts_etl_load(writer);
  g_autofree char *expected = g_strconcat("main|worker|", kind, NULL);

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "kind"), ==, expected);
}

static StsEtlWriter *begin_with_thread(const char *module, const char *name) {
  StsEtlWriter *writer = begin();
  g_autofree char *path = g_strconcat("\\Windows\\System32\\", module, NULL);

  sts_etl_image(writer, IMAGE_AT_START, 0x500000, path);
  sts_etl_thread(writer, THREAD_AT_START, 13, 0x500100, name);
  return sts_etl_at(writer, 100, 0, 13);
}

static void test_kinds_by_start(void) {
  static const char *const cases[][3] = {
      {"clr.dll", "", "clr-worker"},
      {"coreclr.dll", "", "clr-worker"},
      {"coreclr.dll", ".NET Debugger", "debugger-helper"},
      {"other.dll", ".NET TP Worker", "clr-worker"},
      {"CONCRT140.dll", "", "concurrency-runtime"},
      {"GdiPlus.dll", "", "graphics"},
      {"ole32.dll", "", "ole"},
      {"combase.dll", "", "ole"},
      {"rpcrt4.dll", "", "rpc"},
      {"mswsock.dll", "", "winsock"},
      {"ntdll.dll", "", "thread-pool"},
      {"ucrtbase.dll", "", "worker"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(StsEtlWriter) writer = begin_with_thread(cases[i][0], cases[i][1]);
    check_third_thread(writer, cases[i][2]);
  }
}

static void test_kinds_by_events(void) {
  g_autoptr(StsEtlWriter) pool = begin_with_thread("other.dll", "");
  g_autoptr(StsEtlWriter) finalizer = begin_with_thread("other.dll", "");
  g_autoptr(StsEtlWriter) concrt = begin_with_thread("msvcr120.dll", "");
  g_autoptr(StsEtlWriter) driver = begin();

  sts_etl_write_event(pool, (StsEtlHeader){STS_ETL_CLR, 50}, "4:1 4:0 2:0");
  check_third_thread(pool, "clr-worker");
  sts_etl_write_event(sts_etl_at(finalizer, 100, 0, MAIN), (StsEtlHeader){STS_ETL_CLR, 85},
                      "z:16 4:2 4:2 4:13 2:0");
  check_third_thread(finalizer, "clr-worker");
  sts_etl_write_classic(concrt, "5727a00f-50be-4519-8256-f7699871fecb", 6, "z:16");
  check_third_thread(concrt, "concurrency-runtime");
  sts_etl_thread(driver, THREAD_AT_START, 13, 0xffff800080000100, "");
  check_third_thread(driver, "kernel");
}

static void test_kinds_by_code(void) {
  g_autoptr(StsEtlWriter) debugger = begin_with_thread("ntdll.dll", "");
  g_autoptr(StsEtlWriter) server = begin_with_thread("ntdll.dll", "");
  const char *symbols = sts_test_write(
      "ntdll.sym", "MODULE windows x86 0 x\nINFO CODE_ID 5F00000010000\nPUBLIC 100 0 DbgUiRemoteBreakin", -1);

  check_third_thread(debugger, "debugger-helper");
  g_assert_cmpint(g_remove(symbols), ==, 0);

  sts_etl_image(server, IMAGE_AT_START, 0x600000, "\\Windows\\System32\\rpcrt4.dll");
  sts_etl_sample(server, 0x401000);
  sts_etl_stack(server, 100, 13, "p:0x401000 p:0x600010 p:0x500200 p:0x500300");
  check_third_thread(server, "rpc");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/etl/code/pieces", test_pieces);
  g_test_add_func("/etl/code/keys", test_keys);
  g_test_add_func("/etl/code/images-in-turn", test_images_in_turn);
  g_test_add_func("/etl/code/managed-methods", test_managed_methods);
  g_test_add_func("/etl/code/breakpad", test_breakpad);
  g_test_add_func("/etl/code/kinds-by-start", test_kinds_by_start);
  g_test_add_func("/etl/code/kinds-by-events", test_kinds_by_events);
  g_test_add_func("/etl/code/kinds-by-code", test_kinds_by_code);
  return g_test_run();
}
