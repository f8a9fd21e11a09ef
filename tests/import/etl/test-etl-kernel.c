/* The kernel's events: switches, readied threads, files and disks. */
#include "sts-etl-events.h"

static StsEtlWriter *begin(StsEtlOptions options) {
  StsEtlWriter *writer = sts_etl_writer_new(options);

  sts_etl_begin_game(writer);
  return writer;
}

static void test_wait_reasons(void) {
  static const struct {
    guint state, reason;
    const char *expected;
  } cases[] = {
      {WAITING, USER_REQUEST, "synchronization UserRequest"},
      {WAITING, DELAY_EXECUTION, "sleep DelayExecution"},
      {WAITING, 9, "memory WrPageIn"},
      {WAITING, 13, "ui WrUserRequest"},
      {WAITING, 37, "synchronization WrAlertByThreadId"},
      {WAITING, 40, "io WrIoRing"},
      {WAITING, 200, "unknown null"},
      {READY, WR_QUANTUM_END, "preemption WrQuantumEnd"},
      /* A thread that stays runnable still has the reason of its last wait. */
      {READY, DELAY_EXECUTION, "preemption preempted"},
      {3, USER_REQUEST, "preemption preempted"},
      {7, USER_REQUEST, "preemption preempted"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(StsEtlWriter) writer = begin((StsEtlOptions){0});
    sts_etl_switch(sts_etl_at(writer, 100, 0, 0), MAIN, READY, 0);
    sts_etl_switch(sts_etl_at(writer, 200, 0, MAIN), LOADER, cases[i].state, cases[i].reason);
    sts_etl_switch(sts_etl_at(writer, 300, 0, LOADER), MAIN, TERMINATED, 22);
    g_autoptr(StsCapture) capture = sts_etl_load(writer);

    g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_STALLS, "category wait_reason"), ==, cases[i].expected);
    g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_SWITCHES, "from.tid from.priority to.tid to.priority"),
                    ==, "0 8 11 9|11 8 12 9|12 8 11 9");
  }
}

static void test_ready_thread(void) {
  enum { FROM_DPC = 1, STACK_PAGED_OUT = 2 };
  g_autoptr(StsEtlWriter) writer = begin((StsEtlOptions){0});

  sts_etl_switch(sts_etl_at(writer, 10, 0, 0), MAIN, READY, 0);
  sts_etl_switch(sts_etl_at(writer, 10, 1, 0), LOADER, READY, 0);
  for (guint start = 100; start <= 600; start += 100) {
    sts_etl_switch(sts_etl_at(writer, start, 0, MAIN), 0, WAITING, USER_REQUEST);
    sts_etl_switch(sts_etl_at(writer, start + 50, 0, 0), MAIN, READY, 0);
  }
  sts_etl_ready(sts_etl_at(writer, 130, 1, LOADER), MAIN, 1, 2, 0);
  sts_etl_write_system(sts_etl_at(writer, 230, 1, LOADER), 0x0532, 2, "4:%d 1:2 1:-1 2:0", MAIN);
  sts_etl_ready(sts_etl_at(writer, 330, 1, LOADER), MAIN, 0, 0, FROM_DPC);
  sts_etl_ready(sts_etl_at(writer, 430, 0, 0), MAIN, 9, 1, 0);
  /* Once its stack is back in memory, the kernel readies it again. */
  sts_etl_ready(sts_etl_at(writer, 520, 1, LOADER), MAIN, 1, 1, STACK_PAGED_OUT);
  sts_etl_ready(sts_etl_at(writer, 540, 0, 0), MAIN, 0, 0, FROM_DPC);
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpstr(
      sts_test_list(capture, STS_ITEMS_STALLS,
                    "readied_by.tid readied_by.interrupt readied_by.time adjust_reason adjust_increment"),
      ==,
      "12 false 130 unwait 2|12 false 230 boost -1|null true 330 none 0|null true 430 null null|"
      "12 false 520 unwait 1|null null null null null");
}

/* The idle thread, Main, Loader, Main and the idle thread leave the core, in packets of each form. */
static void check_batches(guint build, guint n_reasons) {
  g_autoptr(StsEtlWriter) writer = begin((StsEtlOptions){.build = build});
  guint lite = 2 | 0 << 2 | 3 << 6 | USER_REQUEST << 9 | 200 << 15;
  guint full = 1 | (n_reasons + READY) << 4 | 13 << 10;

  sts_etl_write_perfinfo(sts_etl_at(writer, 900, 1, 0), 0x0525, 2,
                         "t:50 4:%d 4:%d z:56 1:8 1:6 z:14 2:%u 4:%u 4:%u 4:%u", MAIN, LOADER, 50 << 2, lite,
                         3 | 300 << 2, full);
  sts_etl_write_perfinfo(
      sts_etl_at(writer, 99000, 1, 0), 0x0525, 2, "t:600 4:%d z:60 1:8 z:15 4:%u 4:%u 4:%u", MAIN,
      2 | DELAY_EXECUTION << 9 | 100 << 15, 1 | 70000 << 2, 2 | (n_reasons + TERMINATED) << 9 | 400 << 15);
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_SWITCHES, "time core from.tid from.priority to.tid"), ==,
                  "100 1 0 0 11|300 1 11 11 12|600 1 12 13 11|700 1 11 8 0|70700 1 0 0 11|71100 1 11 8 null");
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_STALLS, "tid start category wait_reason open"), ==,
                  "11 300 synchronization UserRequest false|12 600 preemption preempted true|"
                  "11 700 sleep DelayExecution false");
}

static void test_batched_switches(void) {
  check_batches(7601, 37);
  check_batches(9600, 39);
  check_batches(19045, 40);
  check_batches(22631, 42);
  check_batches(26100, 43);
}

static void test_reused_ids(void) {
  g_autoptr(StsEtlWriter) writer = begin((StsEtlOptions){0});

  sts_etl_switch(sts_etl_at(writer, 100, 0, 0), LOADER, READY, 0);
  sts_etl_thread(sts_etl_at(writer, 180, 0, LOADER), THREAD_END, LOADER, 0x402000, "");
  sts_etl_switch(sts_etl_at(writer, 200, 0, LOADER), MAIN, TERMINATED, 22);
  writer->pid = 200;
  sts_etl_thread(sts_etl_at(writer, 300, 0, MAIN), THREAD_START, LOADER, 0, "");
  sts_etl_switch(sts_etl_at(writer, 400, 0, MAIN), LOADER, READY, 0);
  sts_etl_write_system(sts_etl_at(writer, 430, 0, LOADER), 0x0548, 2, "4:200 4:%d w:Größe", LOADER);
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_THREADS, "tid pid name execution"), ==,
                  "11 100 Main 200|12 100 Loader 100|12 200 Größe 30");
}

/* The program's session runs on, but what its threads did then is not known. */
static void test_kernel_stops_first(void) {
  g_autoptr(StsEtlWriter) writer = begin((StsEtlOptions){0});

  sts_etl_switch(sts_etl_at(writer, 100, 0, 0), MAIN, READY, 0);
  sts_etl_thread(sts_etl_at(writer, 300, 0, MAIN), THREAD_AT_END, MAIN, 0x401000, "");
  sts_etl_sdk(sts_etl_at(writer, 9000, 0, MAIN), STS_ETL_SDK, SDK_FLAG, 0, "", "Late", "");
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpint(sts_thread_sum(sts_test_thread(capture, "Main"), STS_ALL_TIME).execution, ==, 200);
}

static void operate(StsEtlWriter *writer, guint start, guint hook, guint key, guint bytes, guint32 status) {
  sts_etl_file_call(sts_etl_at(writer, start, 0, MAIN), hook, 1, key, 0);
  sts_etl_file_done(sts_etl_at(writer, start + 20, 1, 0), 1, bytes, status);
}

static void check_file_operations(StsEtlOptions options) {
  enum { PAGING = 2 };
  g_autoptr(StsEtlWriter) writer = begin(options);

  sts_etl_file_open(sts_etl_at(writer, 50, 0, MAIN), 1, 0x10, "\\opened");
  sts_etl_file_done(writer, 1, 0, 0);
  sts_etl_file_open(writer, 1, 0x40, "\\Device\\NamedPipe\\chat");
  sts_etl_file_done(writer, 1, 0, 0);
  operate(writer, 100, FILE_READ, 0x10, 300, 0);
  operate(writer, 150, FILE_READ, 0x40, 1, 0);
  /* One key names two files in turn. */
  operate(writer, 200, FILE_WRITE, 0x20, 400, 0);
  sts_etl_file_name(sts_etl_at(writer, 250, 0, MAIN), NAME_DELETE, 0x20, "\\first");
  sts_etl_file_name(sts_etl_at(writer, 260, 0, MAIN), NAME_CREATE, 0x20, "\\second");
  operate(writer, 300, FILE_WRITE, 0x20, 0, 0xc000007f);
  operate(writer, 400, FILE_READ, 0x30, 0, 0xc0000011);
  sts_etl_file_call(sts_etl_at(writer, 405, 0, MAIN), FILE_READ, 2, 0x30, PAGING);
  sts_etl_file_done(sts_etl_at(writer, 410, 0, MAIN), 2, 4096, 0);
  sts_etl_file_call(sts_etl_at(writer, 500, 0, LOADER), FILE_READ, 3, 0x20, 0);
  sts_etl_thread(sts_etl_at(writer, 600, 0, MAIN), THREAD_AT_END, MAIN, 0, "");
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpstr(
      sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "tid start duration direction bytes path open"), ==,
      "11 100 20 read 300 \\opened false|11 200 20 write 400 \\first false|11 300 20 write null \\second false|"
      "11 400 20 read 0 file 0x30 false|12 500 100 read null \\second true");
}

static void test_file_operations(void) {
  for (guint form = 0; form < 4; form++)
    check_file_operations((StsEtlOptions){.is_32_bit = form & 1, .build = form & 2 ? 7601 : 0});
}

static void test_file_provider(void) {
  static const char provider[] = "edd08927-9cc4-4e65-b970-c2560fb5c289";
  g_autoptr(StsEtlWriter) writer = begin((StsEtlOptions){0});

  sts_etl_write_event(sts_etl_at(writer, 50, 0, MAIN), (StsEtlHeader){provider, 10}, "p:0x10 w:save");
  sts_etl_write_event(sts_etl_at(writer, 100, 0, MAIN), (StsEtlHeader){provider, 16, 1},
                      "8:0 p:1 p:0x11 p:0x10 4:%d 4:64 4:0 4:0", MAIN);
  sts_etl_write_event(sts_etl_at(writer, 130, 0, MAIN), (StsEtlHeader){provider, 24}, "p:1 p:64 4:0");
  sts_etl_write_event(sts_etl_at(writer, 200, 0, MAIN), (StsEtlHeader){provider, 21, 1},
                      "p:1 p:0x11 p:0x10 4:%d", MAIN);
  sts_etl_write_event(sts_etl_at(writer, 290, 0, MAIN), (StsEtlHeader){provider, 24}, "p:1 p:0 4:0");
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "duration call direction bytes path"), ==,
                  "30 write write 64 save|90 flush write null save");
}

static void test_operations_without_ends(void) {
  g_autoptr(StsEtlWriter) writer = begin((StsEtlOptions){0});

  sts_etl_file_call(sts_etl_at(writer, 100, 0, MAIN), FILE_READ, 1, 0x10, 0);
  sts_etl_file_call(sts_etl_at(writer, 200, 0, MAIN), FILE_READ, 2, 0x10, 0);
  g_autoptr(StsCapture) capture = sts_etl_open(sts_etl_save(writer, "capture"));

  g_assert_cmpuint(capture->counts.file_operations, ==, 0);
  g_assert_true(sts_test_has_warning(capture, "2 file operations have no recorded exit"));
}

static void test_disks(void) {
  g_autoptr(StsEtlWriter) writer = begin((StsEtlOptions){0});

  sts_etl_switch(sts_etl_at(writer, 10, 0, 0), MAIN, READY, 0);
  sts_etl_switch(sts_etl_at(writer, 110, 0, MAIN), 0, WAITING, EXECUTIVE);
  sts_etl_disk(sts_etl_at(writer, 200, 1, MAIN), DISK_READ, 0, 4096, 0x10, 100);
  sts_etl_switch(sts_etl_at(writer, 210, 0, 0), MAIN, READY, 0);
  sts_etl_switch(sts_etl_at(writer, 250, 0, MAIN), 0, WAITING, EXECUTIVE);
  sts_etl_disk(sts_etl_at(writer, 300, 1, LOADER), DISK_WRITE, 2, 512, 0x20, 40);
  sts_etl_write_perfinfo(sts_etl_at(writer, 400, 1, 0), 0x010e, 3, "4:2 4:0 8:30 p:1 4:%d", LOADER);
  sts_etl_file_name(writer, NAME_AT_END, 0x10, "\\level.dat");
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpstr(
      sts_test_list(capture, STS_ITEMS_DISK_REQUESTS, "tid start duration device direction bytes path"), ==,
      "11 100 100 Disk 0 read 4096 \\level.dat|12 260 40 Disk 2 write 512 null|"
      "12 370 30 Disk 2 write 0 null");
  /* Only the first wait has a request of its own in flight. */
  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_STALLS, "category"), ==, "io|synchronization");
}

static void test_passed_over(void) {
  g_autoptr(StsEtlWriter) writer = sts_etl_writer_new((StsEtlOptions){0});

  sts_etl_tell_kernel_story(writer);
  sts_etl_write_system(sts_etl_at(writer, 900, 0, 11), 0x090a, 2, "z:8");
  sts_etl_write_system(writer, 0x0b0a, 2, "z:8"); /* describes the machine */
  sts_etl_write_perfinfo(writer, 0x0f43, 2, "z:8");
  sts_etl_write_perfinfo(writer, 0x0f32, 2, "z:8");
  sts_etl_write_classic(writer, "01234567-89ab-cdef-0123-456789abcdef", 9, "z:8");
  g_autoptr(StsCapture) capture = sts_etl_open(sts_etl_save(writer, "capture"));
  g_assert_true(sts_test_has_warning(
      capture, ": PerfInfo ISR (2), 01234567-89ab-cdef-0123-456789abcdef (1), Registry opcode 10 (1)."));
}

static void test_parents(void) {
  static const char layout[] = "p:0 4:%d 4:%d 4:1 4:259 p:0 4:0 4:0 a:tool.exe w:tool.exe";
  /* The last has only inherited the id of the second one's parent. */
  static const gint32 pids[] = {200, 300, 400}, parents[] = {100, 400, 4};
  g_autoptr(StsEtlWriter) writer = begin((StsEtlOptions){0});

  for (gsize i = 0; i < G_N_ELEMENTS(pids); i++) {
    writer->pid = pids[i];
    sts_etl_write_system(writer, 0x0303, 4, layout, pids[i], parents[i]);
    sts_etl_thread(writer, THREAD_AT_START, pids[i] + 1, 0, i == 0 ? "Child" : i == 1 ? "Orphan" : "Heir");
  }
  sts_etl_switch(sts_etl_at(writer, 100, 0, 0), MAIN, READY, 0);
  g_autoptr(StsCapture) capture = sts_etl_load(writer);

  g_assert_cmpuint(sts_capture_process(capture, sts_test_thread(capture, "Child")->process)->parent, ==,
                   sts_test_thread(capture, "Main")->process);
  g_assert_cmpuint(sts_capture_process(capture, sts_test_thread(capture, "Orphan")->process)->parent, ==,
                   STS_NO_PROCESS);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/etl/kernel/wait-reasons", test_wait_reasons);
  g_test_add_func("/etl/kernel/parents", test_parents);
  g_test_add_func("/etl/kernel/ready-thread", test_ready_thread);
  g_test_add_func("/etl/kernel/batched-switches", test_batched_switches);
  g_test_add_func("/etl/kernel/reused-ids", test_reused_ids);
  g_test_add_func("/etl/kernel/stops-first", test_kernel_stops_first);
  g_test_add_func("/etl/kernel/file-operations", test_file_operations);
  g_test_add_func("/etl/kernel/file-provider", test_file_provider);
  g_test_add_func("/etl/kernel/operations-without-ends", test_operations_without_ends);
  g_test_add_func("/etl/kernel/disks", test_disks);
  g_test_add_func("/etl/kernel/passed-over", test_passed_over);
  return g_test_run();
}
